//! Rings around clusters of faulty squares, which may be too small to see on a large board.

use super::coordinates::Square;
use super::recording::Scene;

/// More rings than this would hide the board.
const MAX_RINGS: usize = 1000;

/// The smallest circle around a cluster's bounding box, in squares from the board's top left.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct Ring {
    pub(crate) x: f32,
    pub(crate) y: f32,
    pub(crate) radius: f32,
}

impl Scene {
    /// A ring for each cluster of faulty squares that touch, the smallest first.
    pub(crate) fn rings(&self) -> Vec<Ring> {
        let mut is_pending = vec![false; self.squares.len()];
        self.faults.iter().for_each(|&square| is_pending[square as usize] = true);
        let clusters = self.faults.iter().filter_map(|&it| self.take_cluster(it, &mut is_pending));
        let mut rings: Vec<Ring> = clusters.collect();
        rings.sort_by(|one, other| one.radius.total_cmp(&other.radius));
        rings.truncate(MAX_RINGS);
        rings
    }

    /// The ring around the cluster of `first`, whose squares it clears from `is_pending`. Returns
    /// `None` if an earlier cluster held `first`.
    fn take_cluster(&self, first: Square, is_pending: &mut [bool]) -> Option<Ring> {
        if !std::mem::take(&mut is_pending[first as usize]) {
            return None;
        }
        let (mut low, mut high) = (self.position(first), self.position(first));
        let mut stack = vec![low];
        while let Some((x, y)) = stack.pop() {
            (low, high) = ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)));
            for row in y.saturating_sub(1)..self.height.min(y + 2) {
                for column in x.saturating_sub(1)..self.width.min(x + 2) {
                    if std::mem::take(&mut is_pending[row * self.width + column]) {
                        stack.push((column, row));
                    }
                }
            }
        }
        let (half_width, half_height) =
            ((high.0 + 1 - low.0) as f32 / 2.0, (high.1 + 1 - low.1) as f32 / 2.0);
        Some(Ring {
            x: low.0 as f32 + half_width,
            y: low.1 as f32 + half_height,
            radius: half_width.hypot(half_height),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_that_touch_share_a_ring_but_not_across_the_edge() {
        let mut scene = Scene::new(5, 3, "step");
        scene.squares = vec![0; 15];
        scene.faults = vec![4, 5, 11];
        let centres: Vec<_> = scene.rings().iter().map(|ring| (ring.x, ring.y)).collect();
        assert_eq!(centres, [(4.5, 0.5), (1.0, 2.0)]);
    }
}
