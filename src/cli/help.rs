//! The layout of `--help`: commands and flags are listed under headings, by job.
//!
//! Every visible command is in exactly one group, which a test checks. A flag that is in no group
//! stays under "Options", with the flags that are special to its command.

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, Command};

use crate::base::printable;

/// The heading for flags about the user's solver. A flag whose name means something else in
/// another command, such as `--repeat`, names its heading itself.
pub(super) const OWN_SOLVER: &str = "Your own solver";
/// The heading for the flags that buy boosters.
pub(super) const PURCHASES: &str = "Purchases in ICFPC 2019";
/// The heading for the flags that send trials to other machines.
pub(super) const MACHINES: &str = "Several machines";

/// Each heading, and the names that are listed under it, in order.
type Groups = &'static [(&'static str, &'static [&'static str])];

const COMMANDS: Groups = &[
    ("Set up a contest", &["init", "generate"]),
    ("Work on one task", &["try", "solve", "check", "show", "play"]),
    ("Improve your solver", &["race", "tune", "compare", "diff", "pin"]),
    ("See the results", &["status", "scores", "history", "log", "dashboard", "report"]),
    ("Share, submit and recover", &["merge", "zip", "export", "source", "restore"]),
    ("Set up your shell", &["completions", "man"]),
];

const FLAGS: Groups = &[
    ("Choosing tasks", &["directory", "problem-file", "config", "only", "range", "where", "shard"]),
    ("How long to run", &["minutes", "seconds", "until", "hours", "runs", "work"]),
    ("Cores and memory", &["cores", "memory-budget", "memory-mb"]),
    ("Searching", &["strategy", "seed", "fresh"]),
    (OWN_SOLVER, &["solver", "set"]),
    (PURCHASES, &[]),
    (MACHINES, &[]),
    ("Output", &["solutions", "name", "quiet", "json", "csv"]),
];

/// A command with fewer flags than this is easier to read without headings.
const FEWEST_GROUPED_FLAGS: usize = 8;

/// Puts the flags of `command` and of its subcommands under their headings.
pub(super) fn group_flags(command: Command) -> Command {
    let mut command = command.mut_subcommands(group_flags);
    if command.get_arguments().filter_map(Arg::get_long).count() < FEWEST_GROUPED_FLAGS {
        return command;
    }
    for &(heading, names) in FLAGS {
        let flags = || command.get_arguments();
        let listed = names.iter().flat_map(|&name| flags().find(|it| it.get_long() == Some(name)));
        let declared = flags().filter(|it| it.get_help_heading() == Some(heading));
        let ids: Vec<_> = listed.chain(declared).map(|it| it.get_id().clone()).collect();
        // clap orders headings by their first flag, and `mut_arg` moves a flag to the end.
        for (place, id) in ids.iter().enumerate() {
            command = command.mut_arg(id, |it| it.help_heading(heading).display_order(place));
        }
    }
    command
}

/// Adds the right flag to clap's error about a path that was given in place of a command.
pub(super) fn with_path_advice(mut error: clap::Error) -> clap::Error {
    let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand) else {
        return error;
    };
    if let Ok(found) = std::fs::metadata(word) {
        let flag = if found.is_dir() { "--directory" } else { "--problem-file" };
        let tip =
            format!("to solve it, use 'runner {flag} {}'", printable(&shell_words::quote(word)));
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

/// Replaces the flat list of commands in `runner --help` with the groups.
///
/// clap has only one heading for subcommands, so they are hidden and the list is written into the
/// template. Completions and man pages skip hidden commands, and must not be made from the result.
pub(super) fn group_commands(runner: Command) -> Command {
    let (header, literal) = (runner.get_styles().get_header(), runner.get_styles().get_literal());
    let width = runner.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for (heading, names) in COMMANDS {
        list += &format!("{header}{heading}:{header:#}\n");
        for command in names.iter().filter_map(|name| runner.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
            list += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
        list.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\
         The options below are for a run, which is `runner` without a command.\n\
         For a command's options, use `runner COMMAND --help`.\n\n{{all-args}}{{after-help}}"
    );
    let usage = "runner [OPTIONS]    Solve the tasks, and keep the best answer to each\n       \
                 runner <COMMAND>";
    runner.mut_subcommands(|it| it.hide(true)).override_usage(usage).help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::definition;

    #[test]
    fn every_visible_command_is_listed_once() {
        let help = group_commands(definition()).render_help().to_string();
        for command in definition().get_subcommands() {
            let row = format!("\n  {} ", command.get_name());
            assert_eq!(help.matches(&row).count(), usize::from(!command.is_hide_set()), "{row}");
        }
    }

    #[test]
    fn every_flag_of_a_run_has_a_heading_and_the_headings_are_in_order() {
        let runner = definition();
        let mut headings: Vec<_> = runner.get_arguments().map(Arg::get_help_heading).collect();
        headings.dedup();
        assert_eq!(headings, FLAGS.iter().map(|group| Some(group.0)).collect::<Vec<_>>());
    }
}
