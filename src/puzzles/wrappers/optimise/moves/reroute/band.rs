//! The cheapest path through a window, among those in a band around the old one.
//!
//! This is an edit-distance search. Column k holds the paths that stand in for the first k old
//! steps, the best one for each pose near old step k. A path may *follow* the next old act, *skip*
//! it, or *insert* any act. It is priced as if the old steps took over from there: its steps, plus
//! the weight of the squares that neither it nor they wrap. So one pass finds the best mix of
//! sideways shifts, moved turns, cut corners and detours, on foot, on wheels or through rock.
//!
//! Everything here is inlined into its caller, which is compiled for several instruction sets.
//! Most windows touch no boost, and get a copy of the search without `BOOSTED`.

use super::boost::{BEFORE, Boost, DURING, Phase};
use super::needs::Needs;
use super::offset::{BESIDE_WHEELS, Bearing, Bearings, OFFSETS, ON_FOOT, ON_WHEELS, Offset, Shift};
use super::window::Window;
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{Act, Cover, Mode, Pose, Step, set_bits};

const NOISES: usize = 1024;
/// The most paths in one column.
const MAX_PATHS: usize = 128;

#[derive(Clone, Copy)]
struct Path {
    missed: Needs,
    pose: Pose,
    offset: Offset,
    /// By how many steps it lengthens the boost.
    longer: i16,
    /// The cost of its steps, in ticks.
    paid: i32,
    /// The same with its gaps and the boost's length, were the old steps to take over.
    total: i32,
    /// Its last entry in the trail.
    trail: u32,
}

#[derive(Clone, Copy)]
struct Column {
    /// What this old step and the later ones leave unwrapped.
    unreached: Needs,
    phase: Phase,
    bearings: &'static Bearings,
}

/// The best path to each offset in one column. The first is at the old step's own pose.
struct Front {
    paths: [Path; MAX_PATHS],
    count: usize,
    /// A bit for each path that has not had acts inserted since it last changed.
    pending: u128,
    /// A path that looks dearer than this is dropped.
    bound: i32,
}

/// An offset's place in the present front, and its path's total there.
#[derive(Clone, Copy)]
struct Slot {
    total: i32,
    path: u8,
}

const VACANT: Slot = Slot { total: i32::MAX, path: u8::MAX };

/// What holds throughout one window.
pub(super) struct Setting<'a> {
    pub(super) cover: &'a Cover<'a>,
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
    front: Box<Front>,
    earlier: Option<Box<Front>>,
    slots: Box<[Slot; OFFSETS]>,
    /// Every act tried, with the entry before it.
    trail: Vec<(u32, Act)>,
    noises: Box<[i8; NOISES]>,
}

impl Band {
    pub(super) fn new(rng: &mut Rng) -> Self {
        let path = Path::at(Pose::default(), Needs::default());
        let front = || Box::new(Front { paths: [path; MAX_PATHS], count: 0, pending: 0, bound: 0 });
        Self {
            columns: Vec::new(),
            front: front(),
            earlier: Some(front()),
            slots: Box::new([VACANT; OFFSETS]),
            trail: Vec::new(),
            noises: Box::new(std::array::from_fn(|_| rng.bits() as i8 | 1)),
        }
    }

    /// How many paths the last search kept for a while.
    pub(super) fn effort(&self) -> usize {
        self.trail.len()
    }

    /// Puts the acts of the best path into `acts`, and returns by how many steps it lengthens the
    /// boost and what it leaves bare. It ends where `old` does, or anywhere near if `is_loose`.
    #[inline(always)]
    pub(super) fn search<const BOOSTED: bool>(
        &mut self,
        setting: &Setting,
        anchor: Step,
        old: &[Step],
        is_loose: bool,
        acts: &mut Vec<Act>,
    ) -> (i32, Needs) {
        self.lay_out_columns(setting, anchor, old);
        self.trail.clear();
        self.trail.push((0, Act::Appear));
        let start = Path::at(anchor.pose, setting.window.all());
        let mut earlier = self.earlier.take().expect("the spare front is put back");
        for k in 0..=old.len() {
            let column = self.columns[k];
            self.vacate();
            std::mem::swap(&mut self.front, &mut earlier);
            (self.front.count, self.front.bound) = (0, i32::MAX);
            match k.checked_sub(1) {
                None => self.consider::<BOOSTED>(setting, &column, start, None, true),
                Some(last) => self.cross::<BOOSTED>(
                    setting,
                    &column,
                    &earlier.paths[..earlier.count],
                    old[last],
                    self.columns[last].phase,
                ),
            }
            self.insert_acts::<BOOSTED>(setting, &column);
        }
        self.earlier = Some(earlier);
        let paths = &self.front.paths[..if is_loose { self.front.count } else { 1 }];
        let ends = paths
            .iter()
            .filter(|path| path.offset.lead() == 0 && setting.boost.allows(path.longer.into()));
        let reached = !self.columns[old.len()].unreached;
        let best = ends
            .min_by_key(|path| path.total + setting.window.weigh(path.missed & reached))
            .unwrap_or(&paths[0]);
        acts.clear();
        let mut entry = best.trail;
        while entry != 0 {
            let (before, act) = self.trail[entry as usize];
            acts.push(act);
            entry = before;
        }
        acts.reverse();
        (best.longer.into(), best.missed)
    }

    #[inline(always)]
    fn vacate(&mut self) {
        for path in &self.front.paths[..self.front.count] {
            self.slots[path.offset.index()] = VACANT;
        }
    }

    /// Works backwards, since a column needs to know what the later steps wrap.
    #[inline(always)]
    fn lay_out_columns(&mut self, setting: &Setting, anchor: Step, old: &[Step]) {
        self.columns.clear();
        let (mut later, mut phase) = (Needs::default(), setting.boost.last_phase);
        for step in old.iter().rev().chain([&anchor]) {
            let bearings = match (setting.boost.mode, phase) {
                (Mode::Wheels, DURING) => &ON_WHEELS,
                (Mode::Wheels, _) => &BESIDE_WHEELS,
                _ => &ON_FOOT,
            };
            self.columns.push(Column {
                unreached: !(later | setting.window.wrapped_at(step.pose)),
                phase,
                bearings,
            });
            later = later | setting.window.wrapped_by(*step, setting.cover);
            phase = phase.saturating_sub(matches!(step.act, Act::Begin(_) | Act::Lapse).into());
        }
        self.columns.reverse();
    }

    /// Carries the `earlier` paths past the old step that leads to `column` from `old_phase`.
    #[inline(always)]
    fn cross<const BOOSTED: bool>(
        &mut self,
        setting: &Setting,
        column: &Column,
        earlier: &[Path],
        old: Step,
        old_phase: Phase,
    ) {
        let (shift, used) = (
            Shift::of(old.act).undone(),
            i16::from(BOOSTED && old_phase == DURING && old.act.takes_time()),
        );
        let skipped = |path: &Path| Path {
            offset: path.offset.plus(shift),
            longer: path.longer - used,
            ..*path
        };
        if let (false, Act::Move(way)) = (BOOSTED, old.act) {
            // The common case, spelt out so that its act is known when it is compiled.
            for path in earlier {
                let is_legal = setting
                    .cover
                    .admits(setting.cover.floor.next(path.pose.cell(), way.into()), Mode::Walk);
                self.extend::<BOOSTED>(
                    setting,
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
                    follow(setting, path, phase, old, old_phase)
                };
                let Some(act) = act else { continue };
                let mut path = skipped(path);
                if act == Act::Jump {
                    (path.pose, path.offset) =
                        (Pose::new(old.cell(), path.pose.facing()), path.offset.recentred());
                }
                self.extend::<BOOSTED>(setting, column, &path, act, phase, true);
            }
        }
        if old.act.is_motion() || column.phase != old_phase {
            for path in earlier {
                self.consider::<BOOSTED>(setting, column, skipped(path), None, true);
            }
        }
    }

    /// Extends the column's paths by the acts that may help, until none gains from it.
    #[inline(always)]
    fn insert_acts<const BOOSTED: bool>(&mut self, setting: &Setting, column: &Column) {
        while let Some(number) = self.front.pending.checked_ilog2() {
            self.front.pending ^= 1 << number;
            let path = self.front.paths[number as usize % MAX_PATHS];
            let phase = column.phase.wrapping_add_signed(path.offset.lead());
            let Bearing { away, homeward } = column.bearings[path.offset.index()];
            // Straying further costs a step now and another to come back.
            let outlook = path.total + (i32::from(away) + 4) * setting.step_price / 2;
            let may_stray = away < setting.radius
                && (outlook <= self.front.bound + setting.window.heaviest_gap()
                    || BOOSTED && path.offset.lead() != 0);
            let motions = if may_stray { 0b11_1111 } else { homeward };
            let mode = if BOOSTED { setting.boost.mode_in(phase) } else { Mode::Walk };
            for way in set_bits(u64::from(motions & 15)).map(|way| way as u8 & 3) {
                let cell = path.pose.cell();
                if mode != Mode::Wheels {
                    let next = cell.wrapping_add_signed(setting.moves[usize::from(way)]);
                    let is_legal = setting.cover.admits(next, mode);
                    self.extend::<BOOSTED>(setting, column, &path, Act::Move(way), phase, is_legal);
                } else if let Some(act) = setting.cover.motion(cell, way, mode) {
                    self.extend::<BOOSTED>(setting, column, &path, act, phase, true);
                }
            }
            for turn in set_bits(u64::from(motions >> 4)) {
                let act = Act::Turn(1 + 2 * turn as u8);
                self.extend::<BOOSTED>(setting, column, &path, act, phase, true);
            }
            if BOOSTED
                && phase < setting.boost.last_phase
                && setting.cover.admits(path.pose.cell(), Mode::Walk)
            {
                self.extend::<BOOSTED>(
                    setting,
                    column,
                    &path,
                    setting.boost.marker(phase),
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
        setting: &Setting,
        column: &Column,
        path: &Path,
        act: Act,
        phase: Phase,
        is_legal: bool,
    ) {
        let Path { mut missed, mut pose, mut paid, .. } = *path;
        match act {
            Act::Move(way) | Act::Dash(way) | Act::Snatch(way, _) => {
                let by = setting.moves[usize::from(way & 3)];
                pose = pose.shifted(by);
                if !matches!(act, Act::Move(_)) {
                    missed = missed & !setting.window.wrapped_at(pose);
                    pose = pose.shifted(by);
                }
            }
            Act::Turn(quarters) => pose = pose.turned(quarters.into()),
            _ => {}
        }
        missed = missed & !setting.window.wrapped_at(pose);
        // The other acts take every path the same time, so they need no price.
        if act.is_motion() || matches!(act, Act::Snatch(..)) {
            let noise = self.noises[pose.index().wrapping_add(setting.salt) % NOISES];
            paid += setting.step_price + ((i32::from(noise) * setting.noise) >> 7);
        }
        let longer = path.longer + i16::from(BOOSTED && phase == DURING && act.takes_time());
        let offset = path.offset.plus(Shift::of(act));
        self.consider::<BOOSTED>(
            setting,
            column,
            Path { missed, pose, offset, longer, paid, ..*path },
            Some(act),
            is_legal,
        );
    }

    /// Keeps `path` if it is promising and the best at its offset.
    #[inline(always)]
    fn consider<const BOOSTED: bool>(
        &mut self,
        setting: &Setting,
        column: &Column,
        mut path: Path,
        act: Option<Act>,
        is_legal: bool,
    ) {
        let away = column.bearings[path.offset.index()].away;
        path.total = path.paid
            + setting.window.weigh(path.missed & column.unreached)
            + if BOOSTED { setting.boost.cost(path.longer.into()) } else { 0 };
        let outlook = path.total + ((i32::from(away) * setting.step_price) >> 1);
        let slot = &mut self.slots[path.offset.index()];
        // One branch in place of four, since none of them can be predicted.
        let is_near = is_legal & (away <= setting.radius);
        let limit = self.front.bound.saturating_sub(outlook - path.total).min(slot.total - 1);
        if path.total > std::hint::select_unpredictable(is_near, limit, i32::MIN) {
            return;
        }
        if path.offset == Offset::HOME {
            if BOOSTED && !setting.boost.allows(path.longer.into()) {
                return;
            }
            self.front.bound = path.total + setting.slack;
        }
        let number = usize::from(slot.path).min(self.front.count);
        if number == MAX_PATHS {
            return;
        }
        if let Some(act) = act {
            self.trail.push((path.trail, act));
            path.trail = self.trail.len() as u32 - 1;
        }
        *slot = Slot { total: path.total, path: number as u8 };
        self.front.count = self.front.count.max(number + 1);
        self.front.pending |= 1 << number;
        self.front.paths[number % MAX_PATHS] = path;
    }
}

impl Path {
    fn at(pose: Pose, missed: Needs) -> Self {
        Self { missed, pose, offset: Offset::HOME, longer: 0, paid: 0, total: 0, trail: 0 }
    }
}

/// What the `old` step comes to for a path beside it, if it is legal there.
#[inline(always)]
fn follow(
    setting: &Setting,
    path: &Path,
    phase: Phase,
    old: Step,
    old_phase: Phase,
) -> Option<Act> {
    let cell = path.pose.cell();
    // A boost must not start before the act that collects its booster.
    let is_early = phase == DURING && old_phase == BEFORE;
    let is_legal = match old.act {
        Act::Collect(booster) | Act::Snatch(_, booster) if !is_early => {
            let (floor, mode) = (setting.cover.floor, setting.boost.mode_in(phase));
            let site = old.site(floor);
            if cell == site {
                return Some(Act::Collect(booster));
            }
            let way = (0..4).find(|&way| floor.next(cell, way.into()) == site)?;
            let is_dash = setting.cover.motion(cell, way, mode) == Some(Act::Dash(way));
            return is_dash.then_some(Act::Snatch(way, booster));
        }
        Act::Collect(_) | Act::Snatch(..) => false,
        Act::Move(way) | Act::Dash(way) => {
            return setting.cover.motion(cell, way, setting.boost.mode_in(phase));
        }
        Act::Turn(_) => true,
        Act::Begin(_) | Act::Lapse => phase == old_phase && setting.cover.admits(cell, Mode::Walk),
        Act::Attach | Act::Jump => !is_early,
        _ => !is_early && cell == old.cell(),
    };
    is_legal.then_some(old.act)
}
