//! The functions of a feature that a parameter may follow, and how a sum of them is written.

use super::policy::Tasks;
use super::response::median;
use super::space::Dimension;
use crate::base::Expression;

/// The logarithm of the odds against a form other than its feature's first.
const UNUSUAL_FORM: f64 = 1.5;

/// In the order of preference.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Log,
    Linear,
    Root,
    Inverse,
}

impl Form {
    fn of(self, value: f64) -> f64 {
        match self {
            Self::Log => value.ln(),
            Self::Linear => value,
            Self::Root => value.sqrt(),
            Self::Inverse => value.recip(),
        }
    }
}

/// One form of one feature.
pub(super) struct Regressor {
    /// The feature's index in [`Tasks::by`].
    pub(super) feature: usize,
    /// Whether it is the preferred form of its feature.
    pub(super) is_first: bool,
    /// By task, with a mean of 0 and a standard deviation of 1.
    pub(super) values: Vec<f64>,
    form: Form,
    mean: f64,
    deviation: f64,
    /// The feature as an operand, and a round value of it near the median.
    operand: String,
    reference: f64,
}

impl Regressor {
    /// Every form that has a value on all tasks, and that differs between them.
    pub(super) fn all(tasks: &Tasks) -> Vec<Self> {
        let mut all = Vec::new();
        for (feature, expression) in tasks.by.iter().enumerate() {
            let values: Vec<_> = (0..tasks.count()).map(|it| tasks.value(expression, it)).collect();
            let mut known: Vec<_> = values.iter().flatten().copied().collect();
            let Some(typical) = median(&mut known) else { continue };
            if known.iter().all(|&value| value == typical) {
                continue;
            }
            let is_positive = known.iter().all(|&value| value > 0.0);
            let forms = [Form::Log, Form::Linear, Form::Root, Form::Inverse].into_iter();
            for (place, form) in forms.filter(|&it| is_positive || it == Form::Linear).enumerate() {
                let formed = || values.iter().map(|value| form.of(value.unwrap_or(typical)));
                let mean = formed().sum::<f64>() / values.len() as f64;
                let squares: f64 = formed().map(|value| (value - mean).powi(2)).sum();
                let deviation = (squares / values.len() as f64).sqrt();
                if deviation.is_normal() {
                    all.push(Self {
                        feature,
                        is_first: place == 0,
                        values: formed().map(|value| (value - mean) / deviation).collect(),
                        form,
                        mean,
                        deviation,
                        operand: operand(expression),
                        reference: match form {
                            Form::Linear => rounded(typical, deviation),
                            _ => rounded(typical, typical / 10.0),
                        },
                    });
                }
            }
        }
        all
    }

    /// Whether this form may be used for the dimension. On a log scale, the logarithm of a feature
    /// already gives every power of it.
    pub(super) fn suits(&self, dimension: Dimension) -> bool {
        match dimension {
            Dimension::Range { is_log, .. } => {
                !is_log || matches!(self.form, Form::Log | Form::Linear)
            }
            Dimension::Choice(_) => false,
        }
    }

    /// The evidence that it needs beyond what the preferred form needs.
    pub(super) fn extra_evidence(&self) -> f64 {
        if self.is_first { 0.0 } else { UNUSUAL_FORM }
    }
}

fn operand(feature: &Expression) -> String {
    let text = feature.text();
    if feature.names().eq([text]) { text.into() } else { format!("({text})") }
}

/// The value at the position `intercept` plus each regressor times its slope, with short numbers.
/// None if the numbers are too large to write.
pub(super) fn expression(
    dimension: Dimension,
    intercept: f64,
    slopes: &[(&Regressor, f64)],
) -> Option<Expression> {
    let Dimension::Range { min, max, is_log, .. } = dimension else { return None };
    let [low, high] = [min, max].map(|end| if is_log { end.ln() } else { end });
    let (mut constant, mut terms) = (low + intercept * (high - low), String::new());
    for &(Regressor { form, mean, deviation, operand, reference, .. }, slope) in slopes {
        let factor = slope * (high - low) / deviation;
        let factor = rounded(factor, factor / 100.0);
        let origin = if is_log || *form == Form::Log { form.of(*reference) } else { 0.0 };
        constant += factor * (origin - mean);
        let ratio = format!("{operand} / {}", number(*reference));
        terms += &match (is_log, form) {
            (true, Form::Log) => format!(" * ({ratio}) ^ {}", number(factor)),
            (true, _) if origin == 0.0 => format!(" * exp({} * {operand})", number(factor)),
            (true, _) => format!(" * exp({} * ({operand}{}))", number(factor), summand(-origin)),
            (false, Form::Log) => format!("{} * log({ratio})", summand(factor)),
            (false, Form::Linear) => format!("{} * {operand}", summand(factor)),
            (false, Form::Root) => format!("{} * sqrt({operand})", summand(factor)),
            (false, Form::Inverse) => format!("{} / {operand}", summand(factor)),
        };
    }
    let step = (high - low) / 1000.0;
    let constant = match is_log {
        true => rounded(constant.exp(), constant.exp() * step.min(0.1)),
        false => rounded(constant, step),
    };
    constant.is_finite().then(|| format!("{}{terms}", number(constant)).parse().ok())?
}

/// To the largest power of ten that is no more than `step`.
fn rounded(value: f64, step: f64) -> f64 {
    let power = step.abs().log10().floor() as i32;
    // Reading it as a decimal gives the float that prints shortest.
    let decimal = format!("{}e{power}", (value / 10f64.powi(power)).round()).parse();
    decimal.unwrap_or(value) + 0.0
}

fn number(value: f64) -> String {
    let is_plain = value == 0.0 || (1e-5..1e10).contains(&value.abs());
    if is_plain { value.to_string() } else { format!("{value:e}") }
}

fn summand(value: f64) -> String {
    format!(" {} {}", if value < 0.0 { '-' } else { '+' }, number(value.abs()))
}
