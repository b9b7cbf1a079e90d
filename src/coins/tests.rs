//! A model of the slots for purchases: each set gives back the best answer ever saved for it.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use super::settle;
use crate::solve::Cancel;
use crate::store::Entry;
use crate::tasks::{Folder, Selection, TaskFile};

const PURCHASES: [&str; 4] = ["", "F", "FF", "FL"];
/// Down a corridor on foot, and with one or two sets of wheels.
const ROUTES: [&str; 3] = ["DDDDDDDDDD", "FDDDDD", "FFDDDDD"];

#[derive(Debug, Clone)]
enum Step {
    Buy(&'static str),
    /// A run has the user's purchases, and a merge brings its own. The number is of idle steps.
    Offer(Option<&'static str>, &'static str, usize),
}

/// The one task, as a new command that writes finds it.
fn task_file(folder: &TempDir) -> TaskFile {
    let selection = Selection { path: Some(folder.path().into()), ..Selection::default() };
    let file = Folder::find(&selection).unwrap().tasks.remove(0);
    file.store.allow_writing(Cancel::default(), drop);
    file
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let purchases = || prop::sample::select(&PURCHASES[..]);
    let offer =
        (prop::option::weighted(0.3, purchases()), prop::sample::select(&ROUTES[..]), 0..9_usize);
    let offer = offer.prop_map(|(purchases, route, idle)| Step::Offer(purchases, route, idle));
    prop::collection::vec(prop_oneof![2 => offer, 1 => purchases().prop_map(Step::Buy)], 1..20)
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 32, ..Config::default()
    })]

    #[test]
    fn each_set_of_purchases_gives_back_its_best_answer(steps in steps()) {
        let folder = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let buy = |purchases: &str| fs::write(folder.path().join("a.buy"), purchases).unwrap();
        fs::write(folder.path().join("a.desc"), "(0,0),(12,0),(12,1),(0,1)#(0,0)##").unwrap();
        let mut best = BTreeMap::new();
        for step in steps {
            let (purchases, answer) = match step {
                Step::Buy(purchases) => { buy(purchases); continue }
                Step::Offer(purchases, route, idle) => (purchases, "Z".repeat(idle) + route),
            };
            let file = task_file(&folder);
            let task = file.open_with(purchases).unwrap();
            settle(&file, &task).unwrap();
            if let Ok(entry) = Entry::checked(&task, answer.as_bytes()) {
                let time = entry.score.value().unwrap();
                file.offer(&task, entry).unwrap();
                best.entry(task.variant).and_modify(|best| *best = time.min(*best)).or_insert(time);
            }
        }
        for (purchases, time) in best {
            buy(&purchases);
            let file = task_file(&folder);
            let task = file.open().unwrap();
            let kept = settle(&file, &task).unwrap().valid().and_then(|kept| kept.score.value());
            prop_assert!(kept.is_some_and(|kept| kept <= time), "{kept:?} for {time} with {purchases:?}");
        }
    }
}
