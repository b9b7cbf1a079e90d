//! Weights that can be changed, added up and drawn from, each in logarithmic time.

/// A binary tree in an array. Each node is the sum of its two children, and is worked out from them
/// afresh, so rounding errors do not build up.
pub(super) struct Weights(Vec<f64>);

impl Weights {
    /// All of them are 0.
    pub(super) fn new(count: usize) -> Self {
        Self(vec![0.0; 2 * count.next_power_of_two()])
    }

    pub(super) fn set(&mut self, item: usize, weight: f64) {
        let mut node = self.0.len() / 2 + item;
        if std::mem::replace(&mut self.0[node], weight) == weight {
            return;
        }
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node] + self.0[2 * node + 1];
        }
    }

    pub(super) fn total(&self) -> f64 {
        self.0[1]
    }

    /// The item at this `fraction` of the total, which has a weight above 0. None if none has.
    pub(super) fn draw(&self, fraction: f64) -> Option<usize> {
        let (mut node, mut rest, leaves) = (1, fraction * self.total(), self.0.len() / 2);
        while node < leaves {
            let [left, right] = [self.0[2 * node], self.0[2 * node + 1]];
            let goes_right = right > 0.0 && rest >= left;
            (node, rest) =
                (2 * node + usize::from(goes_right), if goes_right { rest - left } else { rest });
        }
        (self.total() > 0.0).then(|| node - leaves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_has_its_part_of_the_draws_and_one_without_weight_has_none() {
        let mut weights = Weights::new(5);
        assert_eq!(weights.draw(0.5), None);
        [(0, 1e30), (1, 1.0), (3, 3.0), (0, 0.0)]
            .into_iter()
            .for_each(|(item, it)| weights.set(item, it));
        assert_eq!(weights.total(), 4.0);
        assert_eq!([0.0, 0.24, 0.26, 1.0].map(|at| weights.draw(at).unwrap()), [1, 1, 3, 3]);
    }
}
