//! Confidence intervals for the gain of one side over another, from paired differences.
//!
//! The method is the sign-flip test. If two sides are alike, each pair's difference is as likely
//! to have the other sign, however much the pairs differ in size. The gains that this test cannot
//! reject are the middle of the gains of random subsets of the pairs (Hartigan's subsample values).

use serde::ser::{Serialize, SerializeStruct, Serializer};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use crate::base::Rng;

/// The confidence of a comparison.
pub(super) const CONFIDENCE: f64 = 0.95;
/// With fewer differences, even all of them pointing one way happens by chance over 1 time in 20.
pub(super) const FEWEST_DIFFERENCES: usize = 6;
/// Pairs are taken in blocks of this many, whose subsets are added up once in a table.
const BLOCK: usize = 12;
const SUBSETS: usize = 1 << BLOCK;
/// Each tail is cut at this part of its nominal size. That allows for twice the sampling error of
/// the subsets, so that the error rate stays within the promised one.
const TAIL_MARGIN: f64 = 0.8;

/// One pair of results: a task, or a seed on a task.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Difference {
    /// The side's worth less the baseline's.
    pub(super) change: f64,
    /// What the change is measured against; never negative.
    pub(super) size: f64,
}

impl Difference {
    pub(super) fn plus(self, other: Self) -> Self {
        Self { change: self.change + other.change, size: self.size + other.size }
    }

    /// The relative gain. It is infinite for a change from 0.
    fn gain(self) -> f64 {
        if self.change == 0.0 { 0.0 } else { self.change / self.size }
    }
}

/// How much better than the baseline a side is: 0.02 for 2%.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) gain: f64,
    /// None if too few pairs differ.
    pub(crate) interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The gain of all pairs together, without an interval.
    pub(super) fn point(pairs: &[Difference]) -> Self {
        let sum = pairs.iter().copied().fold(Difference::default(), Difference::plus);
        Self { gain: sum.gain(), interval: None }
    }

    /// The gain with the sign-flip test's interval. The same pairs always give the same interval.
    pub(super) fn by_sign_flips(pairs: &[Difference], confidence: f64) -> Self {
        let differences = pairs.iter().filter(|pair| pair.change != 0.0).count();
        let interval = (differences >= FEWEST_DIFFERENCES).then(|| {
            let mut gains: Vec<_> = subsets(pairs).into_iter().map(Difference::gain).collect();
            let tail = ((1.0 - confidence) / 2.0 * TAIL_MARGIN * SUBSETS as f64) as usize;
            [tail, SUBSETS - 1 - tail].map(|at| *gains.select_nth_unstable_by(at, f64::total_cmp).1)
        });
        Self { interval, ..Self::point(pairs) }
    }

    /// The gain with Student's interval. It needs only three pairs, but takes their differences to
    /// be roughly normal.
    pub(super) fn by_students_t(pairs: &[Difference], confidence: f64) -> Self {
        let (Self { gain, .. }, count) = (Self::point(pairs), pairs.len() as f64);
        let differences = pairs.iter().filter(|pair| pair.change != 0.0).count();
        let interval = (differences >= 3 && gain.is_finite()).then(|| {
            let t = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are several pairs");
            let residuals = pairs.iter().map(|pair| pair.change - gain * pair.size);
            let error = residuals.std_dev() / count.sqrt();
            let size = pairs.iter().map(|pair| pair.size).mean();
            let margin = t.inverse_cdf(0.5 + confidence / 2.0) * error / size;
            [gain - margin, gain + margin]
        });
        Self { gain, interval }
    }

    /// How many times as good as the baseline the side is.
    pub(crate) fn ratio(&self) -> f64 {
        1.0 + self.gain
    }

    pub(crate) fn ratio_interval(&self) -> Option<[f64; 2]> {
        self.interval.map(|ends| ends.map(|gain| 1.0 + gain))
    }
}

/// As `ratio` and `interval`, with 1 for no difference.
impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Estimate", 2)?;
        fields.serialize_field("ratio", &self.ratio())?;
        fields.serialize_field("interval", &self.ratio_interval())?;
        fields.end()
    }
}

/// The geometric mean of those ratios that are above 0; None if there are none.
pub(crate) fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> Option<Estimate> {
    let logarithm =
        |ratio: f64| (ratio > 0.0).then(|| Difference { change: ratio.ln(), size: 1.0 });
    let pairs: Vec<_> = ratios.into_iter().filter_map(logarithm).collect();
    let Estimate { gain, interval } = Estimate::by_sign_flips(&pairs, CONFIDENCE);
    let interval = interval.map(|ends| ends.map(f64::exp_m1));
    (!pairs.is_empty()).then(|| Estimate { gain: gain.exp_m1(), interval })
}

/// The sums of [`SUBSETS`] random subsets of the pairs. Every subset of the first block comes
/// equally often, so the test is exact for up to [`BLOCK`] pairs.
fn subsets(pairs: &[Difference]) -> Vec<Difference> {
    let (mut sums, mut rng) = (vec![Difference::default(); SUBSETS], Rng::new(0));
    let mut table = Vec::with_capacity(SUBSETS);
    for (place, block) in pairs.chunks(BLOCK).enumerate() {
        table.clear();
        table.push(Difference::default());
        for &pair in block {
            let without = table.len();
            table.extend_from_within(..);
            table[without..].iter_mut().for_each(|sum| *sum = sum.plus(pair));
        }
        // The table's length is a power of two, so the low bits of a number pick an entry.
        for (subset, sum) in sums.iter_mut().enumerate() {
            let bits = if place == 0 { subset } else { rng.bits() as usize };
            *sum = sum.plus(table[bits & (table.len() - 1)]);
        }
    }
    sums
}
