//! The flags that say how to solve, shared by a run and by `solve`.

use std::time::Duration;

use clap::value_parser;

use crate::batch::{Effort, LONGEST};
use crate::catalog::strategy_names;

#[derive(clap::Args)]
pub(super) struct EffortFlags {
    /// Time limit per task; decimals allowed [default: 10]
    #[arg(long, value_name = "M", value_parser = minutes, allow_negative_numbers = true)]
    minutes: Option<Duration>,
    /// Worker threads [default: the CPUs that the process may use]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    cores: Option<u16>,
    /// Memory for all cores together [default: half of what the machine or its cgroup has]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(1..=1 << 40))]
    memory_budget: Option<u64>,
    /// A kind that lacks the strategy uses its own
    #[arg(long, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = strategy_names())]
    strategy: String,
    /// [default: a fresh one, so that each rerun tries something new]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after N units of search in place of a time; repeats exactly with --seed and --cores 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    work: Option<u64>,
}

impl From<EffortFlags> for Effort {
    fn from(flags: EffortFlags) -> Self {
        let EffortFlags { minutes, cores, memory_budget, strategy, seed, work } = flags;
        let memory_budget = memory_budget.map(|megabytes| megabytes << 20);
        let default = Effort::default();
        let cores = cores.map_or(default.cores, usize::from);
        Self {
            limit: minutes,
            work,
            cores,
            memory_budget,
            strategy,
            seed: seed.unwrap_or(default.seed),
        }
    }
}

fn minutes(text: &str) -> Result<Duration, &'static str> {
    duration(text, 60.0)
}

/// A positive number of units, each of this many seconds.
pub(super) fn duration(text: &str, unit: f64) -> Result<Duration, &'static str> {
    match text.parse::<f64>() {
        Ok(count) if count.is_finite() && count > 0.0 => {
            Ok(Duration::from_secs_f64((count * unit).min(LONGEST.as_secs_f64())))
        }
        _ => Err("expected a number above 0, such as 10 or 0.5"),
    }
}
