//! The flags that send trials to other machines.

use crate::base::Error;
use crate::config::HostList;
use crate::remote::{EngineChoice, RemoteOptions, confirm_engine};
use crate::tasks::Kinds;

#[derive(clap::Args)]
#[command(next_help_heading = crate::cli::help::MACHINES)]
pub(crate) struct RemoteFlags {
    /// Run the trials on these ssh hosts, such as alpha,8/me@beta,: where N/ limits a host's cores and `:` is this machine
    #[arg(long, value_name = "LIST")]
    hosts: Option<HostList>,
    /// How to log in to them, such as 'ssh -F my.config' [default: ssh]
    #[arg(long, value_name = "COMMAND")]
    ssh: Option<String>,
    /// Run the trials as Slurm jobs, with these options for sbatch, such as --slurm='--partition=long'
    #[arg(long, value_name = "OPTIONS", require_equals = true, num_args = 0..=1)]
    #[arg(default_missing_value = "", conflicts_with_all = ["hosts", "ssh"])]
    slurm: Vec<String>,
    /// The hosts' own runner, of the same version, for hosts that cannot run a copy of this one
    #[arg(long, value_name = "PATH")]
    remote_runner: Option<String>,
    /// Run the key `build` on the hosts too, for hosts that cannot run what is built here
    #[arg(long)]
    remote_build: bool,
    /// Run the trials here, although runner.toml has the key `hosts`
    #[arg(long, conflicts_with_all = ["hosts", "ssh", "slurm", "remote_runner", "remote_build"])]
    local: bool,
}

impl RemoteFlags {
    /// None for a run on this machine. `cores` is from `--cores`.
    pub(crate) fn options(
        self,
        kinds: &Kinds,
        cores: Option<usize>,
    ) -> Result<Option<RemoteOptions>, Error> {
        let Self { hosts, ssh, slurm, remote_runner: runner, remote_build: builds, local } = self;
        let engine = match hosts.or(kinds.hosts.clone()).filter(|_| !local) {
            _ if !slurm.is_empty() => {
                let words = shell_words::split(&slurm.join(" "));
                EngineChoice::Slurm(
                    words.map_err(|it| Error::cannot_start(format!("--slurm: {it}")))?,
                )
            }
            Some(hosts) => EngineChoice::Parallel { hosts, ssh: ssh.unwrap_or("ssh".into()) },
            None if ssh.is_some() || runner.is_some() || builds => {
                return Err(Error::cannot_start(
                    "--ssh, --remote-runner and --remote-build are for other machines; name those \
                     with --hosts, or pass --slurm",
                ));
            }
            None => return Ok(None),
        };
        let options = RemoteOptions { engine, runner, builds, most_slots: cores };
        confirm_engine(&options).map(|()| Some(options))
    }
}
