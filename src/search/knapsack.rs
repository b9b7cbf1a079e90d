//! The multiple-choice knapsack: one item from each group, for the most value within a capacity.
//!
//! Time grows as items times capacity. Halving the groups, as Hirschberg does for alignments,
//! keeps the memory to a few rows.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Item {
    pub(crate) size: usize,
    pub(crate) value: f64,
}

/// The index of the item chosen from each group. Every group must have an item of size 0.
pub(crate) fn choose(groups: &[Vec<Item>], capacity: usize) -> Vec<usize> {
    if let [group] = groups {
        let fitting = (0..group.len()).rev().filter(|&place| group[place].size <= capacity);
        let best = fitting.max_by(|&a, &b| group[a].value.total_cmp(&group[b].value));
        return vec![best.expect("a group has an item of size 0")];
    } else if groups.is_empty() {
        return Vec::new();
    }
    let (left, right) = groups.split_at(groups.len() / 2);
    let [left_values, right_values] = [left, right].map(|half| best_values(half, capacity));
    let total = |room: usize| {
        left_values[room] + right_values[(capacity - room).min(right_values.len() - 1)]
    };
    let room = (0..left_values.len()).max_by(|&a, &b| total(a).total_cmp(&total(b)));
    let room = room.expect("there is a value for no room");
    [choose(left, room), choose(right, capacity - room)].concat()
}

/// The best total value for each capacity from 0. The list ends where more capacity cannot help.
pub(crate) fn best_values(groups: &[Vec<Item>], capacity: usize) -> Vec<f64> {
    let mut best = vec![0.0];
    for group in groups {
        let largest = group.iter().map(|item| item.size).max().unwrap_or(0);
        best.resize((best.len() - 1 + largest).min(capacity) + 1, best[best.len() - 1]);
        let mut next = vec![f64::NEG_INFINITY; best.len()];
        for item in group {
            for (next, before) in next.iter_mut().skip(item.size).zip(&best) {
                *next = next.max(before + item.value);
            }
        }
        best = next;
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rng;

    fn brute_force(groups: &[Vec<Item>], capacity: usize) -> f64 {
        let Some((first, rest)) = groups.split_first() else { return 0.0 };
        let fitting = first.iter().filter(|item| item.size <= capacity);
        fitting.map(|it| it.value + brute_force(rest, capacity - it.size)).fold(f64::MIN, f64::max)
    }

    #[test]
    fn the_choice_equals_brute_force() {
        for seed in 0..500 {
            let rng = &mut Rng::new(seed);
            let item = |rng: &mut Rng, place| Item {
                size: if place == 0 { 0 } else { rng.below(25) },
                value: rng.below(200) as f64 - 50.0,
            };
            let groups: Vec<Vec<_>> = (0..rng.below(7))
                .map(|_| (0..=rng.below(4)).map(|place| item(rng, place)).collect())
                .collect();
            let capacity = rng.below(70);
            let taken =
                || groups.iter().zip(choose(&groups, capacity)).map(|(it, place)| it[place]);
            assert_eq!(taken().count(), groups.len(), "seed {seed}");
            assert!(taken().map(|item| item.size).sum::<usize>() <= capacity, "seed {seed}");
            let best = brute_force(&groups, capacity);
            assert_eq!(taken().map(|item| item.value).sum::<f64>(), best, "seed {seed}");
            assert_eq!(best_values(&groups, capacity).pop(), Some(best), "seed {seed}");
        }
    }
}
