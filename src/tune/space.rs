//! The parameters' ranges, and the unit cube in which the search sees them.
//!
//! A point always converts to values within their ranges, and to whole numbers where those are
//! required.

use crate::base::Rng;

/// A value for each dimension, as the solver gets it. That of a choice is its index.
pub(crate) type Setting = Vec<f64>;

/// A setting with each range mapped to `0..=1`. A choice is still its index.
pub(super) type Point = Vec<f64>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Dimension {
    /// `min < max`, and `0 < min` if it is on a log scale.
    Range { min: f64, max: f64, is_log: bool, is_whole: bool },
    /// Among this many values, at least two, in no order.
    Choice(usize),
}

impl Dimension {
    /// Where `value` is in the unit cube.
    pub(crate) fn position(self, value: f64) -> f64 {
        match self {
            Self::Choice(_) => value,
            Self::Range { min, max, is_log: true, .. } => {
                (value.ln() - min.ln()) / (max.ln() - min.ln())
            }
            // Halves keep the width of any finite range finite.
            Self::Range { min, max, .. } => (value / 2.0 - min / 2.0) / (max / 2.0 - min / 2.0),
        }
    }

    /// The value at `position`, with no more digits than a thousandth of the range needs.
    fn value(self, position: f64) -> f64 {
        let Self::Range { min, max, is_log, is_whole } = self else { return position };
        if position <= 0.0 || position >= 1.0 {
            return if position <= 0.0 { min } else { max };
        }
        let (exact, step) = if is_log {
            let width = max.ln() - min.ln();
            let exact = (min.ln() + position * width).exp();
            (exact, exact * (width / 1000.0).min(0.1))
        } else {
            (min * (1.0 - position) + max * position, max / 1000.0 - min / 1000.0)
        };
        let decimals = if is_whole { 0 } else { (-step.log10()).ceil() as i32 };
        let scale = 10f64.powi(decimals.clamp(0, 22));
        let short = if decimals > 22 { exact } else { (exact * scale).round() / scale };
        // Adding zero turns -0 into 0.
        short.clamp(min, max) + 0.0
    }

    /// The value that a solver gets if an expression gives `number`.
    pub(super) fn nearest(self, number: f64) -> f64 {
        let Self::Range { min, max, is_whole, .. } = self else { return number };
        (if is_whole { number.round() } else { number }).clamp(min, max) + 0.0
    }

    /// The nearest position that a value has.
    pub(super) fn snap(self, position: f64) -> f64 {
        match self {
            Self::Range { is_whole: true, .. } => self.position(self.value(position)),
            Self::Range { .. } => position.clamp(0.0, 1.0),
            Self::Choice(_) => position,
        }
    }

    /// The position that lies `share` of the way through the values, for a share in `0..=1`.
    pub(super) fn at_share(self, share: f64) -> f64 {
        match self {
            Self::Choice(count) => (share * count as f64).floor().min(count as f64 - 1.0),
            // The first and last whole numbers get as much room as the others.
            Self::Range { min, max, is_log: false, is_whole: true } => {
                self.snap(share + (share - 0.5) / (max - min))
            }
            Self::Range { .. } => self.snap(share),
        }
    }

    pub(super) fn random(self, rng: &mut Rng) -> f64 {
        self.at_share(f64::from(rng.unit()))
    }

    /// The position `share` of the way from `start` to `end`. For a choice, that is a chance.
    pub(super) fn between(self, start: f64, end: f64, share: f64, rng: &mut Rng) -> f64 {
        match self {
            Self::Choice(_) if f64::from(rng.unit()) < share => end,
            Self::Choice(_) => start,
            Self::Range { .. } => self.snap(start + (end - start) * share),
        }
    }

    /// A position about `reach` from `position`. Any choice is as near as any other.
    pub(super) fn perturb(self, position: f64, reach: f64, rng: &mut Rng) -> f64 {
        match self {
            Self::Choice(_) => self.random(rng),
            Self::Range { is_whole, .. } => {
                let step = if is_whole { self.position(self.value(position) + 1.0) } else { 0.0 };
                self.snap(position + reach.max(0.6 * (step - position)) * normal(rng))
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Space {
    /// At least one.
    pub(crate) dimensions: Vec<Dimension>,
    /// For a default that is an expression, any value in its range.
    pub(crate) defaults: Setting,
}

impl Space {
    pub(super) fn point(&self, setting: &[f64]) -> Point {
        self.dimensions.iter().zip(setting).map(|(it, &value)| it.position(value)).collect()
    }

    pub(super) fn setting(&self, point: &[f64]) -> Setting {
        self.dimensions.iter().zip(point).map(|(it, &position)| it.value(position)).collect()
    }

    /// The point of the defaults.
    pub(super) fn default_point(&self) -> Point {
        let positions = self.dimensions.iter().zip(self.point(&self.defaults));
        positions.map(|(it, position)| it.snap(position)).collect()
    }

    /// A point about `reach` from this one in each range, and with the same choices.
    pub(super) fn near(&self, point: &[f64], reach: f64, rng: &mut Rng) -> Point {
        let shift = |(dimension, &position): (&Dimension, &f64)| match dimension {
            Dimension::Choice(_) => position,
            Dimension::Range { .. } => dimension.snap(position + reach * normal(rng)),
        };
        self.dimensions.iter().zip(point).map(shift).collect()
    }

    /// A Latin hypercube: each dimension's values are covered evenly.
    pub(super) fn spread(&self, count: usize, rng: &mut Rng) -> Vec<Point> {
        let mut points = vec![Point::new(); count];
        for dimension in &self.dimensions {
            rng.shuffle(&mut points);
            for (slice, point) in points.iter_mut().enumerate() {
                let share = (slice as f64 + f64::from(rng.unit())) / count as f64;
                point.push(dimension.at_share(share));
            }
        }
        points
    }
}

/// Even steps along `axis` between two positions, with the other dimensions as in `point`.
pub(super) fn line(point: &[f64], axis: usize, [start, end]: [f64; 2]) -> Vec<Point> {
    const STEPS: usize = 50;
    let mut line = vec![point.to_vec(); STEPS + 1];
    for (step, point) in line.iter_mut().enumerate() {
        point[axis] = start + (end - start) * step as f64 / STEPS as f64;
    }
    line
}

/// A standard normal number, by Box and Muller's method.
pub(super) fn normal(rng: &mut Rng) -> f64 {
    let [radius, angle] = [rng.unit(), rng.unit()].map(f64::from);
    (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}
