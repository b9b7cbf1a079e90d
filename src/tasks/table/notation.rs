//! Reads a table's cells as scores. A cell such as `1,234` is ambiguous, so the notation is
//! inferred from the whole column.

use super::rows::TableRow;
use crate::solve::{Goal, Measure, Score};

/// What a task's score must be.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    /// The whole number of a built-in kind.
    Steps,
    /// Any number, for a user-defined kind.
    Measure(Goal),
    /// The task is in no folder.
    Unknown(Goal),
}

/// What the cells of a column show about how its numbers are written.
#[derive(Default)]
pub(super) struct Notation {
    /// Some cell, such as `2.5`, shows that a point does not mark thousands.
    has_decimal_points: bool,
    /// Some cell, such as `5,724,900`, shows that a comma does.
    has_thousands_commas: bool,
    /// No cell but -1 is negative, so that is the usual mark for a failure.
    pub(super) marks_failures: bool,
}

impl Notation {
    pub(super) fn of(rows: &[TableRow]) -> Self {
        let cells = || rows.iter().map(|row| row.value.as_str());
        let numbers = cells().filter_map(|cell| cell.replace(',', ".").parse::<f64>().ok());
        let is_grouped = |cell: &str| {
            cell.matches([',', '.']).count() > 1
                && Measure::parse_printed(cell, Goal::Min).is_some()
        };
        Self {
            has_decimal_points: cells()
                .any(|cell| digits_after(cell, '.').is_some_and(|it| it != 3)),
            has_thousands_commas: cells().any(is_grouped),
            marks_failures: numbers.filter(|&number| number < 0.0).all(|number| number == -1.0),
        }
    }

    /// None for a cell that says there is no answer.
    pub(super) fn score(&self, cell: &str, expected: Expected) -> Result<Option<Score>, String> {
        match cell.to_lowercase().as_str() {
            "" | "-" | "na" | "n/a" | "#n/a" | "null" | "none" | "nan" => return Ok(None),
            "impossible" => return Ok(Some(Score::Impossible)),
            _ => {}
        }
        let (goal, takes_points) = match expected {
            Expected::Steps => (Goal::Min, false),
            Expected::Measure(goal) => (goal, true),
            Expected::Unknown(goal) => (goal, self.has_decimal_points),
        };
        let has_three_after = |mark| digits_after(cell, mark) == Some(3);
        let is_ambiguous = (has_three_after(',') || (has_three_after('.') && !takes_points))
            && !self.has_thousands_commas;
        if is_ambiguous {
            return Err(format!(
                "{cell} may have thousands or decimals; write it without a separator"
            ));
        }
        let number = if self.has_thousands_commas { cell.into() } else { cell.replace(',', ".") };
        let measure = Measure::parse_printed(&number, goal);
        let whole = measure.as_ref().and_then(|it| {
            let is_whole = it.value() >= 0.0 && it.value().fract() == 0.0;
            it.number.as_u64().or(is_whole.then_some(it.value() as u64).filter(|&it| it < u64::MAX))
        });
        let (score, wanted) = match (expected, whole) {
            (Expected::Steps, _) => (whole.map(Score::Cost), "a whole number"),
            (Expected::Unknown(_), Some(whole)) => {
                (Some(Score::Measure(Measure { number: whole.into(), goal })), "a number")
            }
            _ => (measure.map(Score::Measure), "a number"),
        };
        score.map(Some).ok_or_else(|| format!("expected {wanted}, found {cell:?}"))
    }
}

fn digits_after(cell: &str, mark: char) -> Option<usize> {
    cell.rsplit_once(mark).map(|(_, rest)| rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of these cells, read among them all.
    fn first_of(cells: &[&str], expected: Expected) -> Result<String, String> {
        let row = |cell: &&str| TableRow {
            line: 0,
            name: String::new(),
            value: cell.to_string(),
            odd_status: None,
        };
        let notation = Notation::of(&cells.iter().map(row).collect::<Vec<_>>());
        notation.score(cells[0], expected).map(|score| score.unwrap().to_string())
    }

    #[test]
    fn a_number_that_could_mean_two_things_is_refused_unless_its_column_decides() {
        let read = |cells: &[&str]| first_of(cells, Expected::Unknown(Goal::Min));
        assert_eq!(read(&["1234,0"]), Ok("1234".into()));
        assert_eq!(read(&["1.125", "2.5"]), Ok("1.125".into()));
        assert_eq!(read(&["1,234", "5,724,900"]), Ok("1234".into()));
        for cell in ["1,234", "1.000", "inf", "soon"] {
            assert!(read(&[cell]).is_err(), "{cell}");
        }
        for cell in ["1.000", "12.5", "-3"] {
            assert!(first_of(&[cell, "2.5"], Expected::Steps).is_err(), "{cell}");
        }
    }
}
