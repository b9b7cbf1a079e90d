//! The planner of `runner tune`. It turns the settings that a [`Tuner`] asks for into trials, and
//! tells the tuner their results.
//!
//! At most one trial for each core is in flight on this machine, so a seeded tuning on one core
//! repeats exactly.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::trial::{Moment, Next, Observation, Planner, Purpose, Trial};
use crate::base::Expression;
use crate::program::Parameters;
use crate::results::confirm;
use crate::store::{Extent, Searched, TuningLog, TuningStart, TuningTrial};
use crate::tasks::{Features, number_in};
use crate::tune::{
    Ask, Budget, Expressions, Objective, Outcome, Policy, Probe, Role, Space, Tasks, Tuner,
};

/// On other machines, at most one in this many of a tuning's runs is in flight at once.
const RUNS_PER_ONE_IN_FLIGHT: usize = 4;
/// If this many runs bring no score at all, the fault is not in the parameters.
const MOST_RUNS_WITHOUT_SCORE: usize = 100;
/// How many failures are printed in full. The rest are counted.
const FAILURES_PRINTED: usize = 3;

/// The state of a tuning, for its progress output.
#[derive(Debug, Clone, Default)]
pub(crate) struct TuningProgress {
    pub(crate) runs: usize,
    pub(crate) failed: usize,
    /// The share of the budget that is used.
    pub(crate) used: f64,
    pub(crate) is_racing: bool,
    /// The best setting so far, once there is one.
    pub(crate) best_setting: Option<Parameters>,
    /// The first few, each with the command that repeats it.
    pub(crate) failures: Vec<(String, Option<String>)>,
}

pub(crate) struct Tuning {
    tuner: Tuner,
    parameters: Vec<Searched>,
    /// The budget in solver runs. Without it, the budget is the time until the night's end.
    runs: Option<usize>,
    limit: Duration,
    /// The time that the tuning used before it was resumed.
    earlier: Duration,
    /// About how long the longer trials take.
    usual: Duration,
    last_failure: Option<String>,
    /// How many trials are in flight.
    in_flight: usize,
    cores: usize,
    /// Whether trials wait in jobs for other machines, so that more than `cores` can be in flight.
    is_packed: bool,
    pub(crate) progress: Arc<Mutex<TuningProgress>>,
}

impl Tuning {
    /// `tasks` are the run's tasks: each one's name, and the features that expressions need.
    pub(crate) fn new(
        start: &TuningStart,
        tasks: &[(&str, &Features)],
        (limit, cores): (Duration, usize),
        seed: u64,
        past: &TuningLog,
    ) -> Self {
        let parameters = start.parameters.clone();
        let places: HashMap<_, _> = tasks.iter().map(|task| task.0).zip(0..).collect();
        let restore = |trial: &TuningTrial| {
            let run = (*places.get(&*trial.task)?, trial.round, trial.role);
            Some((probe(&parameters, &trial.params, run)?, trial.score))
        };
        let told: Vec<_> = past.trials.iter().filter_map(restore).collect();
        let failed = told.iter().filter(|(_, score)| score.is_none()).count();
        let texts = parameters.iter().map(|it| (it.name.clone(), it.default.clone())).collect();
        let defaults = read(&parameters, &texts).expect("a default is a value of its parameter");
        let dimensions = parameters.iter().map(Searched::dimension).collect();
        let numbers = |(_, features): &(&str, &Features)| {
            features.iter().filter_map(|(name, it)| Some((name.clone(), number_in(it)?))).collect()
        };
        let tasks = Tasks {
            features: tasks.iter().map(numbers).collect(),
            by: start.by.iter().map(|it| it.parse().expect("--by was checked")).collect(),
            defaults: defaults.expressions,
        };
        Self {
            tuner: Tuner::new(
                Space { dimensions, defaults: defaults.setting },
                Objective { formula: start.formula, goal: start.goal },
                tasks,
                seed,
                &told,
            ),
            runs: start.runs,
            limit,
            earlier: Duration::try_from_secs_f64(past.seconds).unwrap_or_default(),
            usual: Duration::ZERO,
            last_failure: None,
            in_flight: 0,
            cores,
            is_packed: false,
            progress: Arc::new(Mutex::new(TuningProgress {
                runs: told.len(),
                failed,
                ..TuningProgress::default()
            })),
            parameters,
        }
    }

    pub(crate) fn finish(self) -> Outcome {
        self.tuner.finish(confirm)
    }

    /// Call this for a tuning on other machines.
    pub(crate) fn pack_into_jobs(&mut self) {
        self.is_packed = true;
    }

    /// Whether another trial may start. Longer jobs keep the slots busier, but a search with much
    /// of its budget in flight learns too late.
    fn has_room(&self) -> bool {
        let most_in_flight = match self.runs {
            _ if !self.is_packed => return self.in_flight < self.cores,
            Some(runs) => self.cores.max(runs / RUNS_PER_ONE_IN_FLIGHT),
            None => 2 * self.cores + self.progress.lock().runs / RUNS_PER_ONE_IN_FLIGHT,
        };
        self.in_flight < most_in_flight || self.is_next_paired()
    }

    fn budget(&self, now: Moment) -> Budget {
        let used = self.earlier + now.elapsed;
        // A trial that cannot end in time is of no use.
        let usable = now.left.unwrap_or_default().saturating_sub(self.usual);
        match self.runs {
            Some(runs) => Budget::Runs(runs),
            None if usable.is_zero() => Budget::Time(1.0),
            None => Budget::Time(used.div_duration_f64(used + usable)),
        }
    }
}

impl Planner for Tuning {
    fn next(&mut self, now: Moment) -> Next {
        let is_fruitless = |progress: &TuningProgress| {
            progress.failed == progress.runs && progress.runs >= MOST_RUNS_WITHOUT_SCORE
        };
        if let Some(failure) =
            self.last_failure.as_ref().filter(|_| is_fruitless(&self.progress.lock()))
        {
            return Next::GiveUp(format!("no setting has scored; the last failure: {failure}"));
        }
        if !self.has_room() {
            return Next::Wait(None);
        }
        let probe = match self.tuner.ask(self.budget(now)) {
            Ask::Run(probe) => probe,
            Ask::Wait => return Next::Wait(None),
            Ask::Done => return Next::Done,
        };
        let mut progress = self.progress.lock();
        progress.is_racing = probe.role != Role::Search;
        progress.best_setting =
            self.tuner.best_setting().map(|policy| spell(&self.parameters, &policy));
        self.in_flight += 1;
        let trial = Trial::new(probe.task, 0, Purpose::Tuning(probe.role), self.limit);
        let parameters = spell(
            &self.parameters,
            &Policy { setting: probe.setting, expressions: probe.expressions },
        );
        Next::Run(Trial { round: probe.round, parameters, ..trial })
    }

    fn planned_trials(&self) -> Option<usize> {
        self.runs.map(|runs| runs.saturating_sub(self.progress.lock().runs))
    }

    fn trials_ahead(&self) -> Option<usize> {
        self.runs.map(|runs| self.tuner.runs_ahead(runs))
    }

    fn is_next_paired(&self) -> bool {
        self.tuner.has_open_pair()
    }

    fn observe(&mut self, trial: &Trial, Observation { record, .. }: &Observation, now: Moment) {
        let Purpose::Tuning(role) = trial.purpose else { unreachable!("it plans no others") };
        self.in_flight -= 1;
        let is_over = now.left.is_some_and(|left| left.is_zero());
        // A trial that the night's end cut short says nothing about its setting.
        let result = TuningTrial::of(record, role, trial.round, 0.0);
        let Some(result) = result.filter(|result| result.score.is_some() || !is_over) else {
            return self.tuner.forget();
        };
        let probe = probe(&self.parameters, &trial.parameters, (trial.task, trial.round, role));
        self.tuner.tell(&probe.expect("it spelled them itself"), result.score);
        let took = Duration::try_from_secs_f64(record.seconds).unwrap_or_default();
        self.usual = took.max(self.usual.mul_f64(0.9));

        let mut progress = self.progress.lock();
        progress.runs += 1;
        progress.used = match self.budget(now) {
            Budget::Runs(runs) => progress.runs as f64 / runs as f64,
            Budget::Time(used) => used,
        };
        if result.score.is_none() {
            progress.failed += 1;
            let failure =
                record.failure.clone().unwrap_or_else(|| format!("{}: no score", record.task));
            if progress.failures.len() < FAILURES_PRINTED {
                progress.failures.push((failure.clone(), record.repeat.clone()));
            }
            self.last_failure = Some(failure);
        }
    }
}

fn probe(
    parameters: &[Searched],
    texts: &Parameters,
    (task, round, role): (usize, u64, Role),
) -> Option<Probe> {
    let Policy { setting, expressions } = read(parameters, texts)?;
    Some(Probe { setting, expressions, task, round, role })
}

/// None if a value is missing, or is none of its parameter's. In the setting, an expression stands
/// as the start of its range, which the tuner replaces.
fn read(parameters: &[Searched], texts: &Parameters) -> Option<Policy> {
    let mut expressions = Expressions::new();
    let number = |(axis, parameter): (usize, &Searched)| {
        let text = texts.get(&parameter.name)?;
        match parameter.extent {
            Extent::Range { min, .. } if text.parse::<f64>().is_err() => {
                expressions.insert(axis, text.parse().ok()?);
                Some(min)
            }
            _ => parameter.number_of(text),
        }
    };
    let setting = parameters.iter().enumerate().map(number).collect::<Option<_>>()?;
    Some(Policy { setting, expressions })
}

pub(crate) fn spell(parameters: &[Searched], policy: &Policy) -> Parameters {
    let text = |(axis, parameter): (usize, &Searched)| {
        let (value, expression) = (policy.setting[axis], policy.expressions.get(&axis));
        let text = match (&parameter.extent, expression.map(Expression::text)) {
            (_, Some(expression)) => expression.into(),
            (Extent::Range { .. }, None) => value.to_string(),
            (Extent::Choice { values }, None) => values[value as usize].clone(),
        };
        (parameter.name.clone(), text)
    };
    parameters.iter().enumerate().map(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solve::{Formula, Goal, Measure, Score};
    use crate::store::{Ending, TrialRecord, Verdict};

    const SECOND: Duration = Duration::from_secs(1);

    fn planner(runs: Option<usize>, past: &TuningLog) -> Tuning {
        let searched = |name: &str, default: &str, extent| Searched {
            name: name.into(),
            default: default.into(),
            extent,
            solver: None,
        };
        let parameters = vec![
            searched(
                "STEP",
                "100",
                Extent::Range { min: 20.0, max: 600.0, log: true, whole: true },
            ),
            searched("MOVE", "1", Extent::Choice { values: vec!["a b".into(), "1.0".into()] }),
        ];
        let start = TuningStart {
            digest: String::new(),
            goal: Goal::Min,
            formula: Formula::Sum,
            runs,
            parameters,
            by: Vec::new(),
        };
        Tuning::new(
            &start,
            &[("a", &Features::new()), ("b", &Features::new())],
            (SECOND, 1),
            1,
            past,
        )
    }

    /// A second's work, whose cost is the step.
    fn scored(trial: &Trial) -> TrialRecord {
        let params = trial.parameters.clone();
        TrialRecord {
            task: ["a", "b"][trial.task].into(),
            own: Measure::parse(&params["STEP"], Goal::Min).map(Score::Measure),
            verdict: Some(Verdict::Accepted),
            seconds: 1.0,
            params,
            ..TrialRecord::default()
        }
    }

    /// Runs trials one at a time, for at most `night` seconds if there is one.
    fn drive(
        planner: &mut Tuning,
        night: Option<u32>,
        solve: impl Fn(&Trial) -> TrialRecord,
    ) -> (Vec<TuningTrial>, Next) {
        let mut trials = Vec::new();
        let at = |seconds| Moment {
            elapsed: SECOND * seconds,
            left: night.map(|night| SECOND * (night - seconds)),
        };
        for seconds in 0.. {
            let trial = match planner.next(at(seconds)) {
                Next::Run(trial) => trial,
                end => return (trials, end),
            };
            let record = solve(&trial);
            let Purpose::Tuning(role) = trial.purpose else { panic!("{trial:?}") };
            trials.extend(TuningTrial::of(&record, role, trial.round, 0.0));
            planner.observe(
                &trial,
                &Observation { record, ..Observation::default() },
                at(seconds + 1),
            );
        }
        unreachable!()
    }

    #[test]
    fn values_are_spelled_as_declared_and_the_goal_is_followed() {
        let mut planner = planner(Some(50), &TuningLog::default());
        let (trials, end) = drive(&mut planner, None, scored);
        assert_eq!((trials.len(), end), (50, Next::Done));
        for TuningTrial { params, .. } in &trials {
            assert!((20..=600).contains(&params["STEP"].parse::<i64>().unwrap()), "{params:?}");
            assert!(["a b", "1.0"].contains(&&*params["MOVE"]), "{params:?}");
        }
        assert_eq!(planner.finish().choice.setting[0], 20.0);
    }

    #[test]
    fn a_night_ends_with_a_race_and_starts_no_trial_that_cannot_end() {
        let (trials, end) = drive(&mut planner(None, &TuningLog::default()), Some(60), scored);
        assert_eq!((trials.len(), end), (59, Next::Done));
        let raced = trials.iter().rev().take_while(|trial| trial.role != Role::Search).count();
        assert!((12..=16).contains(&raced), "{raced}");
    }

    #[test]
    fn recorded_trials_count_towards_the_budget() {
        let mut past = TuningLog::default();
        past.trials = drive(&mut planner(Some(30), &past), None, scored).0[..17].to_vec();
        let (trials, _) = drive(&mut planner(Some(30), &past), None, scored);
        assert_eq!(trials.len(), 13);
        assert!(trials.iter().all(|trial| trial.round >= 17));
    }

    #[test]
    fn a_stopped_trial_is_no_failure_and_no_run() {
        let mut planner = planner(Some(12), &TuningLog::default());
        let stop = |trial: &Trial| match trial.round {
            3 => TrialRecord { ending: Ending::Cancelled, ..TrialRecord::default() },
            _ => scored(trial),
        };
        assert_eq!(drive(&mut planner, None, stop).0.len(), 12);
        assert_eq!(planner.finish().failures, 0);
    }

    #[test]
    fn a_solver_that_never_scores_is_given_up() {
        let crash =
            |_: &Trial| TrialRecord { failure: Some("boom".into()), ..TrialRecord::default() };
        let (trials, end) = drive(&mut planner(Some(5000), &TuningLog::default()), None, crash);
        assert_eq!(trials.len(), MOST_RUNS_WITHOUT_SCORE);
        assert!(matches!(end, Next::GiveUp(cause) if cause.contains("boom")));
    }
}
