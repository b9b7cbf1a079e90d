//! Finds out, without running a solver, whether this host can run the bundle's programs.

use super::job::{executor_for, kinds_in};
use crate::base::Error;
use crate::base::machine::cpus;
use crate::program::{self, CommandLine, cpu_features, last_line};
use crate::remote::bundle::Unpacked;
use crate::remote::messages::{HostCheck, VERSION};
use crate::solve::Cancel;

/// Checks every program of the bundle. Under `--remote-build` it builds them first.
pub(super) fn check(bundle: &Unpacked, stop: &Cancel) -> HostCheck {
    let faults = build(bundle, stop).and_then(|()| faults(bundle)).unwrap_or_else(|error| {
        vec![format!("{error}{}", last_line(error.output().as_bytes()).unwrap_or_default())]
    });
    HostCheck {
        version: VERSION.into(),
        cores: cpus(),
        faults: faults.iter().map(|fault| bundle.with_home_paths(fault)).collect(),
    }
}

fn build(bundle: &Unpacked, stop: &Cancel) -> Result<(), Error> {
    for tree in (0..bundle.manifest.trees).filter(|_| bundle.manifest.builds) {
        let kinds = kinds_in(bundle, tree)?;
        for name in &bundle.manifest.kinds {
            let built =
                program::build(kinds.named(name)?.settings().build.as_ref(), &[], stop, &|_| {});
            built.map_err(|it| {
                it.with("the keys `sources` and `files` must name all that it reads")
            })?;
        }
    }
    Ok(())
}

fn faults(bundle: &Unpacked) -> Result<Vec<String>, Error> {
    let executor = executor_for(bundle)?;
    let mut commands: Vec<(&str, &CommandLine)> = Vec::new();
    commands.extend(executor.programs.values().map(|program| ("solver", &*program.command)));
    for kind in executor.kinds.values() {
        commands.extend(kind.settings().tester.iter().map(|tester| ("tester", &tester.command)));
        commands.extend(kind.judge_command().map(|judge| ("judge", judge)));
    }
    let fault = |(role, command): (&str, &CommandLine)| {
        Some(format!("the {role} cannot run there: {}", command.confirm_runs_here().err()?))
    };
    let mut faults: Vec<_> = commands.into_iter().filter_map(fault).collect();
    let own = cpu_features();
    let lacking = bundle.manifest.cpu_features.iter().find(|feature| !own.contains(feature));
    faults.extend(lacking.map(|feature| {
        format!(
            "the solver is built for the `native` processor, and this one lacks {feature}; pass \
             --remote-build, or change the key `build`"
        )
    }));
    faults.sort();
    faults.dedup();
    Ok(faults)
}
