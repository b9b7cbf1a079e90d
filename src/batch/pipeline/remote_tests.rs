//! The pipeline and the remote executor, on a simulated engine.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::base::Rng;
use crate::batch::{
    NightEnd, Options, Prepared, PreparedRace, PreparedTuning, RaceOptions, Summary, TuningOptions,
};
use crate::program::Parameters;
use crate::remote::testing::{Act, Simulation};
use crate::solve::{Cancel, Goal, Measure, Score};
use crate::store::{Entry, Judged, Scoring, Standing, TrialRecord, Verdict};
use crate::tasks::Folder;
use crate::trial::{SolverSpec, TrialResult, TrialSpec};

/// An answer is its own score, and higher is better.
struct Contest(TempDir);

const JUDGE: &str = "judge = 'cat {answer}'";

impl Contest {
    fn new(tasks: usize, keys: &str) -> Self {
        let contest = Self(TempDir::new().unwrap());
        let kind = format!(
            "[kind.k]\ntasks = '*.in'\nscore = '^(\\d+)$'\ngoal = 'max'\nseconds = 2\n\
             params.W = {{ default = 5.0, min = 1.0, max = 9.0 }}\n{keys}\n"
        );
        let solver = if keys.contains("solvers.") { "" } else { "solver = 'true {best}'" };
        contest.write("runner.toml", &(kind + solver));
        (0..tasks).for_each(|task| contest.write(&format!("{task}.in"), &task.to_string()));
        contest
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn answer(&self, task: usize) -> String {
        fs::read_to_string(self.0.path().join(format!("{task}.in.sol"))).unwrap_or_default()
    }

    fn options(&self) -> Options {
        let mut options = Options::new(self.0.path()).seed(1);
        options.selection.config = Some(self.0.path().join("runner.toml"));
        options
    }

    fn trials(&self) -> Vec<TrialRecord> {
        let runs = Folder::find(&self.options().selection).unwrap().history().runs;
        runs.iter().flat_map(|run| run.trials().unwrap()).collect()
    }

    fn run(&self, solve: impl Fn(&TrialSpec, &str) -> Act + Send + 'static) -> Summary {
        let mut prepared = Prepared::new(self.options()).unwrap();
        simulate(&mut prepared, quick(solve));
        prepared.run(&Cancel::default()).unwrap().remove(0)
    }
}

fn quick<F>(solve: F) -> Simulation<F> {
    Simulation { slots: 3, start_up: Duration::ZERO, trial_time: Duration::from_millis(1), solve }
}

fn simulate(
    prepared: &mut Prepared,
    simulation: Simulation<impl Fn(&TrialSpec, &str) -> Act + Send + 'static>,
) {
    let night = prepared.options.night;
    prepared.remote =
        Some(simulation.executor(&prepared.folder, move || night.map(NightEnd::remaining)));
}

/// A host's word that `answer` has this score.
fn reporting(answer: &str, score: u64) -> Box<TrialResult> {
    let score = Score::Measure(Measure { number: score.into(), goal: Goal::Max });
    let entry = Entry { score, bytes: answer.as_bytes().into(), standing: Standing::Judged };
    let found = Judged { version: Scoring::CLAIM.into(), answer: Ok(entry), is_reported: false };
    Box::new(TrialResult {
        found: Some(found),
        verdict: Some(Verdict::Accepted),
        ..TrialResult::default()
    })
}

fn scoring(score: u64) -> Box<TrialResult> {
    reporting(&score.to_string(), score)
}

fn task_of(spec: &TrialSpec) -> u64 {
    String::from_utf8_lossy(&spec.task.bytes).parse().unwrap()
}

fn weight_of(spec: &TrialSpec) -> f64 {
    let SolverSpec::Program { parameters, .. } = &spec.solver else { unreachable!() };
    parameters["W"].parse().unwrap()
}

#[test]
fn each_trial_counts_once_when_jobs_are_lost_and_results_come_twice() {
    let (contest, rng) = (Contest::new(60, ""), Mutex::new((Rng::new(7), HashMap::new())));
    let summary = contest.run(move |spec, _| {
        let ((rng, tries), result) = (&mut *rng.lock(), scoring(100 + task_of(spec)));
        let tries = tries.entry(task_of(spec)).and_modify(|it| *it += 1).or_insert(1);
        match rng.bits() % 5 {
            0 if *tries == 1 => Act::Die,
            1 => Act::Repeat(result),
            _ => Act::Finish(result),
        }
    });
    assert!(summary.is_success(), "{:?}", summary.failures());
    assert_eq!((summary.new_answers(), contest.trials().len()), (60, 60));
    assert!(contest.trials().iter().all(|trial| trial.host.is_some()));
    assert_eq!(contest.answer(59), "159");
    assert_eq!(fs::read_dir(contest.0.path().join(".runner/remote")).unwrap().count(), 0);
}

#[test]
fn a_trial_that_takes_its_host_down_fails_alone() {
    let contest = Contest::new(30, "");
    let summary =
        contest.run(|spec, _| if task_of(spec) == 20 { Act::Die } else { Act::Finish(scoring(5)) });
    assert_eq!(summary.new_answers(), 29);
    let [failure] = &summary.failures()[..] else { panic!("{:?}", summary.failures()) };
    assert!(failure.ends_with("20.in: its job was lost 3 times: the host has died"), "{failure}");
}

#[test]
fn a_job_that_begins_just_as_the_run_is_stopped_still_gives_its_answer() {
    let (contest, stop) = (Contest::new(1, ""), Cancel::default());
    let (mut prepared, on_submit) = (Prepared::new(contest.options()).unwrap(), stop.clone());
    let solve = move |_: &TrialSpec, _: &str| {
        on_submit.cancel();
        Act::Finish(scoring(7))
    };
    simulate(&mut prepared, Simulation { start_up: Duration::from_secs(3600), ..quick(solve) });
    prepared.run(&stop).unwrap();
    assert_eq!(contest.answer(0), "7");
    // Recovery would save this answer too, but not one that a real job has yet to send.
    assert!(contest.trials().iter().any(|trial| trial.host.is_some()), "{:?}", contest.trials());
}

#[test]
fn a_false_score_neither_replaces_an_answer_nor_enters_the_record() {
    let contest = Contest::new(4, JUDGE);
    (0..3).for_each(|task| contest.write(&format!("{task}.in.sol"), "50"));
    contest.run(|spec, _| {
        Act::Finish(reporting(["40", "nonsense", "60", "nonsense"][task_of(spec) as usize], 99))
    });
    assert_eq!([0, 1, 2, 3].map(|task| contest.answer(task)), ["50", "50", "60", ""]);
    let mut own: Vec<_> =
        contest.trials().into_iter().map(|it| (it.task, it.own.map(|it| it.to_string()))).collect();
    own.sort();
    let own: Vec<_> = own.iter().map(|(_, score)| score.as_deref()).collect();
    assert_eq!(own, [Some("40"), None, Some("60"), None]);
}

#[test]
fn the_store_checks_a_reported_score_that_comes_to_lead_later() {
    let contest = Contest::new(1, JUDGE);
    contest.write("0.in.sol", "50");
    let kept = contest.0.path().join("0.in.sol");
    // It does not beat what the trial started from, but that is replaced by a worse one meanwhile.
    contest.run(move |_, _| {
        fs::write(&kept, "spoilt").unwrap();
        Act::Finish(reporting("nonsense", 45))
    });
    assert_eq!(contest.answer(0), "50");
}

#[test]
fn the_trials_of_a_pair_come_from_one_job_also_after_a_loss() {
    let (contest, calls) = (Contest::new(40, ""), Mutex::new(0));
    let setting = |weight: &str| Parameters::from([("W".into(), weight.into())]);
    let options = Options { sweep: vec![setting("5"), setting("6")], ..contest.options().cores(3) };
    let asked = RaceOptions { against: None, margin: 0.0, reruns_all: false, is_seeded: true };
    let mut race = PreparedRace::new(options, &asked).unwrap();
    let solve = move |spec: &TrialSpec, _: &str| {
        let calls = &mut *calls.lock();
        *calls += 1;
        if *calls == 4 { Act::Die } else { Act::Finish(scoring(100 + spec.seed % 2)) }
    };
    simulate(&mut race.prepared, quick(solve));
    race.run(&Cancel::default()).unwrap();
    let mut hosts = HashMap::<_, Vec<_>>::new();
    contest.trials().into_iter().for_each(|it| hosts.entry(it.task).or_default().push(it.host));
    assert!(
        hosts.len() >= 8 && hosts.values().all(|it| it.len() == 2 && it[0] == it[1]),
        "{hosts:?}"
    );
}

/// The variables `SLOTS` and `LENGTH`, in seconds, change its size.
#[test]
#[ignore = "a benchmark: cargo test --release --lib benchmark_many_slots -- --ignored --nocapture"]
fn benchmark_many_slots() {
    let number = |name, usual| env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (slots, length) = (number("SLOTS", 2000), Duration::from_secs(number("LENGTH", 80) as u64));
    let trials = slots * length.as_secs() as usize / 2;
    for command in ["run", "night", "tuning"] {
        let team = "solvers.a.command = 'true {best}'\nsolvers.b.command = 'true'";
        let contest = Contest::new(2000, if command == "night" { team } else { "" });
        let (mut options, busy) =
            (contest.options().cores(slots), Arc::new(Mutex::new(Duration::ZERO)));
        let (trial_time, used) = (Duration::from_secs(2), busy.clone());
        let solve = move |spec: &TrialSpec, _: &str| {
            *used.lock() += trial_time.min(spec.limit);
            let penalty = 1000.0 * (weight_of(spec) - 6.0).powi(2);
            Act::Finish(scoring(100_000 - penalty as u64 + spec.seed % 1000))
        };
        let simulation = Simulation { slots, start_up: Duration::from_secs(1), trial_time, solve };
        let began = Instant::now();
        if command == "tuning" {
            let asked =
                TuningOptions { runs: Some(trials), length: None, is_seeded: true, by: Vec::new() };
            let mut tuning = PreparedTuning::new(options, asked).unwrap();
            simulate(&mut tuning.prepared, simulation);
            tuning.run(&Cancel::default()).unwrap();
        } else {
            match command {
                "night" => options.night = Some(NightEnd::After(began + length)),
                _ => (options.fresh, options.repeats) = (true, Some((trials / 2000).max(2) as u32)),
            }
            let mut prepared = Prepared::new(options).unwrap();
            simulate(&mut prepared, simulation);
            prepared.run(&Cancel::default()).unwrap();
        }
        let (took, busy) = (began.elapsed().as_secs_f64(), busy.lock().as_secs_f64());
        let share = 100.0 * busy / took / slots as f64;
        println!("{command}: {slots} slots were {share:.1}% busy over {took:.1} s");
    }
}
