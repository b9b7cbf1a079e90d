//! `runner show`: draws a task, with or without an answer.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::{env, io};

use super::exit::Exit;
use super::output;
use crate::base::{Error, decode, printable};
use crate::catalog::{Kinds, OpenTask, Output, Product};
use crate::draw::{self, Colours, Look, Subject};
use crate::store::read_file;

const PNG_SIZE: usize = 1200;
const GIF_SIZE: usize = 800;
/// The widest drawing that goes into a file or a pipe.
const PLAIN_COLUMNS: usize = 200;
const DRAWING: Product = Product {
    name: "a picture or a page that runner made",
    is_expendable: &|bytes| draw::is_own_page(bytes) || draw::is_own_picture(bytes),
};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The task's file
    task: PathBuf,
    /// The answer's file; without one, the task is drawn alone
    answer: Option<PathBuf>,
    /// A .png, .gif or .html file; default: draw in the terminal
    #[arg(long, value_name = "FILE", value_parser = destination)]
    output: Option<(PathBuf, Format)>,
    /// Boosters bought beforehand; default: the .buy file beside the answer or the task
    #[arg(long, value_name = "FILE")]
    buy: Option<PathBuf>,
    /// Show the steps of a wrappers answer that achieved nothing
    #[arg(long)]
    wasted: bool,
    /// Use the dark palette; an HTML replay follows the browser instead
    #[arg(long)]
    dark: bool,
    /// The board's longer side at most, down to a pixel a square; default: 1200, or 800 in a GIF
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u16).range(100..=8000))]
    size: Option<u16>,
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Png,
    Gif,
    Html,
}

fn destination(text: &str) -> Result<(PathBuf, Format), String> {
    let extension = Path::new(text).extension().unwrap_or_default().to_ascii_lowercase();
    let format = match extension.to_str() {
        Some("png") => Format::Png,
        Some("gif") => Format::Gif,
        Some("html" | "htm") => Format::Html,
        _ => return Err("the name must end in .png, .gif or .html".into()),
    };
    Ok((text.into(), format))
}

pub(super) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { task: path, answer, output, buy, wasted, dark, size } = &arguments;
    let task = OpenTask::named(&Kinds::load(None)?, path, answer.as_deref(), buy.as_deref())?;
    let puzzle = task.puzzle().ok_or_else(|| {
        Error::in_file(path, "only the built-in kinds have pictures").before_start()
    })?;
    let inputs: Vec<_> =
        [path].into_iter().chain(answer).chain(buy).map(PathBuf::as_path).collect();
    let claim = |(file, format): &(PathBuf, Format)| {
        Output::claim(file, DRAWING, &inputs).map(|output| (output, *format))
    };
    let output = output.as_ref().map(claim).transpose()?;
    let answer = answer.as_deref().map(read_file).transpose()?.map(|bytes| decode(&bytes));
    let subject = Subject {
        scene: &puzzle.scene(answer.as_deref()),
        name: &path.file_name().unwrap_or_default().to_string_lossy(),
        verdict: answer.map(|answer| puzzle.judge(&answer)),
    };
    if *wasted && !subject.scene.records_waste {
        output::warn("only a wrappers answer has a view of wasted steps");
    }
    let look = Look { dark: *dark, wasted: *wasted && subject.scene.records_waste };
    let too_large = |cause| Error::in_file(path, cause).before_start();
    if let Some((file, format)) = output {
        let size = size.map(usize::from);
        let bytes = match format {
            Format::Png => Ok(draw::png(&subject, look, size.unwrap_or(PNG_SIZE))),
            Format::Gif => draw::gif(&subject, look, size.unwrap_or(GIF_SIZE)),
            Format::Html => draw::replay_page(&subject, look, None).map(String::into_bytes),
        };
        file.write(&bytes.map_err(too_large)?)?;
        output::line(printable(&subject.verdict_line()))?;
    } else {
        output::print(in_terminal(&subject, look).map_err(too_large)?)?;
    }
    Ok(Exit::failed_if(matches!(subject.verdict, Some(Err(_)))))
}

fn in_terminal(subject: &Subject, look: Look) -> Result<String, String> {
    let variable = |name| env::var(name).unwrap_or_default();
    let is_terminal = io::stdout().is_terminal();
    let colours = match &*variable("COLORTERM") {
        _ if !is_terminal || !variable("NO_COLOR").is_empty() => Colours::None,
        _ if variable("TERM") == "dumb" => Colours::None,
        "truecolor" | "24bit" => Colours::Full,
        _ => Colours::Indexed,
    };
    let window = comfy_table::Table::new().width().filter(|&columns| columns > 0);
    draw::terminal(subject, look, colours, window.map_or(PLAIN_COLUMNS, usize::from))
        .map_err(|cause| format!("{cause}; use --output with a .png, .gif or .html file"))
}
