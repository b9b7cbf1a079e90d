//! What `init` takes from a `pahcer_config.toml`.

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
                let read = Self::of(&table);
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

    fn of(file: &toml::Table) -> Self {
        let key = |table: &str, name: &str| file.get(table)?.get(name);
        let number = |name| u64::try_from(key("test", name)?.as_integer()?).ok();
        let goal = key("problem", "objective").and_then(|it| Some(it.as_str()?.to_lowercase()));
        let seeds = number("end_seed").map(|end| number("start_seed").unwrap_or(0)..end);
        let steps = key("test", "test_steps").and_then(toml::Value::as_array);
        let input = steps.into_iter().flatten().find_map(|step| step.get("stdin")?.as_str());
        Self {
            goal: goal.filter(|goal| goal == "min" || goal == "max"),
            seeds: seeds.filter(|seeds| !seeds.is_empty()),
            // 0 stands for all cores.
            cores: number("threads").filter(|threads| (1..=4096).contains(threads)),
            tasks: input.map(files::parent),
        }
    }
}
