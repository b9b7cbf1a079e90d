//! Asks Slurm about the partition that the user's options for `sbatch` choose.

use std::env;
use std::process::Stdio;

use crate::base::decode;
use crate::remote::engine::detached;

/// The number of slots that a run assumes while fewer CPUs are idle.
const SLOTS_WHEN_BUSY: usize = 32;

pub(super) struct Cluster<'a> {
    pub(super) options: &'a [String],
}

impl Cluster<'_> {
    /// The jobs for which the partition has idle CPUs now.
    pub(super) fn idle_slots(&self) -> usize {
        let counts = self.partition("%C");
        let [busy, idle] = [0, 1].map(|column| counts.iter().filter_map(|it| it.get(column)).sum());
        let each = self.option("-c", "cpus-per-task").and_then(|it| it.parse().ok()).unwrap_or(1);
        (usize::max(idle, SLOTS_WHEN_BUSY.min(busy + idle)) / usize::max(each, 1)).max(1)
    }

    /// Where Slurm manages memory and has no default amount, a job that asks for none gets a whole
    /// node's, and the node's other CPUs stay idle. So it asks for its CPU's part.
    pub(super) fn memory_option(&self) -> Option<String> {
        let is_chosen = self.options.iter().any(|word| word.starts_with("--mem"))
            || env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("SBATCH_MEM"));
        let ask = |subject: &str| {
            let cluster = self.option("-M", "clusters").map(|it| format!("--clusters={it}"));
            let arguments: Vec<_> =
                cluster.into_iter().chain(["show".into(), subject.into()]).collect();
            command("scontrol", &arguments).unwrap_or_default().replace(' ', "").to_uppercase()
        };
        let settings = (!is_chosen).then(|| ask("config") + &ask("partition"))?;
        let is_managed = settings
            .lines()
            .any(|it| it.starts_with("SELECTTYPEPARAMETERS=") && it.contains("MEMORY"));
        let mut defaults = settings.split("DEFMEMPER").skip(1).filter_map(|it| it.split_once('='));
        let has_default = defaults.any(|(_, amount)| !amount.starts_with("UNLIMITED"));
        let nodes = self.partition("%m/%c");
        let part = nodes.iter().filter_map(|it| it.first()?.checked_div(*it.get(1)?)).min()?;
        (is_managed && !has_default && part > 1).then(|| format!("--mem-per-cpu={part}"))
    }

    /// The numbers between the slashes of each line that `sinfo` has for the partition.
    fn partition(&self, format: &str) -> Vec<Vec<usize>> {
        let partition = self.option("-p", "partition");
        let mut arguments =
            vec!["--all".into(), "--noheader".into(), format!("--format=%P {format}")];
        arguments.extend(self.option("-M", "clusters").map(|it| format!("--clusters={it}")));
        arguments.extend(partition.iter().map(|it| format!("--partition={it}")));
        let reply = command("sinfo", &arguments).unwrap_or_default();
        let lines = reply.lines().filter_map(|line| line.split_once(' '));
        // The default partition has a star, and a number that differs among nodes has a plus.
        let lines = lines.filter(|(name, _)| partition.is_some() || name.ends_with('*'));
        let number = |text: &str| text.trim().trim_end_matches('+').parse().ok();
        lines.map(|(_, numbers)| numbers.split('/').filter_map(number).collect()).collect()
    }

    /// The value of one of the user's options, or of its variable.
    pub(super) fn option(&self, short: &str, long: &str) -> Option<String> {
        let long = format!("--{long}");
        let value = |(at, word): (usize, &String)| match word.split_once('=') {
            // Slurm takes any unique start of a name.
            Some((name, value)) if name.len() > 5 && long.starts_with(name) => Some(value.into()),
            _ if *word == long || word == short => self.options.get(at + 1).cloned(),
            _ => word.strip_prefix(short).map(String::from),
        };
        let variable = format!("SBATCH_{}", long[2..].to_uppercase().replace('-', "_"));
        self.options.iter().enumerate().filter_map(value).next_back().or(env::var(variable).ok())
    }
}

/// Runs one of Slurm's programs. Returns its standard output, or its standard error if it fails.
pub(super) fn command(program: &str, arguments: &[String]) -> Result<String, String> {
    let mut command = detached(program);
    // These would hide jobs, or change the form of the reply.
    let is_filter =
        |name: &str| ["SQUEUE_", "SCANCEL_", "SINFO_"].iter().any(|it| name.starts_with(it));
    for (name, _) in env::vars_os().filter(|(name, _)| is_filter(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    let output = command.args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| format!("{program}: {cause}"))?;
    match output.status.success() {
        true => Ok(decode(&output.stdout)),
        false => Err(decode(&output.stderr).lines().collect::<Vec<_>>().join(" / ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_found_in_each_of_its_spellings() {
        for line in ["-p long", "-plong", "--partition long", "-p short --part=long --time=5"] {
            let options = &shell_words::split(line).unwrap();
            assert_eq!(Cluster { options }.option("-p", "partition").unwrap(), "long", "{line}");
        }
    }
}
