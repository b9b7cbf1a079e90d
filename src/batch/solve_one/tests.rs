//! How threads work together, shown with a puzzle whose text says how its threads behave.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::sleep;
use std::time::Duration;

use super::SingleTask;
use crate::base::{Error, ParseError, Rng};
use crate::batch::effort::Effort;
use crate::batch::solvers::BuildControl;
use crate::puzzles::Kind;
use crate::scene::Scene;
use crate::solve::{Cancel, Ending, Input, Puzzle, Rejection, Score, SearchThread, Strategy};
use crate::tasks::{OpenTask, built_in};

const CORES: u64 = 3;

struct Scripted(String);

impl Puzzle for Scripted {
    const NAME: &'static str = "scripted";
    const EXTENSION: &'static str = "scripted";
    const AUTO: &'static [Strategy<Self>] = &[Strategy { name: "", anytime: true, run: last_acts }];

    fn recognises(_: &Input) -> bool {
        false
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        Ok(Self(input.text.clone()))
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        answer.parse().map(Score::Cost).map_err(|_| Rejection("no number".into()))
    }

    fn generate(_: &mut Rng, _: Option<usize>) -> Result<String, String> {
        unreachable!()
    }

    fn scene(&self, _: Option<&str>) -> Scene {
        unreachable!()
    }

    fn size(&self) -> (usize, usize) {
        (1, 1)
    }
}

/// The last thread to arrive follows the script. The others wait to be stopped.
fn last_acts(script: &Scripted, thread: &mut SearchThread) -> Ending {
    if thread.shared_state::<AtomicU64>().fetch_add(1, Ordering::Relaxed) + 1 < CORES {
        while thread.budget.spend(1000) {
            sleep(Duration::from_millis(1));
        }
        return Ending::Stopped;
    }
    assert_ne!(script.0, "panic");
    thread.offer(Score::Cost(1), || script.0.clone());
    Ending::Proved
}

fn solve(script: &str) -> Result<Score, Error> {
    static KIND: Kind = Kind::of::<Scripted>();
    let task = OpenTask::new("task".as_ref(), built_in(&KIND), script.as_bytes(), "")?;
    let limit = Some(Duration::from_secs(60));
    let effort = Effort { limit, ..Effort::default() };
    let began = std::time::Instant::now();
    let solved = SingleTask::new(&task, (&effort, None), &BuildControl::default())?
        .solve_on(CORES as usize, &Cancel::default());
    assert!(Some(began.elapsed()) < limit, "a thread was left to run out its time");
    solved.map(|entry| entry.score)
}

#[test]
fn idle_cores_join_a_task_and_one_proof_stops_them_all() {
    assert_eq!(solve("7"), Ok(Score::Cost(7)));
}

#[test]
fn a_panic_in_any_thread_fails_the_task_and_not_the_process() {
    assert!(solve("panic").unwrap_err().to_string().contains("task: a bug in runner: assertion"));
}

#[test]
fn an_invalid_answer_from_a_strategy_is_reported_and_never_returned() {
    assert!(solve("seven").unwrap_err().to_string().contains("an invalid answer: no number"));
}
