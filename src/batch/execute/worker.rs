//! A worker's orders. A trial reads its task, solves it, and hands on what there is to save.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::memory::Memory;
use super::message::{Candidate, Message, Order, Report, TrialId};
use super::repeat::repeat_command;
use super::workshop::Workshop;
use crate::base::Error;
use crate::batch::plan::{Away, Manner, Market, Observation, Stage, Trial};
use crate::batch::solver::{Outcome, Passes, Request, Search, Solver, task_seed};
use crate::batch::state::Event;
use crate::process::time_suspended;
use crate::solve::Ranking;
use crate::store::{Ending, Entry, Judge, Kept, Refusal, Standing, TrialRecord, Verdict};
use crate::tasks::{OpenTask, TaskFile, reported_in};

/// While the kept answer leaves a purchase unused, one trial in this many starts from nothing.
const COLD_STARTS: u64 = 4;

pub(super) fn work(shop: &Workshop, worker: usize, orders: &Receiver<Order>) {
    for order in orders {
        match order {
            Order::Try(id, trial) => shop.send(Message::Solved(Box::new(attempt(shop, id, trial)))),
            Order::Help(search, lane) => search.run_lane(lane),
        }
        shop.send(Message::Free(worker));
    }
}

fn attempt(shop: &Workshop, id: TrialId, trial: Trial) -> Report {
    let (file, solver) = (&shop.job.folder.tasks[trial.task], shop.job.solvers[trial.task]);
    let is_timed = shop.job.options.effort.work.is_none() || solver.manner() == Manner::Program;
    let record = TrialRecord {
        task: file.name_with(trial.variant.purchases.as_deref()),
        kind: file.kind.name().into(),
        goal: file.kind.own().map(|kind| kind.goal),
        params: trial.variant.parameters.clone(),
        round: trial.is_a_sample.then_some(trial.round),
        takes_best: solver.takes_best(),
        limit: is_timed.then(|| rounded(trial.limit)),
        ..TrialRecord::default()
    };
    let seen = Observation { record, ..Observation::default() };
    let mut report = Report { id, trial, seen, best: None, weight: None, is_worth_a_record: true };
    let suspended_before = time_suspended();
    let bench = Bench { shop, file, solver, began: Instant::now() };
    if let Err(error) = bench.run(&mut report) {
        report.seen.record.failure = Some(error.to_string());
        report.seen.away = error.may_pass().then_some(Away::Task);
        // A judge that is stopped with the run has not failed.
        if shop.stop.is_cancelled() {
            (report.is_worth_a_record, report.seen.away) = (false, None);
        }
    }
    if let Some(error) = solver.start_failure(&file.kind) {
        shop.send(Message::Fatal(error));
        (report.is_worth_a_record, report.seen.away) = (false, None);
    }
    let suspended = time_suspended() - suspended_before;
    report.seen.record.seconds = rounded(bench.began.elapsed().saturating_sub(suspended));
    report.seen.record.repeat = Some(repeat_command(shop.job.options, file, &report.trial));
    report
}

/// What one trial works with.
struct Bench<'a> {
    shop: &'a Workshop<'a>,
    file: &'a TaskFile,
    solver: Solver<'a>,
    began: Instant,
}

impl Bench<'_> {
    fn run(&self, report: &mut Report) -> Result<(), Error> {
        let Self { shop, solver, began, .. } = *self;
        let (id, trial) = (report.id, report.trial.clone());
        let task = self.open(report)?;
        let is_first_look = trial.stage == Stage::Quick && trial.variant.purchases.is_none();
        if is_first_look && shop.job.profiles[trial.task].is_for_sale {
            report.seen.market = self.market(&task);
        }
        let memory = shop.memories.of((trial.task, trial.variant.purchases.clone()));
        let (start, passes) = {
            let memory = &mut *memory.lock();
            let start = self.starting_answer(&task, memory, report);
            report.seen.judging = task.longest_judging();
            (
                start?,
                if memory.has_had_quick_pass && !trial.is_a_probe {
                    Passes::Last
                } else {
                    Passes::All
                },
            )
        };
        // A new slot starts with the answer for fewer purchases, which a quick pass will beat.
        let is_bought = trial.variant.purchases.is_some();
        let is_an_answer =
            |start: &Entry| !is_bought || !TaskFile::leaves_a_purchase_unused(&task, start);
        if start.as_ref().is_some_and(|start| start.standing == Standing::Proved) {
            report.seen.record.ending = Ending::Skipped;
            return Ok(());
        } else if trial.stage == Stage::Quick
            && (start.as_ref().is_some_and(is_an_answer) || !solver.has_quick_pass())
        {
            (report.seen.record.ending, report.is_worth_a_record) = (Ending::Quick, false);
            return Ok(());
        }
        let effort = &shop.job.options.effort;
        let seed = task_seed(effort.seed.wrapping_add(trial.round), &task);
        let is_cold = |start: &Entry| {
            trial.is_a_probe || self.starts_cold(&task, start, &memory.lock(), &trial, seed)
        };
        let mut parameters = task.kind.parameters(&effort.parameters);
        parameters.extend(trial.variant.parameters.clone());
        let request = Request {
            task: task.clone(),
            passes: if trial.stage == Stage::Quick { Passes::Quick } else { passes },
            start: start.filter(|start| !is_cold(start)),
            seed,
            parameters,
            began,
            limit: trial.limit,
            work: trial.work.or(effort.work),
            memory: shop.pool.clone(),
            memory_limit: effort.memory_limit(&task.kind),
            cancel: shop.stop.clone(),
        };
        let (dispatcher, solved) = (shop.dispatcher.clone(), task.clone());
        let on_gain = move |entry| {
            let _ = dispatcher.send(Message::Gain(id, Candidate { task: solved.clone(), entry }));
        };
        // Help would make one probe look better than another.
        let recruit = |search: &Arc<Search>| {
            if !trial.is_a_probe {
                shop.send(Message::Recruiting(id, search.clone()));
            }
        };
        // Each seed of a search goes on from the run's quick answer, which is then its own.
        let base = request.start.clone().filter(|_| trial.is_a_sample && solver.has_quick_pass());
        report.seen.record.program = self.changed_program();
        let mut outcome = solver.solve(request, &recruit, on_gain);
        outcome.found = outcome.found.or(base);
        report.seen.record.seed = seed;
        self.conclude(&mut outcome, report);
        self.grade(&task, &outcome, &mut report.seen.record);
        self.describe(&task, &outcome, &mut memory.lock(), report);
        self.pack(&outcome, &report.seen.record);
        let best = outcome.proved.or(outcome.found);
        let best = Entry::better(best, report.best.take().map(|unsaved| unsaved.entry));
        report.best = best.map(|entry| Candidate { task, entry });
        Ok(())
    }

    fn open(&self, report: &mut Report) -> Result<Arc<OpenTask>, Error> {
        let mut task = self.file.open_with(report.trial.variant.purchases.as_deref())?;
        task.cancel = self.shop.abandon.clone();
        (report.weight, report.seen.area) = (task.contest_weight(), task.area());
        report.seen.record.digest = task.digest().to_string();
        report.seen.record.purchases = task.purchases.clone();
        Ok(Arc::new(task))
    }

    fn market(&self, task: &OpenTask) -> Option<Market> {
        let Self { shop, file, .. } = self;
        let stakes = shop.job.options.purse.as_ref()?.stakes(&file.name, task)?;
        let offers = if shop.job.options.fresh { Vec::new() } else { file.offers(task).0 };
        let kept = offers.into_iter().map(|offer| (offer.purchases, offer.time)).collect();
        Some(Market {
            items: file.kind.items(),
            forecast: task.puzzle()?.forecast()?,
            stakes,
            kept,
        })
    }

    /// The best answer that the trial may build on: the kept one, or the run's own.
    fn starting_answer(
        &self,
        task: &Arc<OpenTask>,
        memory: &mut Memory,
        report: &mut Report,
    ) -> Result<Option<Entry>, Error> {
        let shop = self.shop;
        memory.focus_on(task.digest());
        let kept = self.kept(task, memory)?.filter(Entry::is_trusted);
        let own = shop.memories.own_best(memory);
        let beats_kept =
            |own: &&Entry| kept.as_ref().is_none_or(|kept| own.against(kept) == Ranking::Better);
        if let Some(entry) = own.as_ref().filter(beats_kept).cloned() {
            if !memory.is_unsaved {
                let text = "this run's best answer has gone from here, and is saved again";
                shop.writer.warn(Error::in_file(self.file.slot_for(task).path(), text));
            }
            let candidate = report.best.insert(Candidate { task: task.clone(), entry });
            shop.send(Message::Gain(report.id, candidate.clone()));
        }
        memory.kept = kept.as_ref().map(|kept| (kept.digest(), kept.score.clone()));
        report.seen.record.start = kept.as_ref().map(|kept| kept.score.clone());
        if let Some(score) = report.seen.record.start.clone() {
            shop.job.monitor.apply(Event::Found { task: report.trial.task, score });
        }
        Ok(Entry::better(kept.filter(|_| !shop.job.options.fresh), own))
    }

    fn kept(&self, task: &OpenTask, memory: &mut Memory) -> Result<Option<Entry>, Error> {
        let Self { shop, file, .. } = self;
        if let Some((answer, score)) = memory.kept.clone() {
            task.remember(answer, score);
        }
        if memory.is_recovered {
            match file.slot_for(task).load(task)? {
                Kept::Invalid(_) if memory.kept.is_some() => {}
                kept => return Ok(kept.valid()),
            }
        }
        let lot = task_seed(shop.job.options.effort.seed, task);
        let noted = shop.recall.remind(task, &file.slot_for(task), lot);
        let kept = file.recover(&shop.writer, task);
        let judged = kept.as_ref().ok().and_then(Option::as_ref).map(|kept| &kept.score);
        noted.iter().for_each(|noted| shop.recall.check(noted, judged));
        let kept = kept?;
        let kept = match shop.job.options.fresh {
            true => kept,
            false => file.adopt_old_answer(&shop.writer, task, kept)?,
        };
        memory.is_recovered = true;
        Ok(kept)
    }

    /// A search that goes on from an answer may never take up what was bought after it was made.
    fn starts_cold(
        &self,
        task: &OpenTask,
        start: &Entry,
        memory: &Memory,
        trial: &Trial,
        seed: u64,
    ) -> bool {
        let is_first = !memory.has_had_main_pass
            && self.shop.job.profiles[trial.task].turn.digest != task.digest().to_string();
        self.solver.manner() == Manner::Anytime
            && start.standing == Standing::Judged
            && (is_first || seed.is_multiple_of(COLD_STARTS))
            && TaskFile::leaves_a_purchase_unused(task, start)
    }

    /// Settles how the trial ended.
    fn conclude(&self, outcome: &mut Outcome, Report { trial, seen, .. }: &mut Report) {
        seen.has_run = !outcome.is_away;
        seen.away = outcome.is_away.then_some(Away::Shared);
        let has_time_left = seen.record.limit.is_none()
            || self.began.elapsed() < trial.limit
            || self.shop.job.options.night.is_some();
        let is_followed = trial.is_a_probe || (trial.stage == Stage::Quick && has_time_left);
        if is_followed && outcome.ending != Ending::Proved {
            outcome.ending = Ending::Quick;
            return;
        }
        let ran_out = outcome.ending == Ending::Limit && outcome.found.is_none();
        if ran_out && trial.ends_the_night && self.solver.manner() == Manner::Program {
            (outcome.ending, outcome.failure) = (Ending::Cancelled, None);
        }
        let is_unsolved = seen.record.start.is_none() && outcome.found.is_none();
        if is_unsolved && outcome.ending != Ending::Cancelled {
            outcome.failure = outcome.failure.take().or(Some(outcome.lack_of_answer().into()));
        }
    }

    /// Records the trial's own result. A built-in search has one only if it started from nothing.
    fn grade(&self, task: &OpenTask, outcome: &Outcome, record: &mut TrialRecord) {
        let of_a_search = || match (&outcome.found, outcome.ending) {
            _ if !self.shop.job.options.fresh || self.solver.manner() == Manner::Program => None,
            (Some(_), _) => Some(Verdict::Accepted),
            (None, _) if outcome.failure.is_none() => Some(Verdict::Accepted),
            (None, Ending::Limit) => Some(Verdict::OverTime),
            (None, _) => Some(Verdict::Crashed),
        };
        let is_whole = !matches!(outcome.ending, Ending::Quick | Ending::Cancelled);
        record.verdict = outcome.grade.or_else(of_a_search).filter(|_| is_whole);
        record.unchecked = task.is_unchecked();
        record.solver_seconds = outcome.usage.map(|usage| rounded(usage.wall));
        let peak = outcome.usage.map(|usage| usage.peak_bytes).filter(|&bytes| bytes > 0);
        record.memory_mb = peak.map(|bytes| ((bytes * 10) >> 20) as f64 / 10.0);
        record.data = reported_in(&outcome.stderr);
    }

    /// The solver's digest, if a part of it that could not be copied has changed during the run.
    fn changed_program(&self) -> Option<String> {
        let change = self.solver.command()?.pin()?.check()?;
        let text = "it has changed during the run, which goes on with the new version; the journal \
            marks those trials by `program`. A program that is a word of `solver` is held unchanged";
        self.shop.writer.warn(Error::in_file(&change.file, text));
        Some(change.version.to_string())
    }

    /// Keeps what the trial wrote, for `runner log`.
    fn pack(&self, outcome: &Outcome, record: &TrialRecord) {
        let found = outcome.found.as_ref().map(|found| &*found.bytes);
        let answer = found.or(outcome.written.as_deref());
        let has_written = answer.is_some() || !outcome.stderr.is_empty();
        if !outcome.is_away && (has_written || record.verdict.is_some()) {
            let kept = self.shop.pack.lock().offer(record, &outcome.stderr, answer);
            kept.unwrap_or_else(|error| self.shop.writer.warn(error));
        }
    }

    /// Fills in the record, and keeps what the user needs in order to look into a failure.
    fn describe(
        &self,
        task: &OpenTask,
        outcome: &Outcome,
        memory: &mut Memory,
        report: &mut Report,
    ) {
        let (record, slot) = (&mut report.seen.record, self.file.slot_for(task));
        report.seen.judging = task.longest_judging();
        record.own = outcome.found.as_ref().map(|found| found.score.clone());
        record.ending = outcome.ending;
        memory.has_had_quick_pass |= outcome.found.is_some();
        memory.has_had_main_pass |= report.trial.stage == Stage::Main;
        if let Some(found) = outcome.found.as_ref().filter(|_| report.trial.is_followed) {
            self.shop.memories.hold(memory, found);
        }
        if !outcome.stderr.is_empty() {
            let suffix = if outcome.failure.is_some() { ".failed.log" } else { ".log" };
            let log = slot.keep_log(suffix, &outcome.stderr).ok();
            record.log = log.map(|log| log.to_string_lossy().into_owned());
        }
        let failure = outcome.failure.as_ref().map(|cause| Error::in_file(&self.file.path, cause));
        let copy = match &outcome.refused {
            Some((answer, Refusal::JudgeAway(cause))) => {
                let cause = failure.unwrap_or_else(|| Error::in_file(&self.file.path, cause));
                let error = self.file.put_off(&self.shop.writer, task, answer, cause);
                memory.is_recovered = false;
                if self.shop.stop.is_cancelled() {
                    return self.shop.writer.warn(error);
                }
                (record.failure, report.seen.away) = (Some(error.to_string()), Some(Away::Shared));
                return;
            }
            Some((answer, Refusal::JudgeFailed(_))) => slot.set_aside(answer).ok(),
            Some((answer, _)) => slot.keep_log(".invalid", answer).ok(),
            None => None,
        };
        let copy = copy.map(|path| format!(" (the answer is in {})", path.display()));
        record.failure = failure.map(|failure| format!("{failure}{}", copy.unwrap_or_default()));
    }
}

/// Seconds, to the microsecond, which keeps the journal short.
pub(crate) fn rounded(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}
