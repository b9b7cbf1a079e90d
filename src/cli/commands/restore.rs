//! `runner restore`: lists a task's archived answers, and puts one back.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::base::{Digest, Error, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::filter::any_name;
use crate::cli::flags::place::Place;
use crate::cli::render::output::{self, or_dash};
use crate::cli::render::words::local_time;
use crate::solve::{Cancel, Measure, Score};
use crate::store::{Archived, Kept};
use crate::tasks::{OutputFile, TaskFile};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("choice").args(["score", "answer"]))]
pub(crate) struct Arguments {
    /// The task; its folders and extension may be left out
    #[arg(value_parser = any_name())]
    task: String,
    /// Put back the latest archived answer with this score, even if the kept one scores better
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    score: Option<String>,
    /// The same for the answer with this id, as the list gives it
    #[arg(long, value_name = "ID")]
    answer: Option<String>,
    /// Write the chosen answer to FILE, and leave the kept one as it is
    #[arg(long, value_name = "FILE", requires = "choice")]
    output: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum RestoreLine<'a> {
    /// `path` is always null: an archived answer is no file.
    Earlier {
        task: &'a str,
        score: Option<&'a Score>,
        replaced: Timestamp,
        answer: Digest,
        path: (),
    },
    Kept {
        task: &'a str,
        score: Option<Score>,
    },
    Restored {
        task: &'a str,
        before: Option<Score>,
        after: Option<&'a Score>,
    },
}

pub(crate) fn run(
    Arguments { task, score, answer, output: into, place }: Arguments,
) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find_all()?;
    folder.store.unreadable().for_each(output::warn);
    let file = folder.task_named(&task)?;
    let task = file.open()?;
    let kept = file.load(&task).inspect_err(|error| output::warn(error));
    let kept = kept.ok().and_then(Kept::valid);
    let mut archived = file.store.archived(&file.slot, &task)?;
    let chosen = match (&score, &answer) {
        (None, None) => {
            archived.retain(|answer| !answer.is_invalid);
            return list(file, &archived, kept.map(|it| it.score), place.json).map(|()| Exit::Done);
        }
        // Choosing the kept answer withdraws any better one that the next run would put back.
        (Some(wanted), _) => with_score(&archived, wanted).map(|it| it.digest).or_else(|cause| {
            kept.as_ref()
                .filter(|it| is_score(&it.score, wanted))
                .map(|it| it.digest())
                .ok_or(cause)
        }),
        (_, Some(id)) => with_id(&archived, id).map(|it| it.digest),
    };
    let chosen = chosen.map_err(|cause| Error::in_file(&file.path, cause).before_start())?;
    if let Some(path) = into {
        let bytes =
            file.store.content(&file.slot, chosen).or(kept.map(|it| it.bytes)).unwrap_or_default();
        return OutputFile::claim(&path, &folder.kinds, &[&file.path])?
            .write(&bytes)
            .map(|()| Exit::Done);
    }
    folder.store.allow_writing(Cancel::default(), output::warn);
    let (before, restored) =
        (kept.map(|it| it.score), file.store.restore(&file.slot, &task, chosen)?);
    if place.json {
        let (task, after) = (&file.name, restored.after());
        output::json(&RestoreLine::Restored { task, before, after })?;
    } else {
        let (name, before, after) =
            (printable(&file.name), or_dash(before), or_dash(restored.after()));
        output::line(format_args!("{name}: {before} -> {after}, restored"))?;
    }
    Ok(Exit::Done)
}

fn list(
    file: &TaskFile,
    archived: &[Archived],
    kept: Option<Score>,
    as_json: bool,
) -> Result<(), Error> {
    if as_json {
        for Archived { digest, score, changed, .. } in archived {
            output::json(&RestoreLine::Earlier {
                task: &file.name,
                score: score.as_ref(),
                replaced: *changed,
                answer: *digest,
                path: (),
            })?;
        }
        return output::json(&RestoreLine::Kept { task: &file.name, score: kept });
    }
    let kept = kept.map_or("no answer with a score is kept".into(), |it| {
        format!("the kept answer scores {it}")
    });
    let name = printable(&file.name);
    if archived.is_empty() {
        return output::line(format_args!("{name}: {kept}, and there is no valid earlier one"));
    }
    let row = |it: &Archived| {
        vec![
            or_dash(it.score.as_ref()),
            local_time(it.changed),
            format!("{:.12}", it.digest.to_string()),
        ]
    };
    output::line(output::table(&[">score", "archived", "id"], archived.iter().map(row)))?;
    output::line(format_args!("\n{name}: {kept}; --score S or --answer ID puts one of these back"))
}

fn is_score(score: &Score, wanted: &str) -> bool {
    score.to_string() == wanted
        || Measure::parse_printed(wanted, score.goal())
            .is_some_and(|it| score.value() == Some(it.value()))
}

fn with_score<'a>(archived: &'a [Archived], wanted: &str) -> Result<&'a Archived, String> {
    let scored = || archived.iter().filter_map(|it| Some((it, it.score.as_ref()?)));
    let exact = scored().find(|(_, score)| score.to_string() == wanted);
    exact
        .or_else(|| scored().find(|(_, score)| is_score(score, wanted)))
        .map(|(it, _)| it)
        .ok_or_else(|| {
            let scores: Vec<_> = scored().map(|(_, score)| score.to_string()).collect();
            let scores = if scores.is_empty() { "none".into() } else { scores.join(", ") };
            format!("no valid earlier answer scores {wanted}; there are: {scores}")
        })
}

fn with_id<'a>(archived: &'a [Archived], id: &str) -> Result<&'a Archived, String> {
    let fitting: Vec<_> =
        archived.iter().filter(|it| it.digest.to_string().starts_with(id)).collect();
    match fitting[..] {
        [answer] => Ok(answer),
        [] => Err(format!("no archived answer has the id {id}; `runner restore TASK` lists them")),
        _ => {
            Err(format!("several archived answers have ids that start with {id}; give more of it"))
        }
    }
}
