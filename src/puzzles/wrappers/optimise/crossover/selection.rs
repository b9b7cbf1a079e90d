//! Chooses a version of each difference by local search. Every choice that it evaluates meets all
//! the clauses, and the result is never slower than either plan.

use super::constraints::Clause;
use super::differences::{Difference, NEW, OLD, Version};
use crate::base::Rng;
use crate::puzzles::wrappers::optimise::model::{Schedule, soft_makespan};

struct Problem<'a> {
    differences: &'a [Difference],
    /// The schedule of the old plan.
    schedule: &'a Schedule,
    /// For each difference, the clauses that name it.
    clauses_of: Vec<Vec<&'a Clause>>,
}

/// Ties go to the new version, so that repeated crossovers can cross plateaus.
pub(super) fn select(
    differences: &[Difference],
    clauses: &[Clause],
    schedule: &Schedule,
    rng: &mut Rng,
) -> Vec<Version> {
    let mut clauses_of = vec![Vec::new(); differences.len()];
    for clause in clauses {
        clause.iter().flatten().for_each(|&number| clauses_of[number].push(clause));
    }
    let problem = Problem { differences, schedule, clauses_of };
    let [mut old, mut new] = [OLD, NEW].map(|version| vec![version; differences.len()]);
    if problem.descend(&mut new, rng) <= problem.descend(&mut old, rng) { new } else { old }
}

fn is_met(clause: &Clause, chosen: &[Version]) -> bool {
    [OLD, NEW].into_iter().any(|version| clause[version].iter().any(|&it| chosen[it] == version))
}

impl Problem<'_> {
    /// Tries to switch each difference twice, and returns the final cost.
    fn descend(&self, chosen: &mut Vec<Version>, rng: &mut Rng) -> f64 {
        let mut cost = self.cost(chosen);
        for number in (0..chosen.len()).chain(0..chosen.len()) {
            let mut tried = chosen.clone();
            self.switch(&mut tried, number, rng);
            let tried_cost = self.cost(&tried);
            if tried_cost < cost || tried_cost == cost && tried[number] == NEW {
                (*chosen, cost) = (tried, tried_cost);
            }
        }
        cost
    }

    /// Gives a difference its other version, and gives that version to further differences until
    /// their clauses are met.
    fn switch(&self, chosen: &mut [Version], number: usize, rng: &mut Rng) {
        let version = OLD + NEW - chosen[number];
        chosen[number] = version;
        let mut unchecked = vec![number];
        while let Some(number) = unchecked.pop() {
            for clause in &self.clauses_of[number] {
                if !is_met(clause, chosen) {
                    let further = clause[version][rng.below(clause[version].len())];
                    chosen[further] = version;
                    unchecked.push(further);
                }
            }
        }
    }

    fn cost(&self, chosen: &[Version]) -> f64 {
        let new = self.differences.iter().zip(chosen).filter(|(_, version)| **version == NEW);
        let growth: Vec<_> = new.flat_map(|(difference, _)| &difference.growth).copied().collect();
        let mut delays = Vec::new();
        self.schedule.delays(&growth, &mut delays);
        let finishes = self.schedule.finishes.iter().zip(delays);
        soft_makespan(&finishes.map(|(finish, delay)| finish + delay as i32).collect::<Vec<_>>())
    }
}
