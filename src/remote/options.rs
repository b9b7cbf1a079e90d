//! The options of a run on other machines, from `--hosts`, `--slurm` and the flags that go with
//! them.

use crate::config::HostList;

#[derive(Debug, Clone)]
pub(crate) struct RemoteOptions {
    pub(crate) engine: EngineChoice,
    /// The hosts' own `runner`, in place of a copy of this one.
    pub(crate) runner: Option<String>,
    /// Whether the key `build` runs on the hosts too.
    pub(crate) builds: bool,
    /// From `--cores`: the most trials at once, on all hosts together.
    pub(crate) most_slots: Option<usize>,
}

#[derive(Debug, Clone)]
pub(crate) enum EngineChoice {
    /// GNU parallel. `ssh` is the shell command that logs in.
    Parallel { hosts: HostList, ssh: String },
    /// With these options for `sbatch`.
    Slurm(Vec<String>),
}
