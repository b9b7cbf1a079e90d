//! How one lane spends its budget.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::anneal::{Cooling, Moment};
use super::beam;
use super::draft::Draft;
use super::finish::finish;
use super::model::{Cover, Floor, Plan, Reach, Shape, import};
use super::pacing::remaining;
use super::podium::Podium;
use super::rebuild::rebuild;
use super::start::{Sketch, sketch};
use super::team::{Leadership, Team};
use super::tools::Tools;
use super::tuning::{
    BEAM_SHARE, COOLING_SHARE, FIRST_WEIGHT, LEAST_WORK, OFFER_ROUNDS, OFFER_WORK, RACE_SHARE,
    RERUN_RACE_SHARE, ROUGH, SKETCH_SHARE, SPELL_TRIALS, SWEEP, TEAM_SKETCH_SHARE, WHOLE_PLAN,
    full_work,
};
use crate::base::Rng;
use crate::puzzles::wrappers::action::write_routes;
use crate::puzzles::wrappers::{Mine, astar, greedy};
use crate::solve::{Budget, Cancel, Ending, Lane, Score};

/// The work allowed for mending a plan after the deadline, and after the user has asked to stop.
const OVERTIME: u64 = 60_000;
const LAST_WISH: u64 = 500_000;

/// What the lanes of one task share.
#[derive(Default)]
struct Workshop {
    has_leader: AtomicBool,
    race: OnceLock<Race>,
    team: Team,
    podium: Podium,
}

/// Starts that the lanes make each by itself.
#[derive(Clone, Copy)]
struct Race {
    /// The work for each start.
    allowance: u64,
    /// The share of the budget for them all.
    share: f32,
}

struct Search<'a> {
    lane: &'a Lane<'a>,
    workshop: &'a Workshop,
    /// A cover with nothing on it, to be copied.
    blank: Cover<'a>,
    tools: Tools<'a>,
}

pub(crate) fn solve(mine: &Mine, lane: &mut Lane) -> Ending {
    let workshop = lane.workbench::<Workshop>();
    let is_leader = !workshop.has_leader.swap(true, Ordering::Relaxed);
    let leadership = is_leader.then(|| Leadership(&workshop.team));
    if is_leader && lane.best().is_none() {
        greedy::solve(mine, lane);
    }
    if is_leader && astar::try_proof(mine, lane) {
        return Ending::Proved;
    }
    if (remaining(&lane.budget) as f32) < LEAST_WORK * mine.area() as f32 {
        return Ending::GaveUp;
    }
    let floor = Floor::new(mine);
    let tools = Tools::new(&floor, lane.budget.clone(), Rng::new(lane.rng.bits()));
    let blank = Cover::new(&floor, Arc::new(Reach::new(&floor, Shape::lance(0))));
    let mut search = Search { lane, workshop: &workshop, blank, tools };
    match leadership {
        Some(_dismisses_when_dropped) => search.lead(mine),
        None => workshop.team.help(&search.blank, &mut search.tools),
    }
    if let Some(&race) = workshop.race.get() {
        search.race(race);
    }
    search.try_beams();
    search.rebuild_regions();
    lane.budget = search.tools.budget;
    Ending::Stopped
}

impl<'a> Search<'a> {
    /// Calls a race if the budget pays for one, and otherwise cools one plan with the team.
    fn lead(&mut self, mine: &Mine) {
        let kept = self.take_up_kept(mine).filter(|draft| self.is_worth_keeping(draft));
        let (team, left) = (&self.workshop.team, remaining(&self.tools.budget) as f32);
        let full_run = full_work(self.blank.floor.squares.len());
        let runs = left * RACE_SHARE / full_run;
        if runs >= 3.0 {
            // A larger budget buys longer runs as well as more of them.
            let allowance = (full_run * (runs / 3.0).powf(0.3)) as u64;
            let share = if kept.is_some() { RERUN_RACE_SHARE } else { RACE_SHARE };
            self.workshop.race.get_or_init(|| Race { allowance, share });
            team.dismiss();
            return kept
                .into_iter()
                .for_each(|draft| self.cool(draft, allowance, &Team::default()));
        }
        let allowance = (left * COOLING_SHARE.max(1.0 - runs)) as u64;
        if let Some(draft) = kept {
            return self.cool(draft, allowance, team);
        }
        self.start(allowance, team, |blank, work, tools| team.sketch(blank, work, tools));
    }

    /// Enters the kept answer as a plan, and returns that.
    fn take_up_kept(&mut self, mine: &Mine) -> Option<Draft<'a>> {
        let floor = self.blank.floor;
        // An answer this long is worse than any that a run finds at once.
        let kept =
            self.lane.best().filter(|kept| kept.text.len() < 4 * floor.squares.len() + 10_000)?;
        let (plan, shape) =
            import(mine, floor, &kept.text, &mut self.tools.paths, &mut self.tools.rng)?;
        let mut draft = self.draft(plan, Arc::new(Reach::new(floor, shape)));
        finish(&mut draft, 0, &Team::default(), &mut self.tools).then_some(())?;
        self.workshop.podium.enter(&draft, self.lane);
        Some(draft)
    }

    /// Whether a finished plan is a better bet than a new sketch. Cooling cannot change the arms,
    /// and does not give a rough plan the shape that a tour would.
    fn is_worth_keeping(&mut self, draft: &Draft) -> bool {
        let route = &draft.plan.routes[0];
        let mut sample: Vec<_> = route[route.len() / 4..].iter().copied().take(1500).collect();
        let before = sample.len() as f32;
        draft.clone().polish(&mut sample, 0, false, &SWEEP, &mut self.tools);
        draft.cover.reach.shape.is_in_line() && sample.len() as f32 > before * (1.0 - ROUGH)
    }

    fn draft(&self, plan: Plan, reach: Arc<Reach>) -> Draft<'a> {
        let mut cover = self.blank.clone();
        cover.reach = reach;
        cover.weights.fill(FIRST_WEIGHT);
        Draft::new(plan, cover)
    }

    /// Makes one start after another. They differ by a few per cent, which cooling does not undo.
    fn race(&mut self, Race { allowance, share }: Race) {
        let reserve = ((1.0 - share) * self.tools.budget.size() as f32) as u64;
        let mut is_varied = false;
        while self.tools.spend() && remaining(&self.tools.budget) > reserve + allowance / 2 {
            self.start(allowance, &Team::default(), |blank, work, tools| {
                sketch(blank, work, is_varied, tools)
            });
            is_varied = true;
        }
    }

    fn start(
        &mut self,
        allowance: u64,
        team: &Team,
        sketch: impl FnOnce(&Cover, u64, &mut Tools) -> Option<Sketch>,
    ) {
        let before = remaining(&self.tools.budget);
        let share = if team.has_helpers() { TEAM_SKETCH_SHARE } else { SKETCH_SHARE };
        let Some(sketch) = sketch(&self.blank, (allowance as f32 * share) as u64, &mut self.tools)
        else {
            return;
        };
        let used = before.saturating_sub(remaining(&self.tools.budget));
        self.cool(self.draft(sketch.plan, sketch.reach), allowance.saturating_sub(used), team);
    }

    fn cool(&mut self, mut draft: Draft<'a>, allowance: u64, team: &Team) {
        let trials = allowance as f32 * SPELL_TRIALS / draft.floor.boosters.len().max(1) as f32;
        let cooling =
            Cooling { trials: (trials as usize).clamp(WHOLE_PLAN.trials, 40), ..WHOLE_PLAN };
        let timer = self.tools.timer(allowance);
        let (mut previous, mut rounds) = (0.0, 0);
        // The round and the work from which the next offer is due. The first comes early.
        let mut due = (6, OFFER_WORK / 4.0);
        while let Some(progress) = timer.progress(&self.tools.budget).filter(|_| self.tools.spend())
        {
            // Finishing takes as long as two or three rounds.
            if progress * (1.0 + 2.2 / (rounds + 1) as f32) > 1.0 {
                break;
            }
            let work = progress * allowance as f32;
            if rounds >= due.0 && work >= due.1 && work + OFFER_WORK / 2.0 < allowance as f32 {
                self.conclude(draft.clone(), 1, team);
                due = (rounds + OFFER_ROUNDS, work + OFFER_WORK);
            }
            if !cooling.prepare(&mut draft, Moment { progress, previous }, &mut self.tools) {
                return;
            }
            team.search(&mut draft, &cooling, progress, &mut self.tools);
            (previous, rounds) = (progress, rounds + 1);
        }
        self.conclude(draft, 3, team);
    }

    /// Finishes a draft and enters it, on a little borrowed time if the budget runs out first.
    fn conclude(&mut self, mut draft: Draft, sweeps: usize, team: &Team) {
        let mut is_finished =
            self.tools.spend() && finish(&mut draft, sweeps, team, &mut self.tools);
        if !is_finished && !self.tools.spend() {
            let (grace, sweeps) =
                if self.tools.budget.is_cancelled() { (LAST_WISH, 1) } else { (OVERTIME, 0) };
            let budget = std::mem::replace(
                &mut self.tools.budget,
                Budget::of_work(grace, Cancel::default()),
            );
            is_finished = finish(&mut draft, sweeps, &Team::default(), &mut self.tools);
            self.tools.budget = budget;
        }
        if is_finished {
            self.workshop.podium.enter(&draft, self.lane);
        }
    }

    /// Gives the beam search a share of what is left, if the mine suits it.
    fn try_beams(&mut self) {
        let floor = self.blank.floor;
        let best = self.workshop.podium.best().map(|best| best.schedule.time() as usize);
        let Some(time) = best.filter(|&time| beam::suits(floor, time)) else { return };
        let timer = self.tools.timer((remaining(&self.tools.budget) as f32 * BEAM_SHARE) as u64);
        while timer.progress(&self.tools.budget).is_some() && self.tools.spend() {
            self.tools.work += 1;
            if let Some(route) = beam::compete(floor, time, &mut self.tools) {
                self.lane.offer(Score::Cost(route.len() as u64), || write_routes(&[route]));
            }
        }
    }

    /// Lanes do this side by side without waiting: few tries gain, so few gains collide.
    fn rebuild_regions(&mut self) {
        while let Some(best) = self.workshop.podium.best().filter(|_| self.tools.spend()) {
            let mut draft = best.restore(&self.blank);
            self.tools.work += 1 + draft.plan.step_count() as u64 / 64;
            if rebuild(&mut draft, &mut self.tools).is_some() {
                self.workshop.podium.enter(&draft, self.lane);
            }
        }
    }
}
