//! A model of the store: whatever happens, the best answer that it has seen is kept or can be
//! restored. `scripts/break_invariants.py` shows that these tests fail if an invariant is broken.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use crate::base::{Digest, Error};
use crate::solve::{Cancel, Goal, Measure, Score};
use crate::store::disk::cut_off;
use crate::store::{
    CopySelection, Entry, Judge, Judged, Kept, Refusal, Scoring, Slot, Standing, Store,
};

const VERSIONS: usize = 3;
const JUDGES: usize = 2;
const SLOTS: [&str; 2] = ["a.sol", "b.sol"];

/// Its score for each version of a task under each judge; 0 is invalid.
type Answer = [[u8; JUDGES]; VERSIONS];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Contest {
    Judged,
    /// The judge's version does not show its changes, as when it reads a file that nobody named.
    HiddenChanges,
    WithoutJudge,
}

/// A task, as one command reads it.
struct Task {
    contest: Contest,
    version: usize,
    judge: usize,
    goal: Goal,
    /// The judge crashes once it has given this many verdicts.
    verdicts_left: Cell<u32>,
}

impl Task {
    fn points(&self, answer: &[u8]) -> Option<u8> {
        answer.get(self.version * JUDGES + self.judge).copied().filter(|&points| points > 0)
    }

    /// Higher for a better answer, under the present judge and goal.
    fn worth(&self, answer: &[u8]) -> Option<i32> {
        self.points(answer)
            .map(|it| if self.goal == Goal::Max { it.into() } else { -i32::from(it) })
    }

    /// As the solver's trial hands it over.
    fn judged(&self, answer: &Answer) -> Judged {
        let (bytes, version) = (answer.as_flattened(), self.version());
        match self.points(bytes).map(|points| score(points, self.goal)) {
            Some(score) => Judged::accepted(
                self,
                Entry { score, bytes: bytes.into(), standing: Standing::Judged },
            ),
            None => {
                let refusal = Refusal::Invalid("0".into());
                Judged {
                    version,
                    answer: Err(crate::store::Refused { bytes: bytes.into(), refusal }),
                    is_reported: false,
                }
            }
        }
    }
}

fn score(points: u8, goal: Goal) -> Score {
    Score::Measure(Measure { number: points.into(), goal })
}

impl Judge for Task {
    fn check(&self, answer: &[u8]) -> Result<Score, Refusal> {
        assert_ne!(self.contest, Contest::WithoutJudge);
        let left = self.verdicts_left.get().checked_sub(1);
        self.verdicts_left.set(left.ok_or(Refusal::JudgeFailed("it crashed".into()))?);
        self.points(answer).map(|it| score(it, self.goal)).ok_or(Refusal::Invalid("0".into()))
    }

    fn scoring(&self) -> Scoring {
        match self.contest {
            Contest::WithoutJudge => Scoring::Claimed(self.goal),
            _ => Scoring::Program(self.goal),
        }
    }

    fn version(&self) -> String {
        match self.contest {
            Contest::Judged => self.judge.to_string(),
            Contest::HiddenChanges => "same".into(),
            Contest::WithoutJudge => Scoring::CLAIM.into(),
        }
    }

    fn digest(&self) -> Digest {
        Digest::of([&[self.version as u8][..]])
    }

    fn prepare_save(&self) -> Result<(), Error> {
        Ok(())
    }

    fn has_copy(&self, _: &str) -> bool {
        false
    }
}

#[derive(Debug, Clone)]
enum Act {
    /// One command offers these answers in turn.
    Run(usize, Vec<Answer>, Failure),
    /// One command stages them all against the same file, as a sweep on many cores does.
    Sweep(usize, Vec<Answer>),
    Overwrite(usize, Answer),
    Delete(usize),
    SwapNames,
    Regenerate(usize),
    ChangeGoal,
    ChangeJudge,
    /// Of the listed answers, this one.
    Restore(usize, usize),
    Prune,
    LoseDatabase,
    DamageDatabase,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Failure {
    None,
    JudgeCrashesAfter(u32),
    KilledAfter(usize),
}

struct World {
    folder: TempDir,
    contest: Contest,
    /// The version of the task that each slot is for.
    versions: [usize; 2],
    judge: usize,
    goal: Goal,
    /// By version and judge: what the store has been shown, and which of that is not withdrawn.
    seen: HashMap<(usize, usize), Vec<Vec<u8>>>,
    active: HashMap<(usize, usize), Vec<Vec<u8>>>,
    /// The version for which each slot last had a file when a command looked.
    had_file: [Option<usize>; 2],
}

impl World {
    fn new(contest: Contest) -> Self {
        // Thousands of syncs are slow on a disk.
        let folder = TempDir::new_in("/dev/shm").or_else(|_| TempDir::new()).unwrap();
        let (seen, active, had_file) = Default::default();
        Self {
            folder,
            contest,
            versions: [0, 1],
            judge: 0,
            goal: Goal::Max,
            seen,
            active,
            had_file,
        }
    }

    fn task(&self, slot: usize) -> Task {
        let Self { contest, judge, goal, .. } = *self;
        Task { contest, version: self.versions[slot], judge, goal, verdicts_left: u32::MAX.into() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn slot(&self, slot: usize) -> Slot {
        Slot::new(self.path(SLOTS[slot]))
    }

    fn file(&self, slot: usize) -> Option<Vec<u8>> {
        self.slot(slot).read().unwrap()
    }

    fn reader(&self) -> Store {
        Store::new(self.folder.path(), [])
    }

    /// A command that is past its first checks of cached scores, and so trusts most of them.
    fn writer(&self) -> Store {
        let store = self.reader();
        store.allow_writing(Cancel::default(), drop);
        while store.score_cache.wants_check() {}
        store
    }

    fn act(&mut self, act: Act) {
        match act {
            Act::Run(slot, answers, mishap) => {
                self.command(slot, &answers, mishap, |store, place, task| {
                    store.settle(place, task)?;
                    answers
                        .iter()
                        .try_for_each(|it| store.offer(place, task, &task.judged(it)).map(drop))
                })
            }
            Act::Sweep(slot, answers) => {
                self.command(slot, &answers, Failure::None, |store, place, task| {
                    store.settle(place, task)?;
                    let mut waiting: Vec<_> = answers.iter().map(|it| task.judged(it)).collect();
                    while !waiting.is_empty() {
                        let staged =
                            waiting.iter().map(|it| store.stage(place, task, Some(it))).collect();
                        let mut results = store.commit(staged).into_iter();
                        waiting.retain(|_| results.next().unwrap().unwrap().is_none());
                    }
                    Ok(())
                })
            }
            Act::Overwrite(slot, answer) => {
                fs::write(self.slot(slot).path(), answer.as_flattened()).unwrap()
            }
            Act::Delete(slot) => drop(fs::remove_file(self.slot(slot).path())),
            Act::SwapNames => self.versions.reverse(),
            Act::Regenerate(slot) => self.versions[slot] = 3 - self.versions[0] - self.versions[1],
            Act::ChangeGoal => {
                self.goal = if self.goal == Goal::Max { Goal::Min } else { Goal::Max }
            }
            Act::ChangeJudge if self.contest == Contest::WithoutJudge => {}
            Act::ChangeJudge => self.judge = 1 - self.judge,
            Act::Restore(slot, place) => self.restore(slot, place),
            Act::Prune => self.writer().own().prune(0).unwrap(),
            Act::LoseDatabase | Act::DamageDatabase => {
                let _ = fs::remove_dir_all(self.path(".runner"));
                if matches!(act, Act::DamageDatabase) {
                    fs::create_dir(self.path(".runner")).unwrap();
                    fs::write(self.path(".runner/store.db"), [b'?'; 5000]).unwrap();
                }
                (self.seen, self.active, self.had_file) = Default::default();
            }
        }
    }

    fn command(
        &mut self,
        slot: usize,
        answers: &[Answer],
        mishap: Failure,
        work: impl Fn(&Store, &Slot, &Task) -> Result<(), Error>,
    ) {
        let (task, before, mut result) = (self.task(slot), self.file(slot), Ok(()));
        let was_unscored =
            matches!(self.reader().load(&self.slot(slot), &task), Ok(Kept::Unscored(_)));
        let mut run = || result = work(&self.writer(), &self.slot(slot), &task);
        match mishap {
            Failure::None => run(),
            Failure::JudgeCrashesAfter(count) => {
                task.verdicts_left.set(count);
                run();
            }
            Failure::KilledAfter(count) => drop(cut_off(count, run)),
        }
        let after = self.file(slot);
        let worth = |file: &Option<Vec<u8>>| task.worth(file.as_ref()?);
        if self.contest != Contest::WithoutJudge {
            assert!(worth(&after) >= worth(&before), "{before:?} was replaced by {after:?}");
        }
        assert!(!was_unscored || after == before, "{before:?} had no score, and was replaced");
        assert!(after.is_some() || before.is_none(), "the file has gone");

        // After a mishap, nothing is known of what the command noticed.
        if before.is_none() && self.had_file[slot] == Some(task.version) || mishap != Failure::None
        {
            self.withdraw_all(task.version);
        }
        if mishap != Failure::None {
            self.had_file[slot] = self.had_file[slot]
                .filter(|&it| it == task.version)
                .or(after.map(|_| task.version));
            self.active.clear();
            return;
        }
        result.unwrap();
        let found = before.filter(|_| self.contest != Contest::WithoutJudge);
        self.show(&task, answers.iter().map(|it| it.as_flattened().to_vec()).chain(found));
        self.had_file[slot] = after.as_ref().map(|_| task.version);
        if !was_unscored && self.contest != Contest::HiddenChanges {
            let best = self.active[&(task.version, task.judge)]
                .iter()
                .filter_map(|it| task.worth(it))
                .max();
            assert!(
                worth(&after) >= best,
                "the file holds {after:?}, and the best is worth {best:?}"
            );
        }
    }

    fn restore(&mut self, slot: usize, place: usize) {
        let (task, file) = (self.task(slot), self.slot(slot));
        let mut listed = self.reader().archived(&file, &task).unwrap();
        listed.retain(|answer| answer.score.is_some());
        let Some(chosen) = listed.get(place % listed.len().max(1)) else { return };
        let before = self.file(slot).filter(|_| self.contest != Contest::WithoutJudge);
        self.writer().restore(&file, &task, chosen.digest).unwrap();
        let kept = self.writer().settle(&file, &task).unwrap().valid();
        assert_eq!(kept.map(|entry| entry.digest()), Some(chosen.digest), "a run undid `restore`");
        self.show(&task, before.into_iter());
        self.withdraw_all(task.version);
        self.had_file[slot] = Some(task.version);
    }

    fn show(&mut self, task: &Task, answers: impl Iterator<Item = Vec<u8>> + Clone) {
        for record in [&mut self.seen, &mut self.active] {
            record.entry((task.version, task.judge)).or_default().extend(answers.clone());
        }
    }

    fn withdraw_all(&mut self, version: usize) {
        self.active.retain(|(other, _), _| *other != version);
    }

    /// Whatever the task, its name, the judge and the goal are by then.
    fn assert_every_best_can_be_restored(&mut self) {
        for ((version, judge), answers) in self.seen.clone() {
            for goal in [Goal::Min, Goal::Max] {
                (self.versions, self.judge, self.goal) =
                    ([version, (version + 1) % VERSIONS], judge, goal);
                let (store, task, slot) = (self.reader(), self.task(0), self.slot(0));
                let archived = store.archived(&slot, &task).unwrap().into_iter();
                let archived = archived
                    .filter(|it| it.score.is_some())
                    .flat_map(|it| store.content(&slot, it.digest));
                let kept = store.load(&slot, &task).unwrap().valid().map(|entry| entry.bytes);
                let available = archived.chain(kept).filter_map(|it| task.worth(&it)).max();
                let best = answers.iter().filter_map(|it| task.worth(it)).max();
                assert!(
                    available >= best,
                    "{available:?} for {best:?}: {version}, {judge}, {goal:?}"
                );
            }
        }
    }
}

fn acts() -> impl Strategy<Value = Vec<Act>> {
    let points = || prop_oneof![1 => Just(0), 4 => 1..60_u8];
    let answer = move || prop::array::uniform3(prop::array::uniform2(points()));
    let answers = move |most| prop::collection::vec(answer(), 0..most);
    let slot = || 0..2_usize;
    let mishap = prop_oneof![
        6 => Just(Failure::None),
        1 => (0..6_u32).prop_map(Failure::JudgeCrashesAfter),
        1 => (0..20_usize).prop_map(Failure::KilledAfter),
    ];
    let act = prop_oneof![
        16 => (slot(), answers(5), mishap).prop_map(|(slot, it, mishap)| Act::Run(slot, it, mishap)),
        6 => (slot(), answers(16)).prop_map(|(slot, it)| Act::Sweep(slot, it)),
        4 => (slot(), answer()).prop_map(|(slot, it)| Act::Overwrite(slot, it)),
        3 => slot().prop_map(Act::Delete),
        2 => Just(Act::SwapNames),
        2 => slot().prop_map(Act::Regenerate),
        3 => Just(Act::ChangeGoal),
        3 => Just(Act::ChangeJudge),
        3 => (slot(), 0..8_usize).prop_map(|(slot, place)| Act::Restore(slot, place)),
        4 => Just(Act::Prune),
        1 => prop_oneof![Just(Act::LoseDatabase), Just(Act::DamageDatabase)],
    ];
    prop::collection::vec(act, 1..30)
}

fn play(contest: Contest, acts: Vec<Act>) -> World {
    let mut world = World::new(contest);
    acts.into_iter().for_each(|act| world.act(act));
    world
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default()
    })]

    #[test]
    fn the_best_answer_ever_seen_is_kept_or_can_be_restored(acts in acts()) {
        play(Contest::Judged, acts).assert_every_best_can_be_restored();
    }

    #[test]
    fn the_same_holds_for_a_kind_without_a_judge(acts in acts()) {
        play(Contest::WithoutJudge, acts).assert_every_best_can_be_restored();
    }

    /// Each command asserts that the file does not get worse.
    #[test]
    fn a_stale_cached_score_replaces_nothing(acts in acts()) {
        play(Contest::HiddenChanges, acts);
    }
}

fn worth(points: u8) -> Answer {
    [[points; JUDGES]; VERSIONS]
}

#[test]
fn a_deleted_answer_stays_away_until_it_is_restored() {
    let run = |points| Act::Run(0, vec![worth(points)], Failure::None);
    let mut world = play(Contest::Judged, vec![run(9), Act::Delete(0), run(5), run(4)]);
    assert_eq!(world.file(0), Some(vec![5; 6]));
    [Act::Restore(0, 1), run(6)].into_iter().for_each(|act| world.act(act));
    assert_eq!(world.file(0), Some(vec![9; 6]));
}

#[test]
fn a_file_outlasts_the_loss_of_the_database_and_a_regenerated_task() {
    let for_first_version = [[50, 50], [0, 0], [0, 0]];
    let run = |answer| Act::Run(0, vec![answer], Failure::None);
    let acts = [run(for_first_version), Act::LoseDatabase, Act::Regenerate(0), run(worth(7))];
    let mut world = play(Contest::Judged, acts.into());
    [Act::Prune, Act::Regenerate(0), run(worth(8))].into_iter().for_each(|act| world.act(act));
    assert_eq!(world.file(0).unwrap(), for_first_version.as_flattened());
}

#[test]
fn a_save_that_is_cut_off_at_any_operation_leaves_the_old_answer_or_the_new() {
    for operations in 0.. {
        let mut world = play(Contest::Judged, vec![Act::Overwrite(0, worth(5))]);
        let (task, slot, mut is_saved) = (world.task(0), world.slot(0), false);
        let save =
            || is_saved = world.writer().offer(&slot, &task, &task.judged(&worth(9))).is_ok();
        let was_cut = cut_off(operations, save);
        assert_eq!(world.file(0), Some(vec![if is_saved { 9 } else { 5 }; 6]), "{operations}");
        // The old answer is still there for the other goal.
        [Act::ChangeGoal, Act::Run(0, Vec::new(), Failure::None)]
            .into_iter()
            .for_each(|it| world.act(it));
        assert_eq!(world.file(0), Some(vec![5; 6]), "after {operations} operations");
        if !was_cut {
            assert!(is_saved && operations > 5, "{operations}");
            break;
        }
    }
}

#[test]
fn pruning_leaves_three_answers_at_each_end_and_a_night_cannot_grow_the_archive() {
    let answers = (1..=100).map(worth).collect();
    let world = play(Contest::Judged, vec![Act::Run(0, answers, Failure::None), Act::Prune]);
    let archived = world.reader().archived(&world.slot(0), &world.task(0)).unwrap();
    let scores: Vec<_> = archived.iter().map(|it| it.score.as_ref().unwrap().to_string()).collect();
    assert_eq!(scores, ["99", "98", "3", "2", "1"]);
}

#[test]
fn merges_in_any_order_and_number_give_the_same_archive() {
    let run = |points| Act::Run(0, vec![worth(points)], Failure::None);
    // The second store withdraws 9, and that must not cost the first its best.
    let first = play(Contest::Judged, vec![run(9), run(3)]);
    let second = play(Contest::Judged, vec![run(9), Act::Delete(0), run(7)]);
    for order in [[&first, &second, &first], [&second, &first, &second]] {
        let mut merged = World::new(Contest::Judged);
        for source in order {
            let copying = CopySelection { history: true, names: None };
            merged.writer().merge(source.folder.path(), merged.folder.path(), copying).unwrap();
        }
        merged.act(Act::Run(0, Vec::new(), Failure::None));
        assert_eq!(merged.file(0), Some(vec![9; 6]));
        assert_eq!(merged.reader().archived(&merged.slot(0), &merged.task(0)).unwrap().len(), 2);
    }
}
