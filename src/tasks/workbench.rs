//! Makes the user's solvers ready: builds each, reads its sources, and pins its program.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::command::CommandLine;
use super::kinds::TaskKind;
use super::own_kind::OwnKind;
use super::pin::Pin;
use super::sources;
use crate::base::Error;
use crate::solve::Cancel;
use crate::store::Sources;

/// Clones share what is done, so all the runs of a sweep have one build and one program.
#[derive(Clone, Default)]
pub(crate) struct Workbench {
    cancel: Cancel,
    /// Hears what is being built.
    tell: Option<fn(&str)>,
    done: Arc<Mutex<Done>>,
}

/// By the kind's name. The command of `--solver` has none.
#[derive(Default)]
struct Done {
    sources: HashMap<String, Sources>,
    pins: HashMap<Option<String>, Arc<Pin>>,
}

impl Workbench {
    /// `cancel` stops a build.
    pub(crate) fn new(cancel: &Cancel, tell: Option<fn(&str)>) -> Self {
        Self { cancel: cancel.clone(), tell, done: Arc::default() }
    }

    /// Gives the sources of these kinds. `program` takes the place of their solvers.
    pub(crate) fn prepare<'a>(
        &self,
        kinds: impl Iterator<Item = &'a TaskKind>,
        program: Option<&CommandLine>,
    ) -> Result<Sources, Error> {
        let kinds = kinds.filter_map(TaskKind::own).map(|kind| (&kind.name, kind));
        let kinds: indexmap::IndexMap<_, _> = kinds.collect();
        let (done, mut all) = (&mut *self.done.lock(), Sources::new());
        for (&name, kind) in &kinds {
            if !done.sources.contains_key(name) {
                done.sources.insert(name.clone(), self.build(kind)?);
            }
            all.extend(done.sources[name].clone());
        }
        let mut pin = |name: Option<String>, command: &CommandLine, kinds: &[&OwnKind]| {
            let patterns = kinds.iter().flat_map(|kind| &kind.sources);
            let sources = patterns.flat_map(|pattern| pattern.files().map(|(_, path)| path));
            command
                .hold_to(done.pins.entry(name).or_insert_with(|| command.new_pin(sources).into()));
        };
        match program {
            Some(program) => pin(None, program, &Vec::from_iter(kinds.into_values())),
            None => kinds.into_iter().for_each(|(name, kind)| {
                kind.solver.iter().for_each(|solver| pin(Some(name.clone()), solver, &[kind]));
            }),
        }
        Ok(all)
    }

    /// If a source changes during the build, nobody knows which version the compiler read. So it
    /// is built once more.
    fn build(&self, kind: &OwnKind) -> Result<Sources, Error> {
        let Some(build) = &kind.build else { return sources::read(&kind.sources, true) };
        let tell = |text: String| self.tell.iter().for_each(|tell| tell(&text));
        tell(format!("Building: {}", build.script));
        let before = sources::read(&kind.sources, false)?;
        build.run(&self.cancel)?;
        let after = sources::read(&kind.sources, true)?;
        let Some((name, _)) = before.iter().find(|(name, old)| after.get(*name) != Some(old))
        else {
            return Ok(after);
        };
        tell(format!("Building again, as {name} has changed meanwhile"));
        build.run(&self.cancel)?;
        sources::read(&kind.sources, true)
    }
}

impl fmt::Debug for Workbench {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Workbench").finish_non_exhaustive()
    }
}
