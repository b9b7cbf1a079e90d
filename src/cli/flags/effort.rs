//! The flags that say how to solve, shared by a run and by `solve`.

use std::time::Duration;

use clap::value_parser;

use crate::base::Error;
use crate::batch::{Effort, LONGEST};
use crate::config::Assignment;
use crate::program::Parameters;
use crate::tasks::{Kinds, strategy_names};

#[derive(clap::Args)]
pub(crate) struct EffortFlags {
    /// Time limit per task; decimals allowed [default: `seconds` in runner.toml, or 10 minutes]
    #[arg(long, value_name = "M", value_parser = minutes, allow_negative_numbers = true)]
    minutes: Option<Duration>,
    /// The same in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    #[arg(conflicts_with = "minutes")]
    seconds: Option<Duration>,
    /// Worker threads [default: the key `cores`, or the CPUs that the process may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    cores: Option<u16>,
    /// Memory for all cores together [default: half of what the machine or its cgroup has]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(1..=1 << 40))]
    memory_budget: Option<u64>,
    /// Memory limit for your own solver, with all its children
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(1..=1 << 40))]
    memory_mb: Option<u64>,
    /// Set a parameter; may be repeated. Given a list, A,B, a run tries each value and ranks them
    #[arg(long = "set", value_name = "NAME=VALUE")]
    pub(crate) assignments: Vec<Assignment>,
    /// The built-in solver's method; a puzzle without it uses its default
    #[arg(long, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = strategy_names())]
    strategy: String,
    /// The random seed [default: a new one, so that each rerun tries something new]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Limit each task to N units of search instead of a time; reproducible with --seed and --cores 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    work: Option<u64>,
}

impl EffortFlags {
    /// With one combination of the values that `--set` lists.
    pub(crate) fn with(self, kinds: &Kinds, parameters: Parameters) -> Effort {
        let (default, bytes) = (Effort::default(), |megabytes| megabytes << 20);
        Effort {
            limit: self.minutes.or(self.seconds),
            work: self.work,
            cores: self.cores().or(kinds.cores).unwrap_or(default.cores),
            memory_budget: self.memory_budget.map(bytes),
            memory_limit: self.memory_mb.map(bytes),
            parameters,
            strategy: self.strategy,
            seed: self.seed.unwrap_or(default.seed),
        }
    }

    /// The value of `--cores`.
    pub(crate) fn cores(&self) -> Option<usize> {
        self.cores.map(usize::from)
    }

    /// For a command that takes no lists.
    pub(crate) fn single(self, kinds: &Kinds, solver: Option<&str>) -> Result<Effort, Error> {
        match <[_; 1]>::try_from(kinds.settings(&self.assignments, solver)?) {
            Ok([parameters]) => Ok(self.with(kinds, parameters)),
            Err(_) => Err(Error::cannot_start("--set: only a plain run takes a list of values")),
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    duration(text, 1.0)
}

fn minutes(text: &str) -> Result<Duration, &'static str> {
    duration(text, 60.0)
}

/// A positive number of units, each of this many seconds.
pub(crate) fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(count) if count.is_finite() && count > 0.0 => {
            Ok(Duration::from_secs_f64((count * unit).min(LONGEST.as_secs_f64())))
        }
        _ => Err("expected a number above 0, such as 10 or 0.5"),
    }
}
