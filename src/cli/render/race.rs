//! Prints a race: its interval as it narrows, and then the verdict.

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;

use super::output::{self, Style};
use super::progress::StartLine;
use super::summary::failures;
use super::words::{counted, span};
use crate::base::{Error, printable};
use crate::batch::{Baseline, Monitor, PreparedRace, RaceSummary, Summary, race_record, set_flags};
use crate::cli::exit::Exit;
use crate::program::Parameters;
use crate::results::{Dropped, Estimate, Standing, Status};
use crate::store::{RaceRecord, RaceVerdict, RunStart};

const TICK: Duration = Duration::from_millis(50);
/// A new line is printed when the pairs have grown by this factor.
const LINE_GROWTH: f64 = 1.3;
/// The cells on each side of 0 in the picture of an interval.
const HALF_WIDTH: usize = 20;

#[derive(Serialize)]
struct RaceLine<'a> {
    /// `racing` while it goes on, `race` with the verdict, or `stopped`.
    r#type: &'static str,
    #[serde(flatten)]
    race: RaceRecord,
    trials: usize,
    failed: usize,
    failure_rate_below: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<&'a Parameters>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "dropped")]
struct DroppedLine<'a> {
    run: &'a str,
    params: &'a Parameters,
    pairs: usize,
    #[serde(flatten)]
    estimate: Estimate,
    by_failure: bool,
}

pub(crate) struct RaceView {
    style: Style,
    margin: f64,
    sides: Vec<RunStart>,
    baseline: Option<Baseline>,
    starts: Vec<StartLine>,
    unreadable: Vec<Error>,
    monitor: Monitor,
    standing: Arc<Mutex<Standing>>,
    /// The leader's number of trials when the last line was printed, and how many settings had been
    /// dropped by then.
    told: (usize, usize),
    /// The gain at the edge of the picture. The first interval sets it.
    scale: Option<f64>,
    bar: ProgressBar,
}

impl RaceView {
    /// Prints nothing yet.
    pub(crate) fn new(race: &PreparedRace, margin: f64, style: Style) -> Self {
        let prepared = &race.prepared;
        let bar = if style.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self {
            style,
            margin,
            sides: race.sides(),
            baseline: race.baseline.clone(),
            starts: prepared.runs.iter().map(|run| StartLine::of(run, prepared)).collect(),
            unreadable: prepared.folder.unreadable.clone(),
            monitor: prepared.monitor.clone(),
            standing: race.standing(),
            told: (0, 0),
            scale: None,
            bar: bar
                .with_style(ProgressStyle::with_template("{wide_msg}").expect("a valid template")),
        }
    }

    pub(crate) fn follow(mut self, end: &Receiver<Result<RaceSummary, Error>>) -> Exit {
        self.begin();
        let result = loop {
            let result = end.recv_timeout(TICK);
            let standing = self.standing.lock().clone();
            self.bar.clone().suspend(|| self.show(&standing));
            self.bar.set_message(self.progress(&standing));
            match result {
                Ok(result) => break result,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Exit::Failed,
            }
        };
        self.bar.finish_and_clear();
        result.and_then(|ended| self.finish(ended)).unwrap_or_else(|error| output::fail(&error))
    }

    fn begin(&self) {
        self.unreadable.iter().for_each(output::error);
        if self.style.json {
            // If standard output keeps failing, that is reported with the verdict.
            let _ = output::json_lines(&self.starts);
        }
        self.baseline.iter().flat_map(|it| &it.warnings).for_each(output::warn);
        let start = &self.sides[0];
        let plan = match &self.baseline {
            Some(Baseline { start, tasks, recorded, .. }) => {
                let source = match tasks - recorded {
                    0 => "its recorded results".into(),
                    _ if *recorded == 0 => "its solver run again".into(),
                    rest => format!(
                        "{} and its solver on {rest}",
                        counted(*recorded, "recorded result")
                    ),
                };
                format!(
                    "against {} on up to {}, with {source}",
                    start.label(),
                    counted(*tasks, "task")
                )
            }
            None => {
                format!("{} settings on up to {}", self.sides.len(), counted(start.tasks, "task"))
            }
        };
        self.note(&format!("Racing {plan}; {}, seed {}", counted(start.cores, "core"), start.seed));
    }

    fn note(&self, text: &str) {
        if !self.style.quiet {
            output::note(printable(text));
        }
    }

    fn show(&mut self, standing: &Standing) {
        let update = self.monitor.take_update();
        update.warnings.iter().filter(|_| !self.style.quiet).for_each(output::warn);
        for dropped in &standing.dropped[self.told.1..] {
            let (Dropped { pairs, estimate, by_failure, .. }, run) =
                (*dropped, &self.sides[dropped.side]);
            let why = if by_failure { "it failed".into() } else { change(estimate) };
            self.note(&format!("{} is out after {}: {why}", run.label(), counted(pairs, "task")));
            if self.style.json {
                let line =
                    DroppedLine { run: &run.id, params: &run.params, pairs, estimate, by_failure };
                let _ = output::json(&line);
            }
        }
        self.told.1 = standing.dropped.len();
        let Some(interval) = standing.estimate.interval else { return };
        if standing.trials as f64 >= self.told.0 as f64 * LINE_GROWTH && standing.verdict.is_none()
        {
            let reach = interval
                .map(|end| end.abs().min(1.0))
                .into_iter()
                .fold(2.0 * self.margin, f64::max);
            (self.told.0, _) = (standing.trials, self.scale.get_or_insert(reach));
            self.note(&self.progress(standing));
            if self.style.json {
                let _ = output::json(&self.line("racing", standing));
            }
        }
    }

    fn progress(&self, standing: &Standing) -> String {
        let Standing { pairs, trials, estimate, sides, .. } = standing;
        if standing.is_confirming {
            return format!(
                "Better after {pairs} pairs; confirming on all tasks: {trials} without a failure"
            );
        }
        let [leader, rival] = sides.map(|side| self.sides[side].label());
        let who = if self.baseline.is_none() {
            format!("  {leader} over {rival}")
        } else {
            String::new()
        };
        let picture = picture(*estimate, self.scale.unwrap_or(1.0));
        printable(&format!("{pairs:>5} pairs  {picture}  {}{who}", change(*estimate)))
    }

    fn line(&self, r#type: &'static str, standing: &Standing) -> RaceLine<'_> {
        RaceLine {
            r#type,
            race: race_record(standing, &self.sides),
            trials: standing.trials,
            failed: standing.failures,
            failure_rate_below: standing.failure_rate_below,
            winner: self.baseline.is_none().then(|| &self.sides[standing.sides[0]].params),
        }
    }

    fn finish(&self, (standing, summaries): RaceSummary) -> Result<Exit, Error> {
        if let Some(error) = &summaries[0].given_up {
            return Err(error.clone());
        }
        if self.style.json {
            let r#type = if standing.verdict.is_some() { "race" } else { "stopped" };
            output::json(&self.line(r#type, &standing))?;
        } else {
            let details = (!self.style.quiet).then(|| self.details(&standing, &summaries));
            let lines = details.into_iter().flatten().chain([self.verdict(&standing)]);
            output::line(lines.map(|line| printable(&line)).collect::<Vec<_>>().join("\n"))?;
        }
        Ok(if standing.verdict == Some(RaceVerdict::Better) { Exit::Done } else { Exit::NotBetter })
    }

    fn details(&self, standing: &Standing, summaries: &[Summary]) -> Vec<String> {
        let (Standing { trials, failures: failed, .. }, own) =
            (standing, &summaries[standing.sides[0]]);
        let count = |status| summaries.iter().map(|it| it.count(status)).sum::<usize>();
        let all = summaries.iter().flat_map(|it| &it.results).filter(|it| it.reached).count();
        let kept = counted(count(Status::New) + count(Status::Improved), "better answer");
        let mut lines = failures(own);
        // A baseline that fails where it once worked would make any run look better.
        let again = self.baseline.as_ref().and(summaries.get(1)).map(failures).unwrap_or_default();
        lines.extend(again.into_iter().enumerate().map(|(place, line)| match place {
            0 => "Failed, in the run that is raced against:".into(),
            _ => line,
        }));
        lines.push(format!(
            "{} in {}; {kept} kept. The run is {}.",
            counted(all, "trial"),
            span(own.elapsed),
            own.id
        ));
        lines.push(match standing.failure_rate_below {
            Some(0.0) => format!("It failed on none of the {}.", counted(*trials, "task")),
            Some(rate) => format!(
                "It failed on none of {}, which rules out only a rate of failures above {:.2}%.",
                counted(*trials, "task"),
                100.0 * rate
            ),
            None => format!("It failed on {failed} of {}.", counted(*trials, "task")),
        });
        if self.baseline.is_none() && !standing.by_failure {
            let (leader, all) = (&self.sides[standing.sides[0]].params, &self.sides);
            let varied = leader
                .iter()
                .filter(|(name, value)| all.iter().any(|it| it.params.get(*name) != Some(value)));
            let varied = varied.map(|(name, value)| (name.clone(), value.clone())).collect();
            lines.push(format!("The leading setting: {}", set_flags(&varied)));
        }
        lines
    }

    /// The last line. It starts with the verdict's word.
    fn verdict(&self, standing: &Standing) -> String {
        let [leader, rival] = standing.sides.map(|side| self.sides[side].label());
        let leader = if self.baseline.is_some() { "the new run" } else { leader };
        let word = standing.verdict.map_or("stopped", RaceVerdict::word);
        let figures = format!(
            "{} against {rival}, after {}",
            change(standing.estimate),
            counted(standing.pairs, "pair")
        );
        match standing.verdict {
            Some(RaceVerdict::Better) if standing.by_failure => {
                format!("{word}: a failure voids {rival}, and {leader} has none")
            }
            Some(_) if standing.by_failure => format!("{word}: a failure voids {leader}"),
            Some(RaceVerdict::Same) => {
                format!("{word}: {leader} is {figures}, which is within {}%", percent(self.margin))
            }
            Some(RaceVerdict::Unclear) => {
                format!("{word}: {leader} is {figures}, and no tasks are left")
            }
            _ => format!("{word}: {leader} is {figures}"),
        }
    }
}

/// Two decimals, or as many as show two digits.
fn percent(share: f64) -> String {
    let decimals =
        if share == 0.0 { 2.0 } else { (-1.0 - share.abs().log10().floor()).clamp(2.0, 6.0) };
    format!("{:.*}", decimals as usize, 100.0 * share)
}

fn change(estimate: Estimate) -> String {
    let signed = |gain: f64| match gain.is_finite() {
        true => format!("{}{}%", if gain < 0.0 { "" } else { "+" }, percent(gain + 0.0)),
        false => "unbounded".into(),
    };
    match estimate.interval {
        Some([low, high]) => {
            format!("{} (interval {} to {})", signed(estimate.gain), signed(low), signed(high))
        }
        None => format!("{} (no interval yet)", signed(estimate.gain)),
    }
}

/// The interval on a line from `-scale` to `scale`, with `|` at no change and `o` at the estimate.
fn picture(estimate: Estimate, scale: f64) -> String {
    let cell =
        |gain: f64| (((gain / scale).clamp(-1.0, 1.0) + 1.0) * HALF_WIDTH as f64).round() as usize;
    let [low, high] = estimate.interval.unwrap_or([-scale, scale]).map(cell);
    let mark = |at: usize| match () {
        () if at == cell(estimate.gain) => 'o',
        () if at == HALF_WIDTH => '|',
        () if (low..=high).contains(&at) => '=',
        () => ' ',
    };
    format!("[{}]", (0..=2 * HALF_WIDTH).map(mark).collect::<String>())
}
