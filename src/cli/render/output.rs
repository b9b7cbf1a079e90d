//! Printing that survives a closed pipe or terminal, where `println!` would panic.
//!
//! `warn`, `error` and `table` escape control characters. With `line` and `note`, the caller must
//! do so.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};

use comfy_table::{CellAlignment, Table, presets};
use regex::{Captures, Regex};
use serde::Serialize;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;

/// How a run is to be shown.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Style {
    pub(crate) quiet: bool,
    pub(crate) json: bool,
}

/// Writes results to standard output as they are. A reader that has left is no error.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::cannot_start(format_args!("standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes what a solver wrote. On a terminal, control codes other than colours are spelled out.
pub(crate) fn print_program_text(bytes: &[u8]) -> Result<(), Error> {
    if !io::stdout().is_terminal() {
        return print(bytes);
    }
    let codes = Regex::new(r"(\x1b\[[0-9;]*m|\r?\n|\t)|\p{Cc}").expect("a valid pattern");
    let spell =
        |code: &Captures| code.get(1).map_or_else(|| printable(&code[0]), |it| it.as_str().into());
    print(codes.replace_all(&String::from_utf8_lossy(bytes), spell).as_bytes())
}

/// Writes results and a line feed. Pass users' text through [`printable`] first.
pub(crate) fn line(text: impl Display) -> Result<(), Error> {
    print(format!("{text}\n"))
}

/// Writes one JSON object on a line of its own.
pub(crate) fn json(value: &impl Serialize) -> Result<(), Error> {
    line(serde_json::to_string(value).map_err(Error::failed)?)
}

/// Writes a line for each object. Many lines cost few system calls.
pub(crate) fn json_lines<T: Serialize>(values: impl IntoIterator<Item = T>) -> Result<(), Error> {
    let mut text = Vec::new();
    for value in values {
        serde_json::to_writer(&mut text, &value).map_err(Error::failed)?;
        text.push(b'\n');
    }
    print(text)
}

/// Writes a line of progress to standard error. Pass users' text through [`printable`] first.
pub(crate) fn note(text: impl Display) {
    // If standard error is closed, the failure cannot be reported anywhere.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn warn(text: impl Display) {
    note(format_args!("warning: {}", printable(&text.to_string())));
}

pub(crate) fn error(text: impl Display) {
    note(format_args!("error: {}", printable(&text.to_string())));
}

/// Reports the error with which a command ends.
pub(crate) fn fail(cause: &Error) -> Exit {
    cause.output().lines().for_each(|line| note(printable(&line.replace('\t', "    "))));
    error(cause);
    if cause.exit_code() == 2 { Exit::CannotStart } else { Exit::Failed }
}

/// Aligned columns without borders, safe for users' text. A heading that starts with `>` aligns
/// its column to the right.
pub(crate) fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(headings.iter().map(|it| it.trim_start_matches('>')));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell))));
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if heading.starts_with('>') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// The same, without the columns whose cells are all empty. The `first` columns always stay.
pub(crate) fn table_without_empty(
    headings: &[&str],
    first: usize,
    rows: Vec<Vec<String>>,
) -> String {
    let is_used = |&at: &usize| at < first || rows.iter().any(|row| !matches!(&*row[at], "" | "-"));
    let used: Vec<_> = (0..headings.len()).filter(is_used).collect();
    let cells = rows.iter().map(|row| used.iter().map(|&at| row[at].clone()).collect());
    table(&used.iter().map(|&at| headings[at]).collect::<Vec<_>>(), cells)
}

/// A table's cell for a value that may be absent.
pub(crate) fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}
