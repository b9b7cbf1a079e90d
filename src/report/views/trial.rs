//! What one run did on one task: its log, its answer, and its score against time.

use serde::Serialize;

use super::figures::text;
use crate::base::{Digest, Error, decode};
use crate::program::Parameters;
use crate::report::assets::{Addresses, AnswerLinks, Asset, AssetType};
use crate::report::contest::Contest;
use crate::results::{Scoreboard, SideResult, order_of};
use crate::store::{Output, Run, Verdict};
use crate::tasks::Features;

/// How much a page shows of the end of a log, and of the start of an answer.
const MOST_LOG_BYTES: usize = 16 << 10;
const MOST_ANSWER_BYTES: usize = 2 << 10;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TrialView {
    /// For each seed, its improvements as pairs of seconds and score.
    curves: Vec<Vec<(f64, f64)>>,
    /// The trials of which something is stored, and the place of the one that is shown.
    choices: Vec<Choice>,
    which: usize,
    seed: String,
    solver: Option<String>,
    host: Option<String>,
    memory: Option<f64>,
    data: Features,
    /// The parameters in which the trial differs from its run.
    params: Parameters,
    failure: Option<String>,
    repeat: Option<String>,
    /// None if it is not stored.
    log: Option<Excerpt>,
    answer: Option<Excerpt>,
    is_the_kept_answer: bool,
    links: AnswerLinks,
}

#[derive(Serialize)]
struct Choice {
    /// From 1, under `--repeat`.
    round: Option<u64>,
    score: Option<String>,
    verdict: Option<Verdict>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Excerpt {
    text: String,
    is_cut: bool,
    /// The address of the whole text, and the command that prints it.
    address: Option<String>,
    command: String,
}

/// `which` is a place among the stored trials. The default is the worst seed, or the best trial.
pub(super) fn of(
    contest: &Contest,
    (place, step, which): (usize, usize, Option<usize>),
    addresses: &dyn Addresses,
) -> Result<TrialView, Error> {
    let (file, kept) = (&contest.folder.tasks[place], &contest.tasks[place].kept);
    let untried =
        || Error::failed(format_args!("{} has not tried {}", contest.steps[step].label, file.name));
    let ((run, visit), scoreboard) =
        (contest.visit(step, place).ok_or_else(untried)?, Scoreboard::new(&contest.folder));
    let record = scoreboard.read_task(run, file)?.ok_or_else(untried)?;
    // What another version of the judge or of the task scored is on another scale.
    let has_scores = visit.digest == kept.digest
        && scoreboard.is_present_judge(&record.kind, record.judge.as_deref());
    let outputs = run.outputs(&record.task)?;
    let which = which.filter(|&at| at < outputs.len()).unwrap_or_else(|| worst_seed(&outputs));
    let trial = outputs.get(which).map_or(&record, |output| &output.trial);
    let choice = |Output { trial, .. }: &Output| Choice {
        round: trial.round.map(|round| round + 1),
        score: text(&trial.own).filter(|_| has_scores),
        verdict: trial.verdict,
    };
    let mut view = TrialView {
        curves: if has_scores {
            SideResult::of_run(&run.start, &record).curves()
        } else {
            Vec::new()
        },
        choices: outputs.iter().map(choice).collect(),
        which,
        seed: trial.seed.to_string(),
        solver: trial.solver.clone(),
        host: trial.host.clone(),
        memory: trial.memory_mb,
        data: trial.data.clone(),
        params: trial.params.clone(),
        failure: trial.failure.clone(),
        repeat: trial.repeat.clone(),
        ..TrialView::default()
    };
    let Some(output) = outputs.get(which) else { return Ok(view) };
    let (command, id) = (log_command(contest, run, &file.name, (which, output)), &*run.start.id);
    let excerpt = |content: Digest, is_log: bool| {
        let whole = decode(&run.content(content).ok()??);
        let part = match is_log {
            true => &whole[whole.ceil_char_boundary(whole.len().saturating_sub(MOST_LOG_BYTES))..],
            false => &whole[..whole.floor_char_boundary(MOST_ANSWER_BYTES)],
        };
        Some(Excerpt {
            text: part.into(),
            is_cut: part.len() < whole.len(),
            address: addresses.of(Asset::new(
                AssetType::Text,
                (contest, place),
                Some((id, content)),
            )),
            command: if is_log { command.clone() } else { format!("{command} --answer") },
        })
    };
    view.log = excerpt(output.log, true);
    view.answer = output.answer.and_then(|answer| excerpt(answer, false));
    if let Some(answer) =
        output.answer.filter(|_| view.answer.is_some() && visit.digest == kept.digest)
    {
        view.is_the_kept_answer = Some(answer) == kept.answer && file.chosen.is_none();
        let written = Some((id, answer)).filter(|_| !view.is_the_kept_answer);
        view.links = AnswerLinks::of((contest, place), written, addresses);
    }
    Ok(view)
}

/// The index of the worst seed's output. Without `--repeat` it is 0, which is the trial that
/// counts.
fn worst_seed(outputs: &[Output]) -> usize {
    let score = |at: &usize| outputs[*at].trial.samples().pop().and_then(|sample| sample.score);
    let seeds = (0..outputs.len()).filter(|&at| outputs[at].trial.round.is_some());
    seeds.min_by(|one, other| order_of(score(one).as_ref(), score(other).as_ref())).unwrap_or(0)
}

fn log_command(
    contest: &Contest,
    run: &Run,
    task: &str,
    (which, output): (usize, &Output),
) -> String {
    let name = format!("{}{task}", if task.starts_with('-') { "./" } else { "" });
    let words = ["runner", "log", &run.start.id, &name].map(String::from);
    let choice = match output.trial.round {
        Some(round) => vec!["--repeat".into(), (round + 1).to_string()],
        None if which > 0 => vec!["--failed".into()],
        None => Vec::new(),
    };
    shell_words::join(words.iter().chain(&choice).chain(&contest.request.flags))
}
