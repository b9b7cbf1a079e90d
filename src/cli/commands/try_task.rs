//! `runner try`: one trial on one task, with the solver's standard error as it comes.

use std::env;
use std::path::{Path, PathBuf};

use super::show;
use crate::base::{Error, printable};
use crate::batch::{Options, Prepared, Summary};
use crate::cli::exit::Exit;
use crate::cli::flags::effort::EffortFlags;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::cli::render::own_result;
use crate::cli::render::summary::{change, json_row};
use crate::cli::signals::Interrupt;
use crate::results::{Baselines, Scoreboard, Status};
use crate::store::RunRole;
use crate::tasks::names::text_of;
use crate::tasks::{Folder, Kinds, Scope, Selection, TaskFile};

#[derive(clap::Args)]
#[command(mut_args = |flag: clap::Arg| {
    let is_a_filter = ["range", "only", "conditions"].contains(&flag.get_id().as_str());
    if is_a_filter { flag.hide(true) } else { flag }
})]
pub(crate) struct Arguments {
    /// The task's file, or its name or number in the task folder
    task: PathBuf,
    /// Where the picture goes [default: the name in the key `picture`, or the terminal]
    #[arg(long, value_name = "FILE", value_parser = show::destination)]
    output: Option<show::Destination>,
    /// Do not start from the kept answer
    #[arg(long)]
    fresh: bool,
    /// Run this program in place of the kind's solver
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["strategy", "work"])]
    solver: Option<String>,
    #[command(flatten)]
    effort: EffortFlags,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { task, output: picture, fresh, solver, effort, place } = arguments;
    let kinds = Kinds::load(place.config.as_deref())?;
    let (selection, folder) = find(&task, &place, &kinds)?;
    let (file, baselines) = (folder.tasks[0].clone(), Scoreboard::new(&folder).known_scores());
    let interrupt = Interrupt::listen()?;
    let options = Options {
        build: interrupt.build_control(false),
        effort: effort.single(&kinds, solver.as_deref())?,
        arguments: env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect(),
        role: RunRole::Try,
        selection,
        fresh,
        solver,
        ..Options::default()
    };
    let ran = Prepared::on(folder, options).and_then(|prepared| {
        let monitor = prepared.monitor.clone();
        let summaries = prepared.run(&interrupt.cancel);
        monitor.take_update().warnings.iter().for_each(output::warn);
        Ok(summaries?.remove(0))
    });
    let summary = match ran {
        Ok(summary) => summary,
        Err(error) => return interrupt.exit_or(error),
    };
    print(&summary, &baselines, place.json)?;
    summary.failures().iter().for_each(output::error);
    if interrupt.exit().is_none() {
        draw(&file, &summary, (picture.as_ref(), &kinds), place.json).unwrap_or_else(output::warn);
    }
    Ok(interrupt.exit().unwrap_or(Exit::failed_if(!summary.is_success())))
}

/// A folder with just that task. One in the usual folder is recorded with that folder's runs.
fn find(task: &Path, place: &Place, kinds: &Kinds) -> Result<(Selection, Folder), Error> {
    let mut selection = Selection { scope: Scope::All, ..place.selection() };
    let usual = selection.path.clone().unwrap_or_else(|| kinds.places.tasks()).canonicalize();
    let real = task.canonicalize().ok().filter(|task| task.is_file());
    let is_usual = kinds.places.directory.is_some() || selection.path.is_some();
    let inside = real
        .as_ref()
        .zip(usual.ok())
        .and_then(|(task, usual)| Some(text_of(task.strip_prefix(usual).ok()?)));
    if real.is_some() && !(is_usual && inside.is_some()) {
        selection.path = Some(task.into());
        return Folder::find(&selection).map(|folder| (selection, folder));
    }
    let mut folder = Folder::find(&selection)?;
    folder.tasks = vec![folder.task_named(&inside.unwrap_or_else(|| text_of(task)))?.clone()];
    folder.unreadable.clear();
    Ok((selection, folder))
}

fn print(summary: &Summary, baselines: &Baselines, as_json: bool) -> Result<(), Error> {
    let result = &summary.results[0];
    if as_json {
        return output::json(&json_row(result, baselines));
    }
    let own = own_result::of_a_task(&result.total, baselines).or(result
        .total
        .own
        .as_ref()
        .map(|it| it.to_string()));
    let remark = match (result.status(), result.gained()) {
        (Status::New, _) => ", its first answer",
        (_, Some(_)) => ", a new best",
        _ => "",
    };
    let (task, own) = (&result.total.task, own.unwrap_or("nothing new".into()));
    output::line(printable(&format!("{task}: {own}")))?;
    output::line(printable(&format!("Best: {}{remark}", change(result))))
}

/// Draws this trial's own answer, valid or not, or else the kept one.
fn draw(
    file: &TaskFile,
    summary: &Summary,
    (destination, kinds): (Option<&show::Destination>, &Kinds),
    as_json: bool,
) -> Result<(), Error> {
    let task = file.open()?;
    let is_built_in = task.puzzle().is_some();
    if destination.is_none()
        && (if is_built_in { as_json } else { task.kind.settings().picture.is_none() })
    {
        return Ok(());
    }
    let history = file.store.history();
    let run = history.runs.iter().find(|run| run.start.id == summary.id);
    let written =
        run.and_then(|run| run.content(run.outputs(&file.name).ok()?.first()?.answer?).ok()?);
    let Some(answer) = written.or(file.slot.read()?.filter(|_| is_built_in)) else { return Ok(()) };
    let text = show::draw_with_defaults(&task, answer, destination, kinds)?;
    if as_json { Ok(()) } else { output::print(text) }
}
