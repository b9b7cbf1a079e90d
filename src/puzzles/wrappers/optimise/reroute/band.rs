//! Banded dynamic programming for the cheapest path through a window, near the old path.
//!
//! The search resembles an edit distance. Column k holds the paths that replace the first k old
//! steps: the best one for each pose near old step k. A path may *follow* the next old act, *skip*
//! it, or *insert* any act. Its cost assumes that the old steps continue from there: its own steps,
//! plus the penalties of the squares that neither it nor they cover. One pass thus finds the best
//! mix of sideways shifts, moved turns, cut corners and detours, on foot, on wheels or through
//! rock.
//!
//! Everything here is inlined into its caller, which is compiled for several instruction sets. Most
//! windows contain no boost, and use a copy of the search with `BOOSTED` false.

use super::boost::{BEFORE, Boost, DURING, Phase};
use super::offset::{
    BESIDE_WHEELS, OFFSETS, ON_FOOT, ON_WHEELS, Offset, Shift, WayBack, WayBackTable,
};
use super::square_set::SquareSet;
use super::window::Window;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{Act, Coverage, Mode, Pose, Step, set_bits};

const NOISES: usize = 1024;
/// The most paths in one column.
const MAX_PATHS: usize = 128;

#[derive(Clone, Copy)]
struct Path {
    missed: SquareSet,
    pose: Pose,
    offset: Offset,
    /// By how many steps it lengthens the boost.
    longer: i16,
    /// The cost of its steps, in ticks.
    step_cost: i32,
    /// The same plus the penalties and the cost of the boost's length, if the old steps continue
    /// from here.
    total: i32,
    /// Its last entry in [`Band::back_pointers`].
    last_entry: u32,
}

#[derive(Clone, Copy)]
struct Column {
    /// The squares that this old step or a later one covers.
    reached: SquareSet,
    phase: Phase,
    way_back: &'static WayBackTable,
}

/// The best path to each offset in one column. The first is at the old step's own pose.
struct Frontier {
    paths: [Path; MAX_PATHS],
    count: usize,
    /// A bit for each path that has not had acts inserted since it last changed.
    pending: u128,
    /// A path whose lower bound exceeds this is pruned.
    bound: i32,
}

/// The index of an offset's path in the current frontier, and that path's total.
#[derive(Clone, Copy)]
struct Slot {
    total: i32,
    path: u8,
}

const VACANT: Slot = Slot { total: i32::MAX, path: u8::MAX };

/// The inputs that are constant during one search.
pub(super) struct Inputs<'a> {
    pub(super) coverage: &'a Coverage<'a>,
    pub(super) moves: [i32; 4],
    pub(super) window: &'a Window,
    pub(super) boost: Boost,
    /// This and the next two are in ticks.
    pub(super) step_price: i32,
    pub(super) slack: i32,
    pub(super) noise: i32,
    /// Chooses which noise each pose gets.
    pub(super) salt: usize,
    /// In half steps.
    pub(super) radius: u8,
}

pub(super) struct Band {
    columns: Vec<Column>,
    frontier: Box<Frontier>,
    earlier: Option<Box<Frontier>>,
    slots: Box<[Slot; OFFSETS]>,
    /// Back-pointers: each act of a kept path, with the index of the entry before it.
    back_pointers: Vec<(u32, Act)>,
    noises: Box<[i8; NOISES]>,
}

impl Band {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let path = Path::at(Pose::default(), SquareSet::EMPTY);
        let frontier =
            || Box::new(Frontier { paths: [path; MAX_PATHS], count: 0, pending: 0, bound: 0 });
        Self {
            columns: Vec::new(),
            frontier: frontier(),
            earlier: Some(frontier()),
            slots: Box::new([VACANT; OFFSETS]),
            back_pointers: Vec::new(),
            noises: Box::new(std::array::from_fn(|_| rng.bits() as i8 | 1)),
        }
    }

    /// The number of paths that the last search stored, as a measure of its work.
    pub(super) fn effort(&self) -> usize {
        self.back_pointers.len()
    }

    /// Writes the acts of the best path to `acts`. Returns by how many steps it lengthens the
    /// boost, and the squares that it leaves uncovered. The path ends where `old` does, or anywhere
    /// in the band if `has_free_end`.
    #[inline(always)]
    pub(super) fn search<const BOOSTED: bool>(
        &mut self,
        inputs: &Inputs,
        anchor: Step,
        old: &[Step],
        has_free_end: bool,
        acts: &mut Vec<Act>,
    ) -> (i32, SquareSet) {
        self.lay_out_columns(inputs, anchor, old);
        self.back_pointers.clear();
        self.back_pointers.push((0, Act::Appear));
        let start = Path::at(anchor.pose, inputs.window.all());
        let mut earlier = self.earlier.take().expect("the spare front is put back");
        for k in 0..=old.len() {
            let column = self.columns[k];
            self.vacate();
            std::mem::swap(&mut self.frontier, &mut earlier);
            (self.frontier.count, self.frontier.bound) = (0, i32::MAX);
            match k.checked_sub(1) {
                None => self.consider::<BOOSTED>(inputs, &column, start, None, true),
                Some(last) => self.cross::<BOOSTED>(
                    inputs,
                    &column,
                    &earlier.paths[..earlier.count],
                    old[last],
                    self.columns[last].phase,
                ),
            }
            self.insert_acts::<BOOSTED>(inputs, &column);
        }
        self.earlier = Some(earlier);
        let paths = &self.frontier.paths[..if has_free_end { self.frontier.count } else { 1 }];
        let ends = paths
            .iter()
            .filter(|path| path.offset.lead() == 0 && inputs.boost.allows(path.longer.into()));
        let reached = self.columns[old.len()].reached;
        let best = ends
            .min_by_key(|path| path.total + inputs.window.penalty_of(path.missed & reached))
            .unwrap_or(&paths[0]);
        acts.clear();
        let mut entry = best.last_entry;
        while entry != 0 {
            let (before, act) = self.back_pointers[entry as usize];
            acts.push(act);
            entry = before;
        }
        acts.reverse();
        (best.longer.into(), best.missed)
    }

    #[inline(always)]
    fn vacate(&mut self) {
        for path in &self.frontier.paths[..self.frontier.count] {
            self.slots[path.offset.index()] = VACANT;
        }
    }

    /// Fills the columns from the last to the first, since each needs what the later steps cover.
    #[inline(always)]
    fn lay_out_columns(&mut self, inputs: &Inputs, anchor: Step, old: &[Step]) {
        self.columns.clear();
        let (mut later, mut phase) = (SquareSet::EMPTY, inputs.boost.last_phase);
        for step in old.iter().rev().chain([&anchor]) {
            let way_back = match (inputs.boost.mode, phase) {
                (Mode::Wheels, DURING) => &ON_WHEELS,
                (Mode::Wheels, _) => &BESIDE_WHEELS,
                _ => &ON_FOOT,
            };
            self.columns.push(Column {
                reached: later | inputs.window.wrapped_at(step.pose),
                phase,
                way_back,
            });
            later = later | inputs.window.wrapped_by(*step, inputs.coverage);
            phase =
                phase.saturating_sub(matches!(step.act, Act::BeginBoost(_) | Act::EndBoost).into());
        }
        self.columns.reverse();
    }

    /// Advances the `earlier` paths to `column` by following or skipping the old step.
    #[inline(always)]
    fn cross<const BOOSTED: bool>(
        &mut self,
        inputs: &Inputs,
        column: &Column,
        earlier: &[Path],
        old: Step,
        old_phase: Phase,
    ) {
        let (shift, used) = (
            Shift::of(old.act).negated(),
            i16::from(BOOSTED && old_phase == DURING && old.act.takes_time()),
        );
        let skipped = |path: &Path| Path {
            offset: path.offset.plus(shift),
            longer: path.longer - used,
            ..*path
        };
        if let (false, Act::Move(way)) = (BOOSTED, old.act) {
            // The common case is separate, so that the compiler can specialise it for a move.
            for path in earlier {
                let is_legal = inputs
                    .coverage
                    .admits(inputs.coverage.grid.next(path.pose.cell(), way.into()), Mode::Walk);
                self.extend::<BOOSTED>(
                    inputs,
                    column,
                    &skipped(path),
                    Act::Move(way),
                    BEFORE,
                    is_legal,
                );
            }
        } else {
            // The old step is legal from its own pose, so the first path always survives.
            for (number, path) in earlier.iter().enumerate() {
                let phase = old_phase.wrapping_add_signed(path.offset.lead());
                let act = if number == 0 {
                    Some(old.act)
                } else {
                    follow(inputs, path, phase, old, old_phase)
                };
                let Some(act) = act else { continue };
                let mut path = skipped(path);
                if act == Act::Jump {
                    (path.pose, path.offset) =
                        (Pose::new(old.cell(), path.pose.facing()), path.offset.recentred());
                }
                self.extend::<BOOSTED>(inputs, column, &path, act, phase, true);
            }
        }
        if old.act.is_motion() || column.phase != old_phase {
            for path in earlier {
                self.consider::<BOOSTED>(inputs, column, skipped(path), None, true);
            }
        }
    }

    /// Extends the column's paths by inserted acts until no path improves.
    #[inline(always)]
    fn insert_acts<const BOOSTED: bool>(&mut self, inputs: &Inputs, column: &Column) {
        while let Some(number) = self.frontier.pending.checked_ilog2() {
            self.frontier.pending ^= 1 << number;
            let path = self.frontier.paths[number as usize % MAX_PATHS];
            let phase = column.phase.wrapping_add_signed(path.offset.lead());
            let WayBack { distance, towards_old } = column.way_back[path.offset.index()];
            // Moving away from the old path costs a step now and another to return.
            let lower_bound = path.total + (i32::from(distance) + 4) * inputs.step_price / 2;
            let may_stray = distance < inputs.radius
                && (lower_bound <= self.frontier.bound + inputs.window.max_old_penalty()
                    || BOOSTED && path.offset.lead() != 0);
            let motions = if may_stray { 0b11_1111 } else { towards_old };
            let mode = if BOOSTED { inputs.boost.mode_in(phase) } else { Mode::Walk };
            for way in set_bits(u64::from(motions & 15)).map(|way| way as u8 & 3) {
                let cell = path.pose.cell();
                if mode != Mode::Wheels {
                    let next = cell.wrapping_add_signed(inputs.moves[usize::from(way)]);
                    let is_legal = inputs.coverage.admits(next, mode);
                    self.extend::<BOOSTED>(inputs, column, &path, Act::Move(way), phase, is_legal);
                } else if let Some(act) = inputs.coverage.motion(cell, way, mode) {
                    self.extend::<BOOSTED>(inputs, column, &path, act, phase, true);
                }
            }
            for turn in set_bits(u64::from(motions >> 4)) {
                let act = Act::Turn(1 + 2 * turn as u8);
                self.extend::<BOOSTED>(inputs, column, &path, act, phase, true);
            }
            if BOOSTED
                && phase < inputs.boost.last_phase
                && inputs.coverage.admits(path.pose.cell(), Mode::Walk)
            {
                self.extend::<BOOSTED>(
                    inputs,
                    column,
                    &path,
                    inputs.boost.marker(phase),
                    phase,
                    true,
                );
            }
        }
    }

    /// Considers `path` with one more act, taken in `phase`.
    #[inline(always)]
    fn extend<const BOOSTED: bool>(
        &mut self,
        inputs: &Inputs,
        column: &Column,
        path: &Path,
        act: Act,
        phase: Phase,
        is_legal: bool,
    ) {
        let Path { mut missed, mut pose, mut step_cost, .. } = *path;
        match act {
            Act::Move(way) | Act::Dash(way) | Act::DashCollect(way, _) => {
                let by = inputs.moves[usize::from(way & 3)];
                pose = pose.shifted(by);
                if !matches!(act, Act::Move(_)) {
                    missed = missed.without(inputs.window.wrapped_at(pose));
                    pose = pose.shifted(by);
                }
            }
            Act::Turn(quarters) => pose = pose.turned(quarters.into()),
            _ => {}
        }
        missed = missed.without(inputs.window.wrapped_at(pose));
        // The other acts take every path the same time, so they need no price.
        if act.is_motion() || matches!(act, Act::DashCollect(..)) {
            let noise = self.noises[pose.index().wrapping_add(inputs.salt) % NOISES];
            step_cost += inputs.step_price + ((i32::from(noise) * inputs.noise) >> 7);
        }
        let longer = path.longer + i16::from(BOOSTED && phase == DURING && act.takes_time());
        let offset = path.offset.plus(Shift::of(act));
        self.consider::<BOOSTED>(
            inputs,
            column,
            Path { missed, pose, offset, longer, step_cost, ..*path },
            Some(act),
            is_legal,
        );
    }

    /// Stores `path` if it is within the bound and the best so far at its offset.
    #[inline(always)]
    fn consider<const BOOSTED: bool>(
        &mut self,
        inputs: &Inputs,
        column: &Column,
        mut path: Path,
        act: Option<Act>,
        is_legal: bool,
    ) {
        let distance = column.way_back[path.offset.index()].distance;
        path.total = path.step_cost
            + inputs.window.penalty_of(path.missed.without(column.reached))
            + if BOOSTED { inputs.boost.cost(path.longer.into()) } else { 0 };
        let lower_bound = path.total + ((i32::from(distance) * inputs.step_price) >> 1);
        let slot = &mut self.slots[path.offset.index()];
        // One branch in place of four, since none of them can be predicted.
        let is_near = is_legal & (distance <= inputs.radius);
        let limit =
            self.frontier.bound.saturating_sub(lower_bound - path.total).min(slot.total - 1);
        if path.total > std::hint::select_unpredictable(is_near, limit, i32::MIN) {
            return;
        }
        if path.offset == Offset::ZERO {
            if BOOSTED && !inputs.boost.allows(path.longer.into()) {
                return;
            }
            self.frontier.bound = path.total + inputs.slack;
        }
        let number = usize::from(slot.path).min(self.frontier.count);
        if number == MAX_PATHS {
            return;
        }
        if let Some(act) = act {
            self.back_pointers.push((path.last_entry, act));
            path.last_entry = self.back_pointers.len() as u32 - 1;
        }
        *slot = Slot { total: path.total, path: number as u8 };
        self.frontier.count = self.frontier.count.max(number + 1);
        self.frontier.pending |= 1 << number;
        self.frontier.paths[number % MAX_PATHS] = path;
    }
}

impl Path {
    fn at(pose: Pose, missed: SquareSet) -> Self {
        Self {
            missed,
            pose,
            offset: Offset::ZERO,
            longer: 0,
            step_cost: 0,
            total: 0,
            last_entry: 0,
        }
    }
}

/// The act by which `path` follows the `old` step, if that is legal from its pose.
#[inline(always)]
fn follow(inputs: &Inputs, path: &Path, phase: Phase, old: Step, old_phase: Phase) -> Option<Act> {
    let cell = path.pose.cell();
    // A boost must not start before the act that collects its booster.
    let is_early = phase == DURING && old_phase == BEFORE;
    let is_legal = match old.act {
        Act::Collect(booster) | Act::DashCollect(_, booster) if !is_early => {
            let (grid, mode) = (inputs.coverage.grid, inputs.boost.mode_in(phase));
            let site = old.site(grid);
            if cell == site {
                return Some(Act::Collect(booster));
            }
            let way = (0..4).find(|&way| grid.next(cell, way.into()) == site)?;
            let is_dash = inputs.coverage.motion(cell, way, mode) == Some(Act::Dash(way));
            return is_dash.then_some(Act::DashCollect(way, booster));
        }
        Act::Collect(_) | Act::DashCollect(..) => false,
        Act::Move(way) | Act::Dash(way) => {
            return inputs.coverage.motion(cell, way, inputs.boost.mode_in(phase));
        }
        Act::Turn(_) => true,
        Act::BeginBoost(_) | Act::EndBoost => {
            phase == old_phase && inputs.coverage.admits(cell, Mode::Walk)
        }
        Act::Attach | Act::Jump => !is_early,
        _ => !is_early && cell == old.cell(),
    };
    is_legal.then_some(old.act)
}
