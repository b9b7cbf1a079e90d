//! Records when a program prints lines that match a pattern, in a bounded amount of memory.

use std::time::Duration;

use regex::bytes::{Regex, RegexBuilder};

/// At this many reports, they are thinned to half.
const MOST_REPORTS: usize = 1024;
/// Of a longer line, only the start is searched.
const LONGEST_LINE: usize = 4 << 10;
const LONGEST_REPORT: usize = 64;

/// The time of a line, and the pattern's group in it: the one named `score`, or else the first.
pub(crate) type Report = (Duration, String);

#[derive(Default)]
pub(super) struct Progress {
    pattern: Option<Regex>,
    /// The unfinished last line of standard output, and of standard error.
    lines: [Vec<u8>; 2],
    pub(super) reports: Vec<Report>,
}

impl Progress {
    pub(super) fn new(pattern: Option<&str>) -> Self {
        let compile = |pattern| RegexBuilder::new(pattern).multi_line(true).crlf(true).build().ok();
        Self { pattern: pattern.and_then(compile), ..Self::default() }
    }

    /// Takes `bytes` from `stream` 0 or 1, at this `age` of the program. A carriage return ends a
    /// line too.
    pub(super) fn read(&mut self, stream: usize, bytes: &[u8], age: Duration) {
        let Some(pattern) = &self.pattern else { return };
        let (line, is_break) = (&mut self.lines[stream], |byte: &u8| matches!(byte, b'\n' | b'\r'));
        for part in bytes.split_inclusive(is_break) {
            line.extend(part.iter().take(LONGEST_LINE - line.len()));
            if !part.last().is_some_and(is_break) {
                break;
            } else if let Some(found) = pattern.captures(line) {
                let group = found.name("score").or(found.get(1)).unwrap_or(found.get_match());
                if self.reports.len() == MOST_REPORTS {
                    thin(&mut self.reports);
                }
                let text = String::from_utf8_lossy(group.as_bytes());
                self.reports.push((age, format!("{:.LONGEST_REPORT$}", text.trim())));
            }
            line.clear();
        }
    }
}

/// Keeps the last report in each of 512 equal spans of time.
fn thin(reports: &mut Vec<Report>) {
    let span = reports.last().map_or(0, |(age, _)| age.as_nanos()) / (MOST_REPORTS as u128 / 2) + 1;
    reports.reverse();
    reports.dedup_by_key(|(age, _)| age.as_nanos() / span);
    reports.reverse();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_when_it_ends_and_a_flood_keeps_its_last_report() {
        let (mut progress, at) = (Progress::new(Some(r"^o (\d+)$")), Duration::from_secs);
        for (stream, bytes, age) in [(0, "o 1", 1), (1, "o 7\r\nno 8\n", 2), (0, "2\no 3", 3)] {
            progress.read(stream, bytes.as_bytes(), at(age));
        }
        assert_eq!(progress.reports, [(at(2), "7".into()), (at(3), "12".into())]);
        (4..5000).for_each(|age| progress.read(1, format!("o {age}\n").as_bytes(), at(age)));
        assert!(
            progress.reports.len() <= MOST_REPORTS
                && progress.reports.ends_with(&[(at(4999), "4999".into())])
        );
    }
}
