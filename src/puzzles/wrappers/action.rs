//! What a worker can do in one time step, and the `.sol` format that lists it.

use std::fmt::{self, Write};

use super::map::{Booster, Point};
use super::scanner::Scanner;
use crate::base::ParseError;

/// The most actions in one answer, over all its routes.
pub(super) const MAX_ACTIONS: usize = 20_000_000;
/// The most routes in one answer. Each takes far more memory than an action.
const MAX_ROUTES: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Right,
    Up,
    Left,
    Down,
    Clockwise,
    Anticlockwise,
    Wait,
    /// Attaches an arm at this offset, in map directions.
    Attach(Point),
    Wheels,
    Drill,
    Beacon,
    Teleport(Point),
    Clone,
}

impl Action {
    /// The moves, in the order of [`Point::STEPS`].
    pub(crate) const MOVES: [Self; 4] = [Self::Right, Self::Up, Self::Left, Self::Down];

    /// The booster that this action takes from the stock.
    pub(crate) fn booster(self) -> Option<Booster> {
        match self {
            Self::Attach(_) => Some(Booster::Arm),
            Self::Wheels => Some(Booster::Wheels),
            Self::Drill => Some(Booster::Drill),
            Self::Beacon => Some(Booster::Teleport),
            Self::Clone => Some(Booster::Clone),
            _ => None,
        }
    }

    fn without_point(letter: char) -> Option<Self> {
        Some(match letter {
            'D' => Self::Right,
            'W' => Self::Up,
            'A' => Self::Left,
            'S' => Self::Down,
            'E' => Self::Clockwise,
            'Q' => Self::Anticlockwise,
            'Z' => Self::Wait,
            'F' => Self::Wheels,
            'L' => Self::Drill,
            'R' => Self::Beacon,
            'C' => Self::Clone,
            _ => return None,
        })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_char(match self {
            Self::Right => 'D',
            Self::Up => 'W',
            Self::Left => 'A',
            Self::Down => 'S',
            Self::Clockwise => 'E',
            Self::Anticlockwise => 'Q',
            Self::Wait => 'Z',
            Self::Wheels => 'F',
            Self::Drill => 'L',
            Self::Beacon => 'R',
            Self::Clone => 'C',
            Self::Attach(offset) => return write!(out, "B{offset}"),
            Self::Teleport(beacon) => return write!(out, "T{beacon}"),
        })
    }
}

/// One worker's actions.
pub(crate) trait Route {
    fn actions(&self) -> impl ExactSizeIterator<Item = Action>;
}

impl Route for Vec<Action> {
    fn actions(&self) -> impl ExactSizeIterator<Item = Action> {
        self.iter().copied()
    }
}

/// A validated route that is parsed from the answer's text on demand. A list of actions would take
/// twelve times the memory.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct WrittenRoute<'a> {
    /// From the route's first action on.
    text: &'a str,
    length: usize,
}

impl Route for WrittenRoute<'_> {
    fn actions(&self) -> impl ExactSizeIterator<Item = Action> {
        let mut scanner = Scanner::new(self.text);
        (0..self.length).map(move |_| {
            next_action(&mut scanner).ok().flatten().expect("the route has been read once")
        })
    }
}

#[inline]
fn next_action(scanner: &mut Scanner) -> Result<Option<Action>, ParseError> {
    Ok(if let Some(action) = scanner.letter(Action::without_point) {
        Some(action)
    } else if scanner.accept('B') {
        Some(Action::Attach(scanner.point()?))
    } else if scanner.accept('T') {
        Some(Action::Teleport(scanner.point()?))
    } else {
        None
    })
}

/// Reads an answer: one route per worker, and always at least one.
pub(crate) fn parse_routes(text: &str) -> Result<Vec<WrittenRoute<'_>>, ParseError> {
    let mut scanner = Scanner::new(text);
    let mut routes = Vec::new();
    let mut route = WrittenRoute { text, length: 0 };
    for _ in 0..=MAX_ACTIONS {
        if next_action(&mut scanner)?.is_some() {
            route.length += 1;
        } else if scanner.accept('#') {
            routes.push(route);
            route = WrittenRoute { text: &text[scanner.place()..], length: 0 };
            if routes.len() == MAX_ROUTES {
                return Err(scanner.expected(&format!("at most {MAX_ROUTES} routes")));
            }
        } else if scanner.peek().is_none() {
            routes.push(route);
            return Ok(routes);
        } else {
            return Err(scanner.expected("an action (one of WSADEQZBFLRTC) or '#'"));
        }
    }
    let place = scanner.place();
    Err(scanner.error_at(place, format!("an answer may have at most {MAX_ACTIONS} actions")))
}

/// The text of an answer, with no line end.
pub(crate) fn write_routes(routes: &[impl Route]) -> String {
    let mut text =
        String::with_capacity(routes.iter().map(|route| route.actions().len() + 1).sum());
    for (worker, route) in routes.iter().enumerate() {
        if worker > 0 {
            text.push('#');
        }
        for action in route.actions() {
            write!(text, "{action}").expect("a string takes any text");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_survives_a_round_trip() {
        let text = "WSADEQZB(-1,2)FLRT(30,4)C##W";
        assert_eq!(write_routes(&parse_routes(text).unwrap()), text);
    }

    #[test]
    fn white_space_is_ignored() {
        assert_eq!(write_routes(&parse_routes(" W\nT( 1\n2 , 3 )# D\n\n").unwrap()), "WT(12,3)#D");
    }

    #[test]
    fn faults_have_a_place() {
        let error = |text| parse_routes(text).unwrap_err().to_string();
        assert_eq!(
            error("WW\nTPos(80,20)"),
            "line 2, column 2: expected a point such as (3,4), found 'P'"
        );
        assert!(error("<<<<<<< HEAD").starts_with("line 1, column 1: expected an action"));
        assert!(error("B(99999999999,0)").contains("column 3: this number is over"));
    }
}
