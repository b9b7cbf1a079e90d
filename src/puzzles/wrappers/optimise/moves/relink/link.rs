//! The steps that join two loose ends: on foot, through rock, or by teleport.

use crate::puzzles::wrappers::judge::DRILL_TIME;
use crate::puzzles::wrappers::map::Booster;
use crate::puzzles::wrappers::optimise::context::Context;
use crate::puzzles::wrappers::optimise::model::{Act, Cell, Mode, Pose, Solution, Step, tunnel};

/// How the closing link of a reconnection is travelled. Its other links are always walked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkKind {
    Walk,
    Drill,
    Jump,
}

/// Builds the links of one reconnection.
#[derive(Default)]
pub(super) struct Linker {
    /// By how many moves the remaining links may exceed their Manhattan distances in total.
    pub(super) spare_moves: u32,
    /// Where a beacon has to be planted for them.
    pub(super) new_beacon: Option<Cell>,
}

impl Linker {
    /// Extends `steps` to a pose; `None` if that is too far or cannot be done.
    pub(super) fn link(
        &mut self,
        solution: &Solution,
        steps: &mut Vec<Step>,
        to: Pose,
        link_kind: LinkKind,
        context: &mut Context,
    ) -> Option<()> {
        let grid = solution.grid;
        match link_kind {
            LinkKind::Drill => return drill(solution, steps, to, context),
            LinkKind::Jump => {
                let beacon = self.beacon_near(solution, to.cell(), self.spare_moves, context)?;
                let jump = steps[steps.len() - 1].then(Act::Jump, grid);
                steps.push(Step { pose: Pose::new(beacon, jump.pose.facing()), ..jump });
                self.spare_moves = self
                    .spare_moves
                    .checked_sub(grid.point(beacon).distance(grid.point(to.cell())))?;
            }
            LinkKind::Walk => {}
        }
        let (from, before) = (steps[steps.len() - 1].pose, steps.len());
        let direct = grid.point(from.cell()).distance(grid.point(to.cell()));
        context.paths.walk(steps, to, direct + self.spare_moves, &mut context.rng).then_some(())?;
        self.spare_moves -= (steps.len() - before) as u32 - from.turns_to(to) - direct;
        Some(())
    }

    /// An existing beacon within `reach` of `cell`, or else a square on which to plant one.
    fn beacon_near(
        &mut self,
        solution: &Solution,
        cell: Cell,
        reach: u32,
        context: &mut Context,
    ) -> Option<Cell> {
        let distance =
            |beacon: &Cell| solution.grid.point(*beacon).distance(solution.grid.point(cell));
        let standing = solution
            .schedule
            .beacons()
            .min_by_key(distance)
            .filter(|beacon| distance(beacon) <= reach);
        standing.or_else(|| {
            solution.schedule.spare_from(Booster::Teleport, 0, 0)?;
            let (worker, at) =
                context.visits.random_walk(solution, cell, 12, &mut context.rng, |_| true)?;
            let site = solution.plan.routes[worker][at].cell();
            self.new_beacon = Some(site).filter(|site| {
                !solution.grid.spawn_points.contains(site)
                    && solution.schedule.beacons().all(|beacon| beacon != *site)
            });
            self.new_beacon
        })
    }
}

/// Goes straight to `to`, along one axis and then the other, if a drill lasts that long.
fn drill(
    solution: &Solution,
    steps: &mut Vec<Step>,
    to: Pose,
    context: &mut Context,
) -> Option<()> {
    let before = steps.len();
    let way = solution.grid.point(to.cell()) - solution.grid.point(steps[before - 1].cell());
    (way.x.unsigned_abs() + way.y.unsigned_abs() + 2 <= DRILL_TIME).then_some(())?;
    tunnel(steps, to, solution.grid, &mut context.rng);
    let mut cells = steps[before..].iter().map(|step| step.cell());
    let meets_rock = cells.clone().any(|cell| !solution.grid.is_open(cell));
    (meets_rock && cells.all(|cell| solution.coverage.admits(cell, Mode::Drill))).then_some(())
}
