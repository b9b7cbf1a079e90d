//! `runner show`: draws a task, with or without an answer.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::base::{Error, decode, printable, read_file};
use crate::cli::exit::Exit;
use crate::cli::flags::recorded::{TrialChoice, trial_of};
use crate::cli::render::output;
use crate::config::Media;
use crate::draw::{self, Colours, DisplayOptions, Subject};
use crate::store::TrialRecord;
use crate::tasks::names::text_of;
use crate::tasks::{Folder, Judgement, Kinds, OpenTask, OutputFile, Picture, Selection};

const PNG_SIZE: usize = 1200;
const GIF_SIZE: usize = 800;
/// The widest drawing that goes into a file or a pipe.
const PLAIN_COLUMNS: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The task's file, or its name in the task folder
    task: PathBuf,
    /// The answer's file; without one, the task is drawn alone, or by your judge with the kept one
    answer: Option<PathBuf>,
    /// A .png, .gif, .html or .svg file; default: the terminal, or the name in the key `picture`
    #[arg(long, value_name = "FILE", value_parser = destination)]
    output: Option<Destination>,
    /// Draw the answer that this run gave: a name, an id or `last`
    #[arg(long, value_name = "NAME", conflicts_with = "answer")]
    run: Option<String>,
    #[command(flatten)]
    which: TrialChoice,
    /// The folder in which to look for a task's name [default: as runner.toml says]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Answers and runs are kept in DIR
    #[arg(long, value_name = "DIR")]
    solutions: Option<PathBuf>,
    /// Your own kinds of task [default: runner.toml in the current folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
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
pub(super) enum Format {
    Png,
    Gif,
    Html,
}

/// An output file and its format. The format is `None` for SVG, which only a judge writes.
pub(super) type Destination = (PathBuf, Option<Format>);

/// How a built-in kind is drawn, and where any picture goes.
struct Request<'a> {
    output: Option<&'a Destination>,
    title: String,
    options: DisplayOptions,
    size: Option<usize>,
    /// The files that must not be overwritten.
    inputs: Vec<&'a Path>,
}

pub(super) fn destination(text: &str) -> Result<Destination, String> {
    let extension = Path::new(text).extension().unwrap_or_default().to_ascii_lowercase();
    let format = match extension.to_str() {
        Some("png") => Some(Format::Png),
        Some("gif") => Some(Format::Gif),
        Some("html" | "htm") => Some(Format::Html),
        Some("svg") => None,
        _ => {
            return Err(
                "the name must end in .png, .gif or .html, or .svg for a judge's picture".into()
            );
        }
    };
    Ok((text.into(), format))
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { output, buy, wasted, dark, size, .. } = &arguments;
    let kinds = &Kinds::load(arguments.config.as_deref())?;
    let (task, answer) = read(&arguments, kinds)?;
    let inputs = [&task.path].into_iter().chain(&arguments.answer).chain(buy);
    let request = Request {
        output: output.as_ref(),
        title: title(&arguments, &task.path),
        options: DisplayOptions { dark: *dark, wasted: *wasted },
        size: size.map(usize::from),
        inputs: inputs.map(PathBuf::as_path).collect(),
    };
    let (text, exit) = draw(&task, answer, &request, kinds)?;
    output::print(text).map(|()| exit)
}

/// Draws an answer as `show` does by default, and returns what that prints.
pub(super) fn draw_with_defaults(
    task: &OpenTask,
    answer: Vec<u8>,
    output: Option<&Destination>,
    kinds: &Kinds,
) -> Result<String, Error> {
    let title = task.path.file_name().unwrap_or_default().to_string_lossy().into();
    let options = DisplayOptions { dark: false, wasted: false };
    let request = Request { output, title, options, size: None, inputs: vec![&task.path] };
    Ok(draw(task, Some(answer), &request, kinds)?.0)
}

/// Returns the text to print: the picture itself, or the verdict if the picture went to a file.
fn draw(
    task: &OpenTask,
    answer: Option<Vec<u8>>,
    request: &Request,
    kinds: &Kinds,
) -> Result<(String, Exit), Error> {
    let (Request { output, title, options, size, inputs }, path) = (request, &task.path);
    let Some(puzzle) = task.puzzle() else {
        return draw_with_judge(task, answer, output.map(|(file, _)| &**file), (kinds, inputs));
    };
    let claim = |(file, format): &Destination| {
        let cause = "for a built-in kind, the name must end in .png, .gif or .html";
        let format = format.ok_or_else(|| Error::in_file(file, cause).before_start())?;
        OutputFile::claim(file, kinds, inputs).map(|output| (output, format))
    };
    let output = output.map(claim).transpose()?;
    let answer = answer.map(|bytes| decode(&bytes));
    let subject = Subject {
        scene: &puzzle.scene(answer.as_deref()),
        name: title,
        verdict: answer.map(|answer| puzzle.judge(&answer)),
    };
    if options.wasted && !subject.scene.records_waste {
        output::warn("only a wrappers answer has a view of wasted steps");
    }
    let options =
        DisplayOptions { wasted: options.wasted && subject.scene.records_waste, ..*options };
    let too_large = |cause| Error::in_file(path, cause).before_start();
    let text = if let Some((file, format)) = output {
        let bytes = match format {
            Format::Png => Ok(draw::png(&subject, options, size.unwrap_or(PNG_SIZE))),
            Format::Gif => draw::gif(&subject, options, size.unwrap_or(GIF_SIZE)),
            Format::Html => draw::replay_page(&subject, options, None).map(String::into_bytes),
        };
        file.write(&bytes.map_err(too_large)?)?;
        subject.verdict_lines().map(|line| printable(&line) + "\n").collect()
    } else {
        in_terminal(&subject, options).map_err(too_large)?
    };
    Ok((text, Exit::failed_if(matches!(subject.verdict, Some(Err(_))))))
}

/// Names the answer, or the run that gave it, and the task.
fn title(arguments: &Arguments, task: &Path) -> String {
    let name = |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let run = arguments.run.as_ref().map(|run| format!("Run {run}"));
    let answer = arguments.answer.as_deref().map(name).or(run);
    answer.map_or_else(|| name(task), |answer| format!("{answer} on {}", name(task)))
}

/// Reads the task and the answer to draw. A user-defined judge cannot draw without an answer, so
/// for its tasks the default is the kept answer.
fn read(arguments: &Arguments, kinds: &Kinds) -> Result<(OpenTask, Option<Vec<u8>>), Error> {
    let Arguments { task: named, answer, buy, run, which, config, .. } = arguments;
    let open = |path| OpenTask::named(kinds, path, answer.as_deref(), buy.as_deref());
    let given = || answer.as_deref().map(read_file).transpose();
    let has_folder = arguments.directory.is_some() || kinds.places.tasks() != Path::new(".");
    let is_a_name = !named.exists() && has_folder;
    if !is_a_name && run.is_none() {
        let task = open(named)?;
        if answer.is_some() || task.puzzle().is_some() {
            return Ok((task, given()?));
        }
    }
    let folder = Folder::find(&Selection {
        path: arguments.directory.clone().or((!is_a_name).then(|| named.clone())),
        solutions: arguments.solutions.clone(),
        config: config.clone(),
        skips_references: true,
        ..Selection::default()
    })?;
    let file = folder.task_named(&text_of(named))?;
    let task = if answer.is_some() || buy.is_some() { open(&file.path)? } else { file.open()? };
    let Some(run) = run else {
        let is_kept_wanted = answer.is_none() && task.puzzle().is_none();
        let answer = if is_kept_wanted { file.slot.read()? } else { given()? };
        return Ok((task, answer));
    };
    let recorded = trial_of(&folder, run, file, *which)?;
    let TrialRecord { digest, purchases, .. } = recorded.trial();
    if *digest != OpenTask::digest_of(&task.bytes, purchases).to_string() {
        output::warn(Error::in_file(&task.path, "the task has changed since that run"));
    }
    let task = if buy.is_none() { task.with_variant(purchases)? } else { task };
    Ok((task, Some(recorded.answer()?)))
}

/// Has a user-defined judge draw the picture. A terminal cannot show it, so it goes to a file.
fn draw_with_judge(
    task: &OpenTask,
    answer: Option<Vec<u8>>,
    file: Option<&Path>,
    (kinds, inputs): (&Kinds, &[&Path]),
) -> Result<(String, Exit), Error> {
    let refusal = |path, cause: &str| Error::in_file(path, cause).before_start();
    let Some(picture) = &task.kind.settings().picture else {
        let cause = "only the built-in kinds have pictures, and those with the key `picture`";
        return Err(refusal(&task.path, cause));
    };
    let file = file.unwrap_or(Path::new(picture.file.file_name().unwrap_or_default()));
    if Media::of(file) != Some(picture.media) {
        let (drawn, end) = (picture.file.display(), picture.media.extension());
        return Err(refusal(
            file,
            &format!("the judge draws {drawn}, so the name must end in .{end}"),
        ));
    }
    let no_answer = "the judge draws a task only with an answer, and none is kept; name one";
    let answer = answer.ok_or_else(|| refusal(&task.path, no_answer))?;
    let output = OutputFile::claim(file, kinds, inputs)?;
    let Picture { bytes, verdict, .. } = task.picture(&answer)?;
    output.write(&bytes)?;
    let verdict = Judgement::new(verdict);
    let text = printable(&format!("{}: {verdict}", file.display())) + "\n";
    Ok((text, Exit::failed_if(!verdict.is_valid())))
}

fn in_terminal(subject: &Subject, options: DisplayOptions) -> Result<String, String> {
    let variable = |name| env::var(name).unwrap_or_default();
    let is_terminal = io::stdout().is_terminal();
    let colours = match &*variable("COLORTERM") {
        _ if !is_terminal || !variable("NO_COLOR").is_empty() => Colours::None,
        _ if variable("TERM") == "dumb" => Colours::None,
        "truecolor" | "24bit" => Colours::Full,
        _ => Colours::Indexed,
    };
    let window = comfy_table::Table::new().width().filter(|&columns| columns > 0);
    draw::terminal(subject, options, colours, window.map_or(PLAIN_COLUMNS, usize::from))
        .map_err(|cause| format!("{cause}; use --output with a .png, .gif or .html file"))
}
