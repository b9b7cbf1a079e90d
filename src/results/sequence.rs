//! A confidence sequence for one side's gain over another: an interval that stays valid however
//! often it is checked, so that a race may stop as soon as the result is clear.
//!
//! The test is the anytime-valid t-test of Wang and Ramdas (2025), with a normal mixture over the
//! effect size. For `n` values with sum `S` and sum of squares `V`, a mean of 0 is rejected when
//! `S² > k·V`. A gain `g` is tested on the values `change - g·size`, as in Fieller's interval for a
//! ratio, so the gains that are not rejected solve a quadratic inequality.

use super::comparison::Signs;
use super::interval::Estimate;

/// The mixture's precision: the test is quickest for a mean of about half the standard deviation.
const PRECISION: f64 = 4.0;
/// With fewer differences, all of them in one direction happens too often by chance.
const FEWEST_DIFFERENCES: usize = 8;
/// Before that many differences, the variance is unknown, so one pair is assumed to differ by this
/// fraction. It then takes about 70 ties in a row to show that two sides are within 0.5%.
const ASSUMED_DIFFERENCE: f64 = 0.1;

/// The sums over the pairs so far. Its size does not grow with them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sequence {
    pub(super) pairs: usize,
    pub(super) differences: usize,
    signs: Signs,
    /// The sums of each pair's change, old magnitude and new magnitude, and of their products.
    sums: [f64; 3],
    products: [[f64; 3]; 3],
}

impl Sequence {
    /// `change` is `new` less `old`, without the rounding of either.
    pub(super) fn add(&mut self, old: f64, new: f64, change: f64) {
        self.pairs += 1;
        self.differences += usize::from(change != 0.0);
        self.signs = self.signs.with(old).with(new);
        let values = [change, old.abs(), new.abs()];
        for (row, value) in values.into_iter().enumerate() {
            self.sums[row] += value;
            (0..3).for_each(|column| self.products[row][column] += value * values[column]);
        }
    }

    /// The gain, with an interval. In at most `error_rate` of races does it ever miss the true
    /// gain.
    pub(super) fn estimate(&self, error_rate: f64) -> Estimate {
        let [old, new] = self.signs.size_weights();
        let (changes, sizes) = ([1.0, 0.0, 0.0], [0.0, old, new]);
        let dot =
            |one: [f64; 3], other: [f64; 3]| (0..3).map(|at| one[at] * other[at]).sum::<f64>();
        let product = |one, other| dot(one, self.products.map(|row| dot(row, other)));
        let (change, size) = (dot(changes, self.sums), dot(sizes, self.sums));
        let gain = if change == 0.0 { 0.0 } else { change / size };

        let (count, is_sparse) = (self.pairs as f64, self.differences < FEWEST_DIFFERENCES);
        let weight = count + PRECISION;
        let k = weight * (1.0 - (error_rate.powi(2) * PRECISION / weight).powf(1.0 / count));
        let assumed = if is_sparse { (ASSUMED_DIFFERENCE * size / count).powi(2) } else { 0.0 };
        // A gain g is not rejected if a·g² - 2b·g + c <= 0.
        let a = size * size - k * product(sizes, sizes);
        let b = change * size - k * product(changes, sizes);
        let c = change * change - k * (product(changes, changes) + assumed);
        let root = (b * b - a * c).max(0.0).sqrt();
        let interval = match a > 0.0 {
            true if is_sparse => Some([((b - root) / a).min(0.0), ((b + root) / a).max(0.0)]),
            true => Some([(b - root) / a, (b + root) / a]),
            false if is_sparse || c <= 0.0 => None,
            // The sizes vary too much for a second bound, but a gain of 0 is ruled out.
            false if change > 0.0 => Some([c / (b + root), f64::INFINITY]),
            false => Some([-1.0, c / (b - root)]),
        };
        Estimate {
            gain,
            interval: interval.map(|[low, high]| [low.max(-1.0).min(gain), high.max(gain)]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Estimate {
        let mut sequence = Sequence::default();
        pairs.into_iter().for_each(|(old, new)| sequence.add(old, new, new - old));
        sequence.estimate(0.05)
    }

    #[test]
    fn the_ends_are_where_the_published_statistic_reaches_its_threshold() {
        let pairs: Vec<_> =
            (0..30).map(|at| (100.0 + f64::from(at), 103.0 + f64::from(at * 7 % 31))).collect();
        for gain in of(pairs.clone()).interval.unwrap() {
            let values = || pairs.iter().map(|(old, new)| new - old - gain * old);
            let (sum, squares): (f64, f64) = (values().sum(), values().map(|it| it * it).sum());
            let weight = 30.0 + PRECISION;
            let evidence =
                (PRECISION / weight).sqrt() * (1.0 - sum * sum / (weight * squares)).powf(-15.0);
            assert!((evidence - 20.0).abs() < 1e-6, "{evidence}");
        }
    }

    #[test]
    fn a_few_ties_or_equal_differences_prove_nothing() {
        assert_eq!(of([]).interval, None);
        let [low, high] = of([(5.0, 5.0); 20]).interval.unwrap();
        assert!(low < -0.01 && high > 0.01);
        assert!(of([(5.0, 6.0); 7]).interval.is_none_or(|[low, _]| low <= 0.0));
        assert!(of([(5.0, 6.0); 8]).interval.unwrap()[0] > 0.19);
    }

    #[test]
    fn a_gain_over_nothing_has_no_upper_end() {
        let [low, high] = of([(0.0, 1.0); 12]).interval.unwrap();
        assert!(low > 0.0 && high == f64::INFINITY);
        assert_eq!(of([(1.0, 0.0); 12]).interval.map(|[_, high]| high < -0.99), Some(true));
    }
}
