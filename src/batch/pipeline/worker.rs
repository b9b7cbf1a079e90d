//! A worker thread: it takes each trial through prepare, execute and conclude, and stages its
//! answers.
//!
//! Every trial that it takes is sent to the committer, even if it failed. Start reading at
//! `Worker::run`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::conclude::conclude;
use super::context::{RunContext, Site};
use super::messages::{Message, Report, Save, Start, TrialId};
use super::prepare::{blank_record, open_task, prepare};
use super::queue::{Queue, Work};
use super::repeat::repeat_command;
use crate::base::Error;
use crate::batch::clock::rounded;
use crate::batch::state::Event;
use crate::plan::{Observation, Purpose, Trial, Unavailable};
use crate::process::time_suspended;
use crate::program::Change;
use crate::results::Worth;
use crate::store::{Ending, Judge, Judged, TrialRecord};
use crate::tasks::OpenTask;
use crate::trial::{Control, Executor, TrialEvent, TrialResult, TrialSpec};

const SNAPSHOT_ADVICE: &str = "only a file in the key `sources` that is a word of the solver's \
    command is held unchanged";

pub(super) struct Worker<'a> {
    pub(super) context: &'a RunContext<'a>,
    pub(super) queue: &'a Queue<'a>,
    pub(super) commits: &'a Sender<Message>,
}

impl Worker<'_> {
    pub(super) fn work(&self, number: usize) {
        while let Some(work) = self.queue.next(number, || self.send(Message::Flush)) {
            match (work, self.context.job.site) {
                (Work::Trial(id, trial), Site::Here(executor)) => self.run(executor, id, trial),
                (Work::Join(search, thread), _) => search.run_thread(thread),
                (Work::Send(trials, ahead), Site::Remote(remote)) => {
                    self.send_to_host(remote, trials, ahead);
                }
                (Work::Receive((remote_trial, returned)), _) => {
                    self.receive(remote_trial, *returned)
                }
                (Work::Trial(..) | Work::Send(..), _) => unreachable!("the queue knows the site"),
            }
        }
    }

    fn run(&self, executor: &dyn Executor, id: TrialId, trial: Trial) {
        let (began, suspended) = (Instant::now(), time_suspended());
        let mut report = self.blank_report(id, trial);
        let saves = self.begin(&mut report, began).and_then(|begun| {
            let Some((task, spec)) = begun else { return Ok(Vec::new()) };
            let control = self.control(id, (&report.trial, &report.seen.record), &task);
            let result = executor.execute(&spec, &control);
            let start = Start { entry: spec.start, known: spec.known };
            self.finish(&mut report, (&task, start), result, began.elapsed())
        });
        self.stage_and_send(
            report,
            saves,
            began.elapsed().saturating_sub(time_suspended() - suspended),
        );
    }

    pub(super) fn blank_report(&self, id: TrialId, trial: Trial) -> Box<Report> {
        let record = blank_record(self.context, &trial);
        let (seen, (worth, output, receipt)) =
            (Observation { record, ..Observation::default() }, Default::default());
        Box::new(Report { id, trial, seen, worth, should_record: true, output, receipt })
    }

    /// Stages the trial's answers, the best one last, and sends it all to be committed.
    pub(super) fn stage_and_send(
        &self,
        mut report: Box<Report>,
        saves: Result<Vec<Save>, Error>,
        elapsed: Duration,
    ) {
        let (context, id) = (self.context, report.id);
        let mut saves = saves.unwrap_or_else(|error| {
            report.seen.record.failure = Some(error.to_string());
            // A judge that is stopped with the run has not failed.
            report.should_record = !context.stop.is_cancelled();
            report.seen.unavailable =
                (error.is_transient() && report.should_record).then_some(Unavailable::Task);
            Vec::new()
        });
        let record = &mut report.seen.record;
        record.seconds = rounded(elapsed);
        record.kept = record.start.clone();
        // A race's baseline gets no repeat command, since that would run today's solver and not the
        // earlier one.
        let is_rerun = context.job.solvers.list[report.trial.solver].is_rerun;
        record.repeat = (!is_rerun).then(|| repeat_command(context.job, &report.trial));

        let output =
            report.output.iter().map(|(log, it)| log.len() + it.as_ref().map_or(0, |it| it.len()));
        let bytes = output.chain(saves.iter().map(|save| save.task.bytes.len())).sum();
        let last = saves.pop();
        saves.into_iter().for_each(|save| self.send(save.stage(context)));
        let message = match last {
            Some(save) => Save { report: Some(report), ..save }.stage(context),
            None => Message::Finished(report),
        };
        self.queue.has_run(id, bytes);
        self.send(message);
    }

    /// Reads the task and prepares the spec. None if there is nothing to run.
    pub(super) fn begin(
        &self,
        report: &mut Report,
        began: Instant,
    ) -> Result<Option<(Arc<OpenTask>, TrialSpec)>, Error> {
        let (context, Report { trial, seen, worth, should_record, .. }) = (self.context, report);
        let task = open_task(context, trial, &mut seen.record)?;
        *worth = Some(Worth::of(&context.job.folder.tasks[trial.task], &task));
        seen.record.judge = Some(task.version());
        let prepared = prepare(context, (trial, began), &task, &mut seen.record);
        seen.judging = task.longest_judging();
        let judge_failure = task.kind.judge_command().and_then(|judge| judge.start_failure());
        self.fail_on(judge_failure.map(|cause| format!("the judge cannot start: {cause}")))?;
        let Some(spec) = prepared? else {
            *should_record = seen.record.ending != Ending::Quick;
            return Ok(None);
        };
        self.confirm_comparable(trial, &task)?;
        seen.record.program = self.changed_program(trial);
        Ok(Some((task, spec)))
    }

    /// Fills in the trial's record. Returns the answers to save, the best one last.
    pub(super) fn finish(
        &self,
        report: &mut Report,
        (task, start): (&Arc<OpenTask>, Start),
        mut result: TrialResult,
        elapsed: Duration,
    ) -> Result<Vec<Save>, Error> {
        let (context, Report { trial, seen, should_record, output, .. }) = (self.context, report);
        // One of several solvers that cannot start fails alone, and the others go on.
        if context.job.profiles[trial.task].solvers.len() > 1 && result.fatal.take().is_some() {
            result.could_not_start = false;
        }
        // A program that cannot start on one host may do so on another.
        result.fatal.take_if(|_| context.job.site.is_remote());
        self.fail_on(result.fatal.take().filter(|_| result.refused.is_none()))?;
        // Check again: the solver may have changed after the first check, but before its program
        // was read.
        *should_record = self.confirm_comparable(trial, task).is_ok();
        if trial.purpose == Purpose::Sample && context.job.solvers.list[trial.solver].has_quick_pass
        {
            // Under `--repeat`, each seed of a built-in search continues from the run's quick
            // answer. If it finds nothing better, that answer is its result.
            result.found =
                result.found.or(start.entry.map(|start| Judged::accepted(&**task, start)));
        }
        conclude(context, (trial, elapsed), (task, &mut result), seen);

        let answer = result.found.as_ref().map(|found| found.bytes().clone());
        let answer = answer.or((!result.written.is_empty()).then(|| result.written.into()));
        let has_output =
            answer.is_some() || !result.log.is_empty() || seen.record.verdict.is_some();
        *output = (has_output && !result.could_not_start).then_some((result.log, answer));
        let answers = result
            .refused
            .into_iter()
            .chain(result.proved.or(result.found.filter(|it| Some(it) != start.known.as_ref())));
        Ok(answers.map(|answer| Save::new(trial.task, task, answer)).collect())
    }

    pub(super) fn control(
        &self,
        id: TrialId,
        (trial, record): (&Trial, &TrialRecord),
        task: &Arc<OpenTask>,
    ) -> Control {
        let job = self.context.job;
        let (commits, queue, monitor) =
            (self.commits.clone(), self.queue.shared.clone(), job.monitor.clone());
        let (place, row, task) = (trial.task, monitor.row_of(trial), task.clone());
        let running = Some(Arc::new((id, trial.run, record.clone())));
        let on_event = move |event| match event {
            TrialEvent::Joinable(search) => queue.offer_search(id, search),
            TrialEvent::Improved(answer) => {
                let score =
                    answer.entry().filter(|_| !answer.is_reported).map(|it| it.score.clone());
                score.into_iter().for_each(|score| monitor.apply(Event::Found { row, score }));
                let save = Save { running: running.clone(), ..Save::new(place, &task, answer) };
                let _ = commits.send(Message::Improved(id, save));
            }
        };
        let (stop, abandon) = (self.context.stop.clone(), job.abandon.clone());
        Control { stop, abandon, on_event: Arc::new(on_event) }
    }

    /// Any change in the solver's files since the run began. Other machines have copies, which
    /// never change.
    fn change_in_solver(&self, trial: &Trial) -> Option<Change> {
        let job = self.context.job;
        job.solvers.list[trial.solver].program.as_ref().filter(|_| !job.site.is_remote())?.change()
    }

    /// The solver's version, if a part of it that runs in place has changed during the run.
    fn changed_program(&self, trial: &Trial) -> Option<String> {
        let job = self.context.job;
        let change = self.change_in_solver(trial)?;
        let text = "it has changed during the run, which goes on with the new version";
        job.folder.store.warn(Error::in_file(&change.file, text).with(SNAPSHOT_ADVICE));
        Some(change.version.to_string())
    }

    /// Stops a sweep, a race or a tuning whose solver or judge has changed.
    fn confirm_comparable(&self, trial: &Trial, task: &OpenTask) -> Result<(), Error> {
        let job = self.context.job;
        if !job.options.compares_runs() && !matches!(trial.purpose, Purpose::Tuning(_)) {
            return Ok(());
        }
        let text = "has changed, so the settings cannot be compared and the command stops";
        let error = match self.change_in_solver(trial) {
            Some(change) => {
                Error::in_file(&change.file, format!("it {text}")).with(SNAPSHOT_ADVICE)
            }
            None if self.context.has_judge_changed(task) => {
                Error::failed(format!("the judge of {} {text}", task.kind.name()))
            }
            None => return Ok(()),
        };
        self.queue.shared.give_up(error.clone());
        Err(error)
    }

    /// Gives the run up, if there is a reason why no trial can work.
    fn fail_on(&self, cause: Option<String>) -> Result<(), Error> {
        let Some(error) = cause.map(Error::cannot_start) else { return Ok(()) };
        self.queue.shared.give_up(error.clone());
        Err(error)
    }

    fn send(&self, message: Message) {
        // The committer ends last, unless it has panicked.
        let _ = self.commits.send(message);
    }
}
