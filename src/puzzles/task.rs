//! Wraps each [`Puzzle`] once, so that callers need not know its type.

use std::sync::Arc;

use crate::base::{ParseError, Rng};
use crate::scene::Scene;
use crate::solve::{
    Ending, Forecast, Input, Item, Puzzle, Rejection, Score, SearchThread, Strategy,
};

/// A kind of puzzle, with its type erased. The fields are those of [`Puzzle`].
#[derive(Debug)]
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) extension: &'static str,
    pub(crate) revision: fn(&Input) -> u32,
    pub(crate) items: &'static [Item],
    pub(crate) purchases_enough_for: fn(&str) -> String,
    /// The names that `--strategy` may give, apart from `auto`.
    pub(crate) strategies: fn() -> Vec<&'static str>,
    pub(crate) recognises: fn(&Input) -> bool,
    pub(crate) parse: fn(&Input) -> Result<Arc<dyn Task>, ParseError>,
    /// For each of the passes of `--strategy NAME`, whether it is anytime.
    pub(crate) anytime: fn(&str) -> Vec<bool>,
    pub(crate) generate: fn(&mut Rng, Option<usize>) -> Result<String, String>,
}

impl Kind {
    pub(crate) const fn of<P: Puzzle>() -> Self {
        Self {
            name: P::NAME,
            extension: P::EXTENSION,
            revision: P::revision,
            items: P::ITEMS,
            purchases_enough_for: P::purchases_enough_for,
            strategies: || P::STRATEGIES.iter().map(|strategy| strategy.name).collect(),
            recognises: P::recognises,
            parse: |input| Ok(Arc::new(P::parse(input)?)),
            anytime: |name| strategies::<P>(name).iter().map(|pass| pass.anytime).collect(),
            generate: P::generate,
        }
    }
}

/// The strategy of this name, or the kind's own if it has none.
fn strategies<P: Puzzle>(name: &str) -> &'static [Strategy<P>] {
    let named = P::STRATEGIES.iter().find(|known| known.name == name);
    named.map_or(P::AUTO, std::slice::from_ref)
}

/// A strategy bound to its task.
pub(crate) struct Pass<'a> {
    pub(crate) anytime: bool,
    pub(crate) run: Box<dyn Fn(&mut SearchThread) -> Ending + 'a>,
}

/// A parsed task of any kind. The methods are those of [`Puzzle`].
pub(crate) trait Task: Send + Sync {
    fn judge(&self, answer: &str) -> Result<Score, Rejection>;
    fn why_unconfirmed(&self, answer: &str) -> Option<&'static str>;
    fn submitted(&self, answer: String) -> String;
    fn weight(&self) -> Option<f64>;
    fn forecast(&self) -> Option<Arc<dyn Forecast>>;
    /// What to run for `--strategy NAME`, in order.
    fn passes(&self, strategy: &str) -> Vec<Pass<'_>>;
    fn scene(&self, answer: Option<&str>) -> Scene;
    fn size(&self) -> (usize, usize);
    fn features(&self) -> Vec<&'static str>;
    fn counts(&self) -> Vec<(&'static str, usize)>;
}

impl<P: Puzzle> Task for P {
    fn judge(&self, answer: &str) -> Result<Score, Rejection> {
        Puzzle::judge(self, answer)
    }

    fn why_unconfirmed(&self, answer: &str) -> Option<&'static str> {
        Puzzle::why_unconfirmed(self, answer)
    }

    fn submitted(&self, answer: String) -> String {
        Puzzle::submitted(self, answer)
    }

    fn weight(&self) -> Option<f64> {
        Puzzle::weight(self)
    }

    fn forecast(&self) -> Option<Arc<dyn Forecast>> {
        Puzzle::forecast(self)
    }

    fn passes(&self, strategy: &str) -> Vec<Pass<'_>> {
        strategies::<P>(strategy)
            .iter()
            .map(|strategy| Pass {
                anytime: strategy.anytime,
                run: Box::new(|thread| (strategy.run)(self, thread)),
            })
            .collect()
    }

    fn scene(&self, answer: Option<&str>) -> Scene {
        Puzzle::scene(self, answer)
    }

    fn size(&self) -> (usize, usize) {
        Puzzle::size(self)
    }

    fn features(&self) -> Vec<&'static str> {
        Puzzle::features(self)
    }

    fn counts(&self) -> Vec<(&'static str, usize)> {
        Puzzle::counts(self)
    }
}
