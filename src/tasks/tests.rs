//! A model of the store: whatever happens, each slot gives back the best answer ever saved for it.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use super::purchases::is_among;
use super::{OpenTask, TaskFile, TaskKind};
use crate::base::{Error, ParseError, Rng};
use crate::puzzles::Kind;
use crate::scene::Scene;
use crate::solve::{Cancel, Input, Item, Puzzle, Rejection, Score, Strategy};
use crate::store::{Entry, Judge, Slot, Standing, Writer, cut_off};

const VERSIONS: usize = 2;
const PURCHASES: [&str; 4] = ["", "B", "C", "CC"];

thread_local! {
    /// The judge crashes once it has given this many verdicts.
    static VERDICTS_LEFT: Cell<u32> = const { Cell::new(u32::MAX) };
}

/// The task is its version. An answer is its cost in each version, 0 for invalid, and its needs.
struct Toy {
    version: usize,
    purchases: String,
}

impl Puzzle for Toy {
    const NAME: &'static str = "toy";
    const EXTENSION: &'static str = "desc";
    const AUTO: &'static [Strategy<Self>] = &[];
    const ITEMS: &'static [Item] = &[Item { letter: 'B', price: 100, doubt: 0.0 }];

    fn purchases_enough_for(_: &str) -> String {
        "BCC".into()
    }

    fn recognises(_: &Input) -> bool {
        false
    }

    fn parse(input: &Input) -> Result<Self, ParseError> {
        Ok(Self { version: input.text.parse().unwrap(), purchases: input.purchases.into() })
    }

    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        let Some(left) = VERDICTS_LEFT.get().checked_sub(1) else {
            std::panic::resume_unwind(Box::new("the judge crashed"));
        };
        VERDICTS_LEFT.set(left);
        let words: Vec<_> = answer.split(' ').collect();
        let cost = words[self.version].parse().unwrap();
        let is_valid = cost > 0 && is_among(words[VERSIONS], &self.purchases);
        is_valid.then_some(Score::Cost(cost)).ok_or(Rejection("invalid".into()))
    }

    fn generate(_: &mut Rng, _: Option<usize>) -> Result<String, String> {
        unreachable!()
    }

    fn scene(&self, _: Option<&str>) -> Scene {
        unreachable!()
    }

    fn size(&self) -> (usize, usize) {
        (1, 1)
    }
}

struct Store {
    _folder: TempDir,
    file: TaskFile,
}

impl Store {
    fn new() -> Self {
        static KIND: Kind = Kind::of::<Toy>();
        // Thousands of syncs are slow on a disk.
        let folder = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let (path, slot) = (folder.path().join("a.desc"), Slot::new(folder.path().join("a.sol")));
        let (name, kind) = ("a.desc".into(), TaskKind::BuiltIn(&KIND));
        let store = Self {
            file: TaskFile { name, path, kind, slot, rival: None, chosen: None },
            _folder: folder,
        };
        store.edit(0);
        store
    }

    fn edit(&self, version: usize) {
        fs::write(&self.file.path, version.to_string()).unwrap();
    }

    fn buy(&self, purchases: &str) {
        fs::write(self.file.path.with_extension("buy"), purchases).unwrap();
    }

    /// One command that offers answers in turn, as a run or a merge does. `on_safe` hears of each
    /// that the store has taken charge of.
    fn offer(
        &self,
        purchases: Option<&str>,
        answers: &[String],
        mut on_safe: impl FnMut(&OpenTask, u64),
    ) {
        let (writer, task) = (writer(), self.file.open_with(purchases).unwrap());
        let left = VERDICTS_LEFT.replace(u32::MAX);
        let judge = self.file.open_with(purchases).unwrap();
        let entries: Vec<_> = answers.iter().flat_map(|it| judge.check(it.as_bytes())).collect();
        VERDICTS_LEFT.set(left);
        if self.file.recover(&writer, &task).is_err() {
            return;
        }
        for entry in entries {
            let saved = self.file.keep(&writer, &task, &entry).map(drop);
            let saved = saved.or_else(|error| {
                let told = self.file.put_off(&writer, &task, &entry.bytes, error.clone());
                if told == error { Err(error) } else { Ok::<_, Error>(()) }
            });
            if saved.is_ok() {
                on_safe(&task, entry.score.value().unwrap() as u64);
            }
        }
    }

    fn recover(&self) -> Option<Entry> {
        self.file.recover(&writer(), &self.file.open().unwrap()).unwrap()
    }

    fn kept(&self) -> Option<Entry> {
        self.file.slot.load(&self.file.open().unwrap()).unwrap().valid()
    }
}

fn writer() -> Writer {
    Writer::new(Cancel::default(), drop)
}

#[derive(Debug, Clone)]
enum Step {
    Edit(usize),
    Buy(&'static str),
    /// A run has the user's purchases, and a merge brings its own.
    Offer {
        purchases: Option<&'static str>,
        answers: Vec<String>,
        mishap: Mishap,
    },
}

#[derive(Debug, Clone, Copy)]
enum Mishap {
    None,
    JudgeFailsAfter(u32),
    StoppedAfter(usize),
}

fn steps() -> impl proptest::strategy::Strategy<Value = Vec<Step>> {
    use proptest::strategy::Strategy;
    let purchases = || proptest::sample::select(&PURCHASES[..]);
    let cost = || prop_oneof![1 => Just(0), 3 => 1..60_u64];
    let answer = (cost(), cost(), purchases()).prop_map(|(a, b, needs)| format!("{a} {b} {needs}"));
    let mishap = prop_oneof![
        3 => Just(Mishap::None),
        1 => (0..6_u32).prop_map(Mishap::JudgeFailsAfter),
        1 => (0..25_usize).prop_map(Mishap::StoppedAfter),
    ];
    let offer = (
        proptest::option::weighted(0.3, purchases()),
        proptest::collection::vec(answer, 0..8),
        mishap,
    )
        .prop_map(|(purchases, answers, mishap)| Step::Offer { purchases, answers, mishap });
    let step = prop_oneof![4 => offer, 1 => (0..VERSIONS).prop_map(Step::Edit), 2 => purchases().prop_map(Step::Buy)];
    proptest::collection::vec(step, 1..25)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_slot_gives_back_the_best_answer_ever_saved_for_it(steps in steps()) {
        let store = Store::new();
        let mut best: HashMap<(Vec<u8>, String), u64> = HashMap::new();
        for step in steps {
            let (purchases, answers, mishap) = match step {
                Step::Edit(version) => { store.edit(version); continue }
                Step::Buy(purchases) => { store.buy(purchases); continue }
                Step::Offer { purchases, answers, mishap } => (purchases, answers, mishap),
            };
            let mut offer = || store.offer(purchases, &answers, |task, cost| {
                let best = best.entry((task.bytes.clone(), task.purchases.clone())).or_insert(cost);
                *best = cost.min(*best);
            });
            match mishap {
                Mishap::None => offer(),
                Mishap::JudgeFailsAfter(count) => { VERDICTS_LEFT.set(count); offer() }
                Mishap::StoppedAfter(count) => drop(cut_off(count, offer)),
            }
            VERDICTS_LEFT.set(u32::MAX);
        }
        let mut best: Vec<_> = best.into_iter().collect();
        best.sort();
        for ((task, purchases), cost) in best {
            fs::write(&store.file.path, &task).unwrap();
            store.buy(&purchases);
            let kept = store.recover();
            prop_assert_eq!(&kept, &store.kept());
            let kept = kept.and_then(|kept| kept.score.value());
            prop_assert!(kept.is_some_and(|kept| kept <= cost as f64), "{kept:?} for {cost} with {purchases:?}");
        }
    }
}

#[test]
fn a_save_that_is_cut_off_at_any_operation_leaves_the_old_state_or_the_new() {
    let proved = |store: &Store, text: &str| {
        let entry = store.file.open().unwrap().check(text.as_bytes()).unwrap();
        Entry { standing: Standing::Proved, ..entry }
    };
    // What the slot held for version 0, and the version that the new answer is for.
    for (old, version) in [(None, 0), (Some("9 9 "), 0), (Some("9 0 "), 1)] {
        for operations in 0.. {
            let store = Store::new();
            let keep =
                |entry: &Entry| store.file.keep(&writer(), &store.file.open().unwrap(), entry);
            let old = old.map(|text| proved(&store, text)).inspect(|old| drop(keep(old).unwrap()));
            store.edit(version);
            let (before, new) =
                (store.kept(), proved(&store, if version == 0 { "5 5 " } else { "0 5 " }));
            let mut is_saved = false;
            let was_cut = cut_off(operations, || is_saved = keep(&new).is_ok());
            let expected = if is_saved { Some(new) } else { before };
            assert_eq!(store.kept(), expected, "{old:?} after {operations} operations");
            if version == 1 {
                store.edit(0);
                assert_eq!(store.recover().map(|it| it.bytes), old.map(|it| it.bytes));
            }
            if !was_cut {
                assert!(is_saved && operations > 6, "{operations}");
                break;
            }
        }
    }
}

#[test]
fn a_night_of_small_gains_does_not_push_out_the_best_of_the_night_before() {
    let store = Store::new();
    for night in (1..=20).rev() {
        let answers: Vec<_> =
            (0..30).rev().map(|gain| format!("{} 0 ", night * 100 + gain)).collect();
        store.offer(None, &answers, |_, _| {});
    }
    let former = store.file.slot.former(&store.file.open().unwrap()).unwrap();
    let costs: Vec<_> = former.iter().map(|it| it.entry.score.to_string()).collect();
    assert_eq!(costs[..7], ["101", "102", "200", "300", "400", "500", "600"]);
    assert!(costs.len() <= 8, "{costs:?}");
}
