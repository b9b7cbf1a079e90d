//! The steps that join two loose ends: on foot, through rock, or by teleport.

use crate::puzzles::wrappers::judge::DRILL_TIME;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Draft, Mode, Pose, Step, tunnel};
use crate::puzzles::wrappers::optimise::tools::Tools;

/// How the link that closes a reconnection is travelled. The others are walked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passage {
    Walk,
    Drill,
    Jump,
}

/// What the links of one reconnection share.
#[derive(Default)]
pub(super) struct Linker {
    /// By how many moves they may still be longer than on open floor.
    pub(super) spare_moves: u32,
    /// Where a beacon has to be planted for them.
    pub(super) new_beacon: Option<Cell>,
}

impl Linker {
    /// Extends `steps` to a pose; `None` if that is too far or cannot be done.
    pub(super) fn link(
        &mut self,
        draft: &Draft,
        steps: &mut Vec<Step>,
        to: Pose,
        passage: Passage,
        tools: &mut Tools,
    ) -> Option<()> {
        let floor = draft.floor;
        match passage {
            Passage::Drill => return drill(draft, steps, to, tools),
            Passage::Jump => {
                let beacon = self.beacon_near(draft, to.cell(), self.spare_moves, tools)?;
                let jump = steps[steps.len() - 1].then(Act::Jump, floor);
                steps.push(Step { pose: Pose::new(beacon, jump.pose.facing()), ..jump });
                self.spare_moves = self
                    .spare_moves
                    .checked_sub(floor.point(beacon).distance(floor.point(to.cell())))?;
            }
            Passage::Walk => {}
        }
        let (from, before) = (steps[steps.len() - 1].pose, steps.len());
        let direct = floor.point(from.cell()).distance(floor.point(to.cell()));
        tools.paths.walk(steps, to, direct + self.spare_moves, &mut tools.rng).then_some(())?;
        self.spare_moves -= (steps.len() - before) as u32 - from.turns_to(to) - direct;
        Some(())
    }

    /// A beacon that stands within `reach` of `cell`, or else a place to plant one.
    fn beacon_near(
        &mut self,
        draft: &Draft,
        cell: Cell,
        reach: u32,
        tools: &mut Tools,
    ) -> Option<Cell> {
        let distance = |beacon: &Cell| draft.floor.point(*beacon).distance(draft.floor.point(cell));
        let standing = draft
            .schedule
            .beacons()
            .min_by_key(distance)
            .filter(|beacon| distance(beacon) <= reach);
        standing.or_else(|| {
            draft.schedule.spare_from(Booster::Teleport, 0, 0)?;
            let (worker, at) = tools.visits.wander(draft, cell, 12, &mut tools.rng, |_| true)?;
            let site = draft.plan.routes[worker][at].cell();
            self.new_beacon = Some(site).filter(|site| {
                !draft.floor.spawn_points.contains(site)
                    && draft.schedule.beacons().all(|beacon| beacon != *site)
            });
            self.new_beacon
        })
    }
}

/// Goes straight to `to`, along one axis and then the other, if a drill lasts that long.
fn drill(draft: &Draft, steps: &mut Vec<Step>, to: Pose, tools: &mut Tools) -> Option<()> {
    let before = steps.len();
    let way = draft.floor.point(to.cell()) - draft.floor.point(steps[before - 1].cell());
    (way.x.unsigned_abs() + way.y.unsigned_abs() + 2 <= DRILL_TIME).then_some(())?;
    tunnel(steps, to, draft.floor, &mut tools.rng);
    let mut cells = steps[before..].iter().map(|step| step.cell());
    let meets_rock = cells.clone().any(|cell| !draft.floor.is_open(cell));
    (meets_rock && cells.all(|cell| draft.cover.admits(cell, Mode::Drill))).then_some(())
}
