//! Reads the settings that `init` takes from a `pahcer_config.toml`.
//!
//! A value that cannot be used is named in a remark, and is never replaced by a guess.

use std::ops::Range;
use std::path::Path;

use super::files;
use super::probe::Probe;

const FILE: &str = "pahcer_config.toml";

#[derive(Default)]
pub(super) struct Pahcer {
    pub(super) goal: Option<String>,
    pub(super) seeds: Option<Range<u64>>,
    pub(super) cores: Option<u64>,
    /// The folder from which its first step reads a task.
    pub(super) tasks: Option<String>,
}

impl Pahcer {
    /// All None without that file.
    pub(super) fn read(probe: &mut Probe) -> Self {
        if !Path::new(FILE).is_file() {
            return Self::default();
        }
        let (read, remark) = match toml::from_str(&files::read(FILE)) {
            Ok(table) => {
                let read = Self::of(&table, probe);
                let taken = [
                    read.goal.as_ref().map(|goal| format!("the goal {goal}")),
                    read.seeds.as_ref().map(|seeds| format!("the seeds {seeds:?}")),
                    read.cores.map(|cores| format!("{cores} cores")),
                ];
                let taken: Vec<_> = taken.into_iter().flatten().collect();
                let taken = if taken.is_empty() { "nothing".into() } else { taken.join(", ") };
                (read, format!("From {FILE}: {taken}."))
            }
            Err(cause) => (Self::default(), format!("{FILE} is ignored: {}.", cause.message())),
        };
        probe.remark(remark);
        read
    }

    fn of(file: &toml::Table, probe: &mut Probe) -> Self {
        let key = |table: &str, name: &str| file.get(table)?.get(name);
        let mut ignore = |name: &str, value: &toml::Value, expected: &str| {
            probe.remark(format!("{FILE}: {name} = {value} is ignored; expected {expected}."));
        };
        let goal = key("problem", "objective").and_then(|value| {
            let goal =
                value.as_str().map(str::to_lowercase).filter(|it| it == "min" || it == "max");
            if goal.is_none() {
                ignore("objective", value, "\"Min\" or \"Max\"");
            }
            goal
        });
        let mut number = |name, default: Option<u64>| {
            let Some(value) = key("test", name) else { return default };
            let number = value.as_integer().and_then(|it| u64::try_from(it).ok());
            if number.is_none() {
                ignore(name, value, "a whole number from 0");
            }
            number
        };
        let (start, end) = (number("start_seed", Some(0)), number("end_seed", None));
        let seeds = start.zip(end).map(|(start, end)| start..end);
        let steps = key("test", "test_steps").and_then(toml::Value::as_array);
        let input = steps.into_iter().flatten().find_map(|step| step.get("stdin")?.as_str());
        Self {
            goal,
            seeds: seeds.filter(|seeds| !seeds.is_empty()),
            // 0 stands for all cores.
            cores: number("threads", None).filter(|threads| (1..=4096).contains(threads)),
            tasks: input.map(files::parent),
        }
    }
}
