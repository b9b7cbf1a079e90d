//! `runner export`: writes a run's trials as JSON lines, with its answers and logs; or the kept answers.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::export_best;
use crate::base::{Digest, Error, folder_of, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::cli::render::words::counted;
use crate::exchange::submission::Status;
use crate::results::runs_named;
use crate::store::{Output, Run, RunEnd, RunStart, TrialRecord, Tuned};
use crate::tasks::{Kinds, OutputFile, answer_name};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A run's name or id, or `last`; or `best` for the kept answers, under the contest's names
    run: String,
    /// The folder for trials.jsonl, runs.json, answers/ and logs/
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
struct ExportedRun<'a> {
    #[serde(flatten)]
    start: &'a RunStart,
    end: &'a Option<RunEnd>,
    tuned: Option<Tuned>,
}

#[derive(Serialize)]
struct ExportedTrial<'a> {
    run: &'a str,
    #[serde(flatten)]
    record: TrialRecord,
    /// Inside the exported folder; None where they are no longer kept.
    answer_file: Option<String>,
    log_file: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "export")]
struct ExportLine<'a> {
    output: &'a str,
    trials: usize,
    answers: usize,
}

struct Exporter<'a> {
    folder: &'a Path,
    kinds: &'a Kinds,
    /// The files written so far, without their folder and extension.
    names: BTreeSet<String>,
}

pub(crate) fn run(Arguments { run: name, output: into, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find_answers()?;
    if name == "best" {
        let items = export_best::write(&folder, &into)?;
        let answers = items.iter().filter(|item| item.status == Status::Packed).count();
        print(&into, None, answers, place.json)?;
        return Ok(Exit::failed_if(answers < items.len() || !folder.unreadable.is_empty()));
    }
    let history = folder.history();
    let mut exporter = Exporter { folder: &into, kinds: &folder.kinds, names: BTreeSet::new() };
    let (mut runs, mut trials, mut tuning_trials) = (Vec::new(), Vec::new(), Vec::new());
    for run in runs_named(&history, &name)? {
        let tuning = run.tuning()?;
        runs.push(ExportedRun { start: &run.start, end: &run.end, tuned: tuning.tuned });
        trials.extend(exporter.trials_of(run)?);
        tuning_trials.extend(tuning.trials);
    }
    exporter.write("runs.json", &serde_json::to_vec_pretty(&runs).map_err(Error::failed)?)?;
    exporter.write("trials.jsonl", &json_lines(&trials)?)?;
    if !tuning_trials.is_empty() {
        exporter.write("tuning.jsonl", &json_lines(&tuning_trials)?)?;
    }
    let answers = trials.iter().filter(|trial| trial.answer_file.is_some()).count();
    print(&into, Some(trials.len() + tuning_trials.len()), answers, place.json).map(|()| Exit::Done)
}

fn print(folder: &Path, trials: Option<usize>, answers: usize, as_json: bool) -> Result<(), Error> {
    let path = folder.to_string_lossy();
    if as_json {
        return output::json(&ExportLine { output: &path, trials: trials.unwrap_or(0), answers });
    }
    let trials = trials.map(|count| counted(count, "trial") + ", ").unwrap_or_default();
    output::line(format_args!("{}: {trials}{}", printable(&path), counted(answers, "answer")))
}

impl Exporter<'_> {
    fn trials_of<'r>(&mut self, run: &'r Run) -> Result<Vec<ExportedTrial<'r>>, Error> {
        let exported = |record| ExportedTrial {
            run: &run.start.id,
            record,
            answer_file: None,
            log_file: None,
        };
        let mut trials: Vec<_> = run.trials()?.into_iter().map(exported).collect();
        trials.sort_by(|one, other| one.record.task.cmp(&other.record.task));
        for of_a_task in trials.chunk_by_mut(|one, other| one.record.task == other.record.task) {
            for Output { trial, log, answer } in run.outputs(&of_a_task[0].record.task)? {
                let name = self.unused_name(&trial.task);
                let path = Path::new(&name);
                let answer_file =
                    path.with_file_name(answer_name(path.file_name().unwrap_or_default()));
                let answer_file = answer
                    .map(|it| self.copy(run, it, format!("answers/{}", answer_file.display())));
                let files = (
                    answer_file.transpose()?.flatten(),
                    self.copy(run, log, format!("logs/{name}.log"))?,
                );
                // A night adds up the trials that change nothing, so a record may stand for several.
                let place =
                    of_a_task.iter().rposition(|it| it.record.seed == trial.seed).or_else(|| {
                        of_a_task.iter().position(|it| {
                            it.log_file.is_none() && it.record.answer == trial.answer
                        })
                    });
                if let Some(place) = place {
                    (of_a_task[place].answer_file, of_a_task[place].log_file) = files;
                }
            }
        }
        Ok(trials)
    }

    /// The task's path for its first output, and the same in the folders `2/`, `3/`... for others.
    fn unused_name(&mut self, task: &str) -> String {
        let parts = Path::new(task).components().filter(|it| matches!(it, Component::Normal(_)));
        let plain = parts.collect::<PathBuf>().to_string_lossy().into_owned();
        let mut names =
            [plain.clone()].into_iter().chain((2..).map(|count| format!("{count}/{plain}")));
        names.find(|name| self.names.insert(name.clone())).expect("the names are endless")
    }

    /// Returns `name`, unless the content is no longer stored.
    fn copy(&self, run: &Run, content: Digest, name: String) -> Result<Option<String>, Error> {
        run.content(content)?.map(|bytes| self.write(&name, &bytes).map(|()| name)).transpose()
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.folder.join(name);
        fs::create_dir_all(folder_of(&path))
            .map_err(|it| Error::in_file(&path, it).before_start())?;
        OutputFile::claim(&path, self.kinds, &[])?.write(bytes)
    }
}

fn json_lines(values: &[impl Serialize]) -> Result<Vec<u8>, Error> {
    let lines = values.iter().map(|value| serde_json::to_string(value).map(|line| line + "\n"));
    lines.collect::<Result<String, _>>().map(String::into_bytes).map_err(Error::failed)
}
