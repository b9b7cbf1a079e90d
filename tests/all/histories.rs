//! Random histories, made through the real commands. On each, every command and the report's data
//! must give the figures of the naive reference below, which follows `docs/results.md`.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rustix::process::Signal;
use serde_json::Value;

use crate::common::{CORRIDOR, Sandbox, wait_for};

const TASKS: usize = 7;
/// Each call takes the next line of its task's plan: a score, or a way to fail.
const SOLVER: &str = "read task; echo >> calls/$task
line=$(sed -n \"$(wc -l < calls/$task)p\" plan/$task)
case $line in crash) exit 3;; hang) touch hung; sleep 600;; *) echo $line; esac";
const JUDGE: &str = "read a < $1; case $a in *[0-9]) echo Score = $a;; *) echo Wrong; esac";

/// One run's seeds on each task that it finished. None is a failure.
type Seeds = BTreeMap<usize, Vec<Option<i64>>>;

struct Reference {
    is_max: bool,
    formula: &'static str,
    runs: Vec<Seeds>,
    /// By task: the kept scores that runs met or left.
    seen: [Vec<i64>; TASKS],
    /// By task: the score in its answer file now.
    kept: [Option<i64>; TASKS],
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

impl Reference {
    /// Higher is better, and a failure is below every score.
    fn merit(&self, score: Option<i64>) -> Option<i64> {
        score.map(|score| if self.is_max { score } else { -score })
    }

    fn share(&self, task: usize, score: Option<i64>) -> f64 {
        let Some(own) = self.merit(score) else { return 0.0 };
        let of_runs = self.runs.iter().filter_map(|run| run.get(&task)).flatten().copied();
        let others = self.seen[task].iter().map(|&score| Some(score)).chain([self.kept[task]]);
        let known: Vec<_> = of_runs.chain(others).filter_map(|score| self.merit(score)).collect();
        let best = *known.iter().max().unwrap();
        let size = if best == 0 { 1.0 } else { best.abs() as f64 };
        match known.iter().all(|&merit| merit >= 0) {
            _ if own == best => 1.0,
            true => own as f64 / best as f64,
            false => size / (size + (best - own) as f64),
        }
    }

    fn place(&self, task: usize, score: Option<i64>) -> f64 {
        let ahead = |other: &Option<i64>| {
            (1.0 + f64::from(self.merit(*other).cmp(&self.merit(score)) as i8)) / 2.0
        };
        let runs = self.runs.iter().filter_map(|run| run.get(&task));
        let parts: Vec<_> = runs.map(|seeds| mean(seeds.iter().map(ahead))).collect();
        score.map_or(0.0, |_| 1.0 - (parts.iter().sum::<f64>() - 0.5) / parts.len() as f64)
    }

    /// A run's total on those of its tasks that `other` has too.
    fn total(&self, run: usize, other: usize) -> f64 {
        let part = |task, score: Option<i64>| match self.formula {
            "relative" => self.share(task, score),
            "rank" => self.place(task, score),
            _ => score.unwrap_or(0) as f64,
        };
        let tasks = self.runs[run].iter().filter(|(task, _)| self.runs[other].contains_key(task));
        let parts = tasks.map(|(&task, seeds)| mean(seeds.iter().map(|&score| part(task, score))));
        if self.formula == "sum" { parts.sum() } else { mean(parts) }
    }
}

struct History {
    sandbox: Sandbox,
    rng: TestRng,
    reference: Reference,
    /// What has been done, for the message of a failure.
    acts: Vec<String>,
    /// Each run's counts of new, improved and failed tasks in its summary, while they still hold.
    counts: Vec<Option<[Value; 3]>>,
    /// The least and the greatest score that the solver gives.
    range: (i64, i64),
}

impl History {
    fn new(seed: u8) -> Self {
        let sandbox = Sandbox::new();
        (0..TASKS).for_each(|task| sandbox.write(&format!("in/{task}.txt"), format!("{task}\n")));
        sandbox.write("in/mine.desc", CORRIDOR);
        sandbox.write("best/mine.sol", "ZZZZZZDDDD");
        sandbox.write("solver.sh", SOLVER);
        sandbox.write("judge.sh", JUDGE);
        let reference = Reference {
            is_max: seed.is_multiple_of(2),
            formula: ["relative", "sum", "rank"][usize::from(seed) % 3],
            runs: Vec::new(),
            seen: Default::default(),
            kept: [None; TASKS],
        };
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let range = [(0, 9), (-5, 5), (-9, 0), (100, 120)][usize::from(seed + seed / 4) % 4];
        let acts = vec![format!("seed {seed}")];
        let history = Self { sandbox, rng, reference, acts, counts: Vec::new(), range };
        history.configure();
        history
    }

    fn configure(&self) {
        let Reference { is_max, formula, .. } = self.reference;
        let config = format!(
            "directory = 'in'\nsolutions = 'best'\n[kind.own]\ntasks = '*.txt'\nsolver = 'sh solver.sh'\n\
             judge = 'sh judge.sh {{answer}}'\nscore = 'Score = (\\S+)'\ninvalid = 'Wrong'\n\
             goal = '{}'\ntotal = '{formula}'\n",
            if is_max { "max" } else { "min" }
        );
        self.sandbox.write("runner.toml", config);
    }

    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn score(&mut self) -> i64 {
        self.range.0 + self.below((self.range.1 - self.range.0 + 1) as usize) as i64
    }

    fn act(&mut self) {
        let task = self.below(TASKS);
        let act =
            ["run", "run", "repeat", "killed", "merge", "delete", "goal", "buy"][self.below(8)];
        self.acts.push(format!("{act} {task}"));
        match act {
            "run" => self.run(1, None),
            "repeat" => self.run(2, None),
            "killed" => self.run(1, Some(task)),
            "merge" => {
                let score = self.score();
                self.sandbox.write(&format!("theirs/{task}.txt.sol"), format!("{score}\n"));
                self.sandbox.run("merge theirs").exits(0);
            }
            "delete" => drop(fs::remove_file(self.sandbox.path(&format!("best/{task}.txt.sol")))),
            "goal" => {
                self.reference.is_max ^= true;
                self.counts.fill(None);
                self.configure();
            }
            _ => {
                self.sandbox.write("rich/mine.sol", format!("{}FDDD", "Z".repeat(task / 4)));
                self.sandbox.write("rich/mine.buy", "F");
                self.sandbox.run("merge rich").exits(0);
            }
        }
        self.read_kept();
    }

    fn read_kept(&mut self) {
        let read = |task| fs::read_to_string(self.sandbox.path(&format!("best/{task}.txt.sol")));
        self.reference.kept = std::array::from_fn(|task| read(task).ok()?.trim().parse().ok());
    }

    /// A run that is killed when it comes to the task `hang`, if there is one.
    fn run(&mut self, seeds: usize, hang: Option<usize>) {
        let mut plan = Seeds::new();
        for task in 0..TASKS {
            let scores: Vec<_> =
                (0..seeds).map(|_| (self.below(7) > 0).then(|| self.score())).collect();
            let failure = ["crash", "nonsense"][task % 2];
            let lines =
                scores.iter().map(|it| it.map_or(failure.into(), |it| it.to_string()) + "\n");
            let lines =
                if hang == Some(task) { "hang\n".into() } else { lines.collect::<String>() };
            self.sandbox.write(&format!("plan/{task}"), lines);
            self.sandbox.write(&format!("calls/{task}"), "");
            plan.insert(task, scores);
        }
        let run = self.reference.runs.len();
        let flags = format!("--only '*.txt' --name r{run} --repeat {seeds} --cores 1 --json");
        let running = self.sandbox.start(&flags);
        if hang.is_some() {
            wait_for(|| self.sandbox.exists("hung"));
            running.signal(Signal::KILL);
            fs::remove_file(self.sandbox.path("hung")).unwrap();
        }
        let summary = running.finish().json_of("summary").pop();
        // Which trials a killed run has recorded, and what was kept, is no figure but an input.
        plan.retain(|task, _| {
            let attempts = self.sandbox.run(&format!("history {task} --json")).json_of("attempt");
            let attempt = attempts.into_iter().find(|it| it["name"] == format!("r{run}"));
            let kept = attempt.iter().flat_map(|it| [&it["start"], &it["kept"]]);
            self.reference.seen[*task].extend(kept.filter_map(Value::as_i64));
            attempt.is_some()
        });
        assert!(hang.is_some() || plan.len() == TASKS);
        self.reference.runs.push(plan);
        self.counts.push(summary.as_ref().map(counts));
        self.read_kept();
        if let Some(summary) = summary {
            self.expect(
                "the summary",
                &summary["totals"][0]["total"],
                self.reference.total(run, run),
            );
        }
    }

    #[track_caller]
    fn expect(&self, what: &str, found: &Value, expected: f64) {
        let number = found.as_f64().or_else(|| found.as_str()?.parse().ok());
        let is_near = number.is_some_and(|number| (number - expected).abs() < 1e-9);
        assert!(is_near, "{what} has {found}, and not {expected}, after {:?}", self.acts);
    }

    fn check(&self) {
        let (run, reference) = (|line: &str| self.sandbox.run(line), &self.reference);
        let kept = reference.kept.iter().flatten().sum::<i64>() as f64;
        let mine = if self.sandbox.exists("best/bought/F/mine.sol") {
            self.sandbox.read("best/bought/F/mine.sol").trim().len()
        } else {
            self.sandbox.read("best/mine.sol").trim().len()
        };
        run("report --output site --coins 300").exits(0);
        let (page, totals) =
            (self.sandbox.report(), run("scores --coins 300 --json").json_of("total"));
        for (at, expected) in [kept, mine as f64].into_iter().enumerate() {
            let card = &page.overview()["kept"][at];
            if totals[at]["answered"] != 0 {
                self.expect("scores", &totals[at]["sum"], expected);
                self.expect("the report", &card["total"], expected);
                self.expect(
                    "the plot",
                    &card["history"].as_array().unwrap().last().unwrap()["total"],
                    expected,
                );
            }
        }

        let listed = run("history --json").json_of("run");
        let tried: Vec<_> =
            (0..listed.len()).filter(|&at| !reference.runs[at].is_empty()).collect();
        let (last, columns) = (*tried.last().unwrap(), page.runs());
        for &at in &tried {
            let column = columns.as_array().unwrap().iter().find(|it| it["step"] == at).unwrap();
            let (own, total) =
                (run(&format!("scores --run r{at} --json")), reference.total(at, at));
            self.expect("history", &listed[at]["totals"][0]["total"], total);
            self.expect("scores --run", &own.json_of("total")[0]["total"], total);
            self.expect("the report's run", &column["total"]["total"], total);
            let (alone, history) = (page.compare(Some((at, None))), page.history());
            let shown = alone["tasks"].as_array().unwrap().iter().map(|it| &it["results"][0]);
            let shown = shown.filter(|it| !it.is_null());
            for (((task, seeds), line), shown) in
                reference.runs[at].iter().zip(own.json_of("task")).zip(shown)
            {
                let share = mean(seeds.iter().map(|&score| reference.share(*task, score)));
                self.expect("a task of scores --run", &line["relative"], share);
                self.expect("a task of the report", &shown["share"], share);
            }
            let points = history.as_array().unwrap().iter();
            let point = points.filter(|it| it["cause"] == "run" && it["step"] == at);
            for other in point.map(counts).chain(self.counts[at].clone()) {
                assert_eq!(counts(&listed[at]), other, "run {at} after {:?}", self.acts);
            }
            if at != last {
                self.check_pair([at, last], &page.compare(Some((last, Some(at))))["versus"]);
            }
            if let Some(baseline) = column["versus"]["against"].as_u64() {
                self.check_pair([baseline as usize, at], &column["versus"]);
            }
        }
    }

    fn check_pair(&self, [old, new]: [usize; 2], shown: &Value) {
        let pair = &self.sandbox.run(&format!("compare r{old} r{new} --json")).json_of("pair")[0];
        for field in ["tasks", "wins", "ties", "losses", "mean", "verdict", "basis"] {
            assert_eq!(pair[field], shown[field], "{field} after {:?}", self.acts);
        }
        if pair["tasks"] == 0 {
            return;
        }
        let totals = [self.reference.total(old, new), self.reference.total(new, old)];
        for (side, total) in totals.into_iter().enumerate() {
            self.expect("compare", &pair["totals"][side]["total"], total);
            self.expect("the report's verdict", &shown["totals"][side]["total"], total);
        }
        if self.reference.formula != "sum" && totals[0] > 0.0 {
            self.expect("the ratio", &pair["mean"]["ratio"], totals[1] / totals[0]);
        }
        let runs = [old, new].map(|run| &self.reference.runs[run]);
        if runs.iter().all(|run| run.values().all(|seeds| seeds.len() == 1)) {
            let merit = |seeds: &Vec<_>| self.reference.merit(seeds[0]);
            let is_win = |(task, new): (&usize, _)| {
                runs[0].get(task).is_some_and(|it| merit(new) > merit(it))
            };
            self.expect(
                "the wins",
                &pair["wins"],
                runs[1].iter().filter(|&it| is_win(it)).count() as f64,
            );
        }
    }
}

fn counts(line: &Value) -> [Value; 3] {
    ["new", "improved", "failed"].map(|status| line[status].clone())
}

/// `RUNNER_HISTORIES=200` tries more of them.
#[test]
fn every_command_gives_the_figures_of_the_reference() {
    let count = std::env::var("RUNNER_HISTORIES").map_or(6, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut history = History::new(seed);
        history.run(1, None);
        (0..7).for_each(|_| history.act());
        history.check();
    }
}
