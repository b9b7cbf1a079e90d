//! Makes a kind's tasks from seeds, and writes those that a folder lacks.
//!
//! A task's file appears whole or not at all, and never takes the place of another.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::built_in::built_in_kind;
use super::kinds::Kinds;
use super::problem::TaskKind;
use crate::base::{Error, Rng, fault};
use crate::program::Generator;
use crate::solve::Cancel;

/// As in AtCoder's `0007.txt`.
const LEAST_DIGITS: usize = 4;
/// The prefix for a seed with more digits than its neighbours, once for each extra digit. It sorts
/// after the digits.
const LONGER: char = '_';

pub(crate) struct Generation<'a> {
    pub(crate) kinds: &'a Kinds,
    pub(crate) kind: &'a TaskKind,
    /// For a built-in kind.
    pub(crate) size: Option<usize>,
    pub(crate) cancel: &'a Cancel,
}

impl Generation<'_> {
    pub(crate) fn task(&self, seed: u64) -> Result<Vec<u8>, Error> {
        Ok(self.tasks(&[seed], &self.kinds.places.tasks())?.concat())
    }

    /// Returns how many it wrote. After a failure, those that it has written stay.
    pub(crate) fn write_missing(&self, seeds: Range<u64>, folder: &Path) -> Result<usize, Error> {
        let (names, present) = Names::read(self.kind, folder, seeds.end - 1)?;
        let missing: Vec<_> = seeds.filter(|seed| !present.contains(seed)).collect();
        let is_name_the_seed = self.is_own() && self.generator().is_none();
        if let Some(seed) = missing.iter().find(|&&it| is_name_the_seed && names.is_too_long(it)) {
            let cause = format!(
                "its tasks' names have {} digits, so seed {seed} would be out of order; use an \
                 empty --directory",
                names.digits
            );
            return Err(Error::in_file(folder, cause).before_start());
        }
        let written = AtomicUsize::new(0);
        let at_once = self.generator().map_or(1, Generator::seeds_at_once);
        missing.par_chunks(at_once).try_for_each(|seeds| {
            if self.cancel.is_cancelled() {
                return Err(Error::cannot_start("stopped before all tasks were written"));
            }
            for (&seed, task) in seeds.iter().zip(self.tasks(seeds, folder)?) {
                let is_new = write_new(folder, &names.of(seed), &task)?;
                written.fetch_add(is_new.into(), Ordering::Relaxed);
            }
            Ok(())
        })?;
        Ok(written.into_inner())
    }

    fn is_own(&self) -> bool {
        self.kind.goal().is_some()
    }

    fn generator(&self) -> Option<&Generator> {
        self.kind.settings().generator.as_ref()
    }

    fn tasks(&self, seeds: &[u64], folder: &Path) -> Result<Vec<Vec<u8>>, Error> {
        if let Some(generator) = self.generator() {
            return generator.tasks(seeds, &[folder, &self.kinds.places.tasks()], self.cancel);
        }
        let task = |&seed: &u64| {
            let text = match self.is_own() {
                true => seed.to_string(),
                false => {
                    (built_in_kind(self.kind.name())?.generate)(&mut Rng::new(seed), self.size)?
                }
            };
            Ok::<_, String>(format!("{}\n", text.strip_suffix('\n').unwrap_or(&text)).into_bytes())
        };
        seeds.iter().map(task).collect::<Result<_, _>>().map_err(Error::cannot_start)
    }
}

/// How a folder's tasks are named after their seeds.
struct Names {
    before: String,
    after: String,
    digits: usize,
}

impl Names {
    /// Also returns the seeds that have a task. Without any, the names are long enough for `last`.
    fn read(kind: &TaskKind, folder: &Path, last: u64) -> Result<(Self, HashSet<u64>), Error> {
        let pattern = kind.task_pattern();
        let last_part = pattern.rsplit('/').next().unwrap_or_default();
        let extension = last_part.rfind('.').map_or("", |dot| &last_part[dot..]);
        let own = last_part.split_once('*').filter(|_| !last_part.contains(['?', '[', '{']));
        let forms = own.into_iter().chain([extension, ".txt", ".in"].map(|after| ("", after)));
        let digits = last.to_string().len().max(LEAST_DIGITS);
        let mut names = forms
            .filter(|(_, after)| !after.contains(['*', '?', '[', '{']))
            .map(|(before, after)| Self { before: before.into(), after: after.into(), digits })
            .find(|names| kind.takes(&folder.join(names.of(last))))
            .ok_or_else(|| {
                let cause = format!("a numbered file there would not match `tasks`, {pattern}");
                Error::in_file(folder, cause).before_start()
            })?;
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let numbers: Vec<_> =
            entries.filter_map(|entry| names.number_in(entry.file_name().to_str()?)).collect();
        names.digits = numbers.iter().map(|&(_, digits)| digits).max().unwrap_or(digits);
        Ok((names, numbers.into_iter().map(|(seed, _)| seed).collect()))
    }

    /// The seed, and the number of digits that its name was made for.
    fn number_in(&self, name: &str) -> Option<(u64, usize)> {
        let middle = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        let number = middle.trim_start_matches(LONGER);
        let seed = number.parse().ok().filter(|_| !number.starts_with('+'))?;
        Some((seed, number.len().saturating_sub(middle.len() - number.len())))
    }

    fn is_too_long(&self, seed: u64) -> bool {
        seed.to_string().len() > self.digits
    }

    fn of(&self, seed: u64) -> String {
        let Self { before, after, digits } = self;
        let marks = LONGER.to_string().repeat(seed.to_string().len().saturating_sub(*digits));
        format!("{before}{marks}{seed:0digits$}{after}")
    }
}

/// Returns false if the file exists.
fn write_new(folder: &Path, name: &str, task: &[u8]) -> Result<bool, Error> {
    let path = folder.join(name);
    let write = || {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix(".generate-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        draft.write_all(task)?;
        match draft.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
            kept => Ok(kept.is_ok()),
        }
    };
    write().map_err(|cause| fault(&path, cause))
}
