//! Replays the readable part of an answer that has a syntax error, for its picture.
//!
//! The error is in one worker's route, and the replay runs until that worker reaches it. So that
//! unreadable text does not stop the replay sooner, every other route is kept up to its own first
//! error, and the stock gets an extra copy of each booster on the map.

use crate::base::ParseError;
use crate::puzzles::wrappers::action::{Action, Route, WrittenRoute, parse_routes};
use crate::puzzles::wrappers::judge::{self, Fault, Observer, Turn};
use crate::puzzles::wrappers::map::Mine;

/// The most other workers that may be stopped early because a beacon or tunnel is missing.
const MAX_HALTS: usize = 8;

pub(super) struct PartialAnswer<'a> {
    /// The task, with one more booster bought for each on its map.
    pub(super) mine: Mine,
    pub(super) routes: Vec<Part<'a>>,
    /// The route that the message points into, counted from 0.
    pub(super) broken: usize,
    pub(super) stop: Stop,
}

pub(super) enum Stop {
    /// The broken route's worker takes its last readable action in this step.
    Reached(u64),
    /// A rule is broken before that.
    Fault(Fault),
    /// No clone takes the broken route.
    NoWorker,
}

/// The first `length` actions of a route.
pub(super) struct Part<'a> {
    route: WrittenRoute<'a>,
    length: usize,
}

impl Route for Part<'_> {
    fn actions(&self) -> impl ExactSizeIterator<Item = Action> {
        self.route.actions().take(self.length)
    }
}

impl<'a> PartialAnswer<'a> {
    pub(super) fn new(mine: &Mine, answer: &'a str, error: &ParseError) -> Self {
        let mut mine = mine.clone();
        mine.purchases.extend(mine.boosters.iter().map(|&(booster, _)| booster));
        let broken = before(answer, error).matches('#').count();
        // Each worker but the first costs a booster, so no later route is ever taken.
        let texts = answer.split('#').take(mine.purchases.len() + 1);
        let mut routes: Vec<_> = texts.map(readable_part).collect();
        let stop = find_stop(&mine, &mut routes, broken);
        Self { mine, routes, broken, stop }
    }
}

/// Shortens the routes of other workers who break a rule before the broken route ends.
fn find_stop(mine: &Mine, routes: &mut [Part], broken: usize) -> Stop {
    let mut halts = 0;
    loop {
        let mut start_times = StartTimes(vec![0]);
        let result = judge::replay(mine, routes, &mut start_times);
        let start_time = start_times.0.get(broken);
        let end = start_time
            .zip(routes.get(broken))
            .map(|(start_time, part)| start_time + part.length as u64);
        match result {
            Err(fault @ Fault::Action { step, number, .. })
                if end.is_none_or(|end| step <= end) =>
            {
                if number == broken || halts == MAX_HALTS {
                    return Stop::Fault(fault);
                }
                routes[number].length = (step - 1 - start_times.0[number]) as usize;
                halts += 1;
            }
            _ => return end.map_or(Stop::NoWorker, Stop::Reached),
        }
    }
}

/// The step in which each worker appears.
struct StartTimes(Vec<u64>);

impl Observer for StartTimes {
    fn turn_ended(&mut self, turn: &Turn) {
        self.0.extend((turn.action == Some(Action::Clone)).then_some(turn.step));
    }
}

/// One route, up to the first thing that is no action.
fn readable_part(text: &str) -> Part<'_> {
    let routes = parse_routes(text).or_else(|error| {
        let readable = before(text, &error);
        let before_last_point = &readable[..readable.rfind(['B', 'T']).unwrap_or(0)];
        parse_routes(readable).or_else(|_| parse_routes(before_last_point))
    });
    let route = routes.map(|routes| routes[0]).unwrap_or_default();
    let length = route.actions().len();
    Part { route, length }
}

fn before<'a>(text: &'a str, error: &ParseError) -> &'a str {
    let line: usize = text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
    let column: usize = text[line..].chars().take(error.column - 1).map(char::len_utf8).sum();
    &text[..line + column]
}
