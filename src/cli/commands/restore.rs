//! `runner restore`: lists a task's earlier answers, and puts one back.

use serde_json::json;

use crate::base::{Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::{Place, any_name};
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::words::local_time;
use crate::exchange::names::find_task;
use crate::solve::{Cancel, Score};
use crate::store::{Former, Kept, Writer};
use crate::tasks::{OpenTask, TaskFile};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The task; its folders and extension may be left out
    #[arg(value_parser = any_name())]
    task: String,
    /// Put back the latest earlier answer with this score, even if the kept one scores better
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    score: Option<String>,
    #[command(flatten)]
    place: Place,
}

pub(crate) fn run(Arguments { task, score, place }: Arguments) -> Result<Exit, Error> {
    let folder = place.find()?;
    let file = find_task(&folder, &task)?;
    let task = file.open()?;
    let kept = file.slot.load(&task).inspect_err(|error| output::warn(error));
    let kept = kept.ok().and_then(Kept::valid).map(|kept| kept.score);
    let former = file.slot.former(&task)?;
    match score {
        Some(score) => put_back(file, &task, &former, (&score, kept), place.json)?,
        None => list(file, &former, kept, place.json)?,
    }
    Ok(Exit::Done)
}

fn list(
    file: &TaskFile,
    former: &[Former],
    kept: Option<Score>,
    as_json: bool,
) -> Result<(), Error> {
    if as_json {
        for Former { entry, replaced, path } in former {
            output::json(&json!({
                "type": "earlier", "task": file.name, "score": entry.score,
                "replaced": replaced, "path": path.to_string_lossy(),
            }))?;
        }
        return output::json(&json!({"type": "kept", "task": file.name, "score": kept}));
    }
    let kept =
        kept.map_or("no valid answer is kept".into(), |it| format!("the kept answer scores {it}"));
    let name = printable(&file.name);
    if former.is_empty() {
        return output::line(format_args!("{name}: {kept}, and there is no valid earlier one"));
    }
    let row = |it: &Former| {
        vec![it.entry.score.to_string(), local_time(it.replaced), it.path.display().to_string()]
    };
    output::line(output::table(&[">score", "replaced", "file"], former.iter().map(row)))?;
    output::line(format_args!("\n{name}: {kept}; --score S puts one of these back"))
}

fn put_back(
    file: &TaskFile,
    task: &OpenTask,
    former: &[Former],
    (wanted, kept): (&str, Option<Score>),
    as_json: bool,
) -> Result<(), Error> {
    let is_spelled_so = |it: &&Former| it.entry.score.to_string() == wanted;
    let is_worth_so =
        |it: &&Former| wanted.parse().is_ok_and(|n| it.entry.score.value() == Some(n));
    let Some(Former { entry, .. }) =
        former.iter().find(is_spelled_so).or_else(|| former.iter().find(is_worth_so))
    else {
        let scores: Vec<_> = former.iter().map(|it| it.entry.score.to_string()).collect();
        let scores = if scores.is_empty() { "none".into() } else { scores.join(", ") };
        let cause = format!("no valid earlier answer scores {wanted}; there are: {scores}");
        return Err(Error::in_file(&file.path, cause).before_start());
    };
    Writer::new(Cancel::default(), output::warn).restore(&file.slot, task, entry)?;
    if as_json {
        let (task, after) = (&file.name, &entry.score);
        output::json(&json!({"type": "restored", "task": task, "before": kept, "after": after}))
    } else {
        let (name, before) = (printable(&file.name), or_dash(kept));
        output::line(format_args!("{name}: {before} -> {}, restored", entry.score))
    }
}
