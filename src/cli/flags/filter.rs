//! The flags that take only some of a folder's tasks.

use clap::builder::{OsStringValueParser, TypedValueParser};

use crate::base::{Range, spelled};
use crate::tasks::{Condition, Filter};

#[derive(clap::Args)]
pub(crate) struct FilterFlags {
    /// Only these positions in the sorted list of tasks: 0..100 is the first hundred
    #[arg(long, value_name = "START..END")]
    range: Option<Range>,
    /// Only the tasks whose relative path matches; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = any_name())]
    only: Vec<String>,
    /// Only the tasks whose features match, such as 'N<=50' or 'T/N > 2'; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<Condition>,
}

impl FilterFlags {
    pub(crate) fn filter(&self) -> Filter {
        Filter { range: self.range, only: self.only.clone(), conditions: self.conditions.clone() }
    }
}

/// Takes a task's name or a glob, even if it is not UTF-8.
pub(crate) fn any_name() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(|name| spelled(name.as_encoded_bytes()))
}
