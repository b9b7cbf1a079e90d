//! The flags of every command that reads a task folder.

use std::path::PathBuf;

use super::filter::FilterFlags;
use crate::base::Error;
use crate::batch::find_after_recovery;
use crate::cli::render::output;
use crate::tasks::{Folder, Scope, Selection};

#[derive(clap::Args)]
pub(crate) struct Place {
    /// The tasks in and under DIR; default: as runner.toml says, else `tasks`, else the current folder
    #[arg(long, value_name = "DIR")]
    pub(crate) directory: Option<PathBuf>,
    /// Answers are kept in DIR, mirroring the task tree
    #[arg(long, value_name = "DIR")]
    pub(crate) solutions: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) filter: FilterFlags,
    /// Your own kinds of task; default: runner.toml in the current folder
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// One JSON object per line on standard output
    #[arg(long)]
    pub(crate) json: bool,
    #[arg(skip)]
    skips_references: bool,
}

impl Place {
    /// For a command that has no use for reference scores: see [`Selection::skips_references`].
    pub(crate) fn without_references(self) -> Self {
        Self { skips_references: true, ..self }
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection {
            path: self.directory.clone(),
            solutions: self.solutions.clone(),
            filter: self.filter.filter(),
            scope: Scope::RangeAndTried,
            config: self.config.clone(),
            skips_references: self.skips_references,
        }
    }

    /// Finds the tasks, and reports what could not be read: see [`Folder::unreadable`].
    pub(crate) fn find(&self) -> Result<Folder, Error> {
        Folder::find(&self.selection()).inspect(report_unreadable)
    }

    /// As [`Place::find`], for a command that shows or submits the kept answers.
    pub(crate) fn find_answers(&self) -> Result<Folder, Error> {
        find_after_recovery(&self.selection(), output::warn).inspect(report_unreadable)
    }

    /// As [`Place::find`], whatever the key `range` says: for a command that is given a task's
    /// name, or other people's answers.
    pub(crate) fn find_all(&self) -> Result<Folder, Error> {
        Folder::find(&Selection { scope: Scope::All, ..self.selection() })
            .inspect(report_unreadable)
    }
}

fn report_unreadable(folder: &Folder) {
    folder.unreadable.iter().for_each(output::error);
}
