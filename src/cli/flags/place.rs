//! The flags of every command that reads a task folder.

use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};

use crate::base::{Error, spelled};
use crate::cli::render::output;
use crate::tasks::{Condition, Folder, Selection};

#[derive(clap::Args)]
pub(crate) struct Place {
    /// The tasks in and under DIR; default: as runner.toml says, else `tasks`, else the current folder
    #[arg(long, value_name = "DIR")]
    pub(crate) directory: Option<PathBuf>,
    /// Answers are kept in DIR, mirroring the task tree
    #[arg(long, value_name = "DIR")]
    pub(crate) solutions: Option<PathBuf>,
    /// Only the tasks whose relative path matches; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = any_name())]
    pub(crate) only: Vec<String>,
    /// Only the tasks whose features fit, such as 'N<=50'; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    pub(crate) conditions: Vec<Condition>,
    /// Your own kinds of task; default: runner.toml in the current folder
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// One JSON object per line on standard output
    #[arg(long)]
    pub(crate) json: bool,
}

/// Takes a task's name or a glob, even if it is not UTF-8.
pub(crate) fn any_name() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(|name| spelled(name.as_encoded_bytes()))
}

impl Place {
    pub(crate) fn selection(&self) -> Selection {
        Selection {
            path: self.directory.clone(),
            solutions: self.solutions.clone(),
            only: self.only.clone(),
            conditions: self.conditions.clone(),
            config: self.config.clone(),
        }
    }

    /// Whether it takes only some of the folder's tasks.
    pub(crate) fn is_filtered(&self) -> bool {
        !self.only.is_empty() || !self.conditions.is_empty()
    }

    /// Finds the tasks, and reports what could not be read: see [`Folder::unreadable`].
    pub(crate) fn find(&self) -> Result<Folder, Error> {
        let folder = Folder::find(&self.selection())?;
        folder.unreadable.iter().for_each(output::error);
        Ok(folder)
    }

    /// As [`Place::find`], for a command that can do nothing without tasks.
    pub(crate) fn find_some(&self) -> Result<Folder, Error> {
        let folder = self.find()?;
        if folder.tasks.is_empty() { Err(folder.no_tasks()) } else { Ok(folder) }
    }
}
