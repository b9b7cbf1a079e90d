//! Every reader of users' files as a function of bytes that panics when a promise is broken.
//!
//! `cargo fuzz` and the seeded tests call the same functions. No ordinary build holds this module.

mod files;
mod puzzles;
mod scratch;
mod store;
#[cfg(test)]
mod tests;

type Check = dyn Fn(&[u8]) -> bool + Send + Sync;

/// A parser or judge, with valid input to start from.
pub struct Reader {
    name: String,
    samples: Vec<Vec<u8>>,
    check: Box<Check>,
}

impl Reader {
    fn new(
        name: impl Into<String>,
        samples: impl IntoIterator<Item = impl Into<Vec<u8>>>,
        check: impl Fn(&[u8]) -> bool + Send + Sync + 'static,
    ) -> Self {
        let samples = samples.into_iter().map(Into::into).collect();
        Self { name: name.into(), samples, check: Box::new(check) }
    }

    /// All of them.
    pub fn all() -> Vec<Reader> {
        [puzzles::readers(), files::readers(), store::readers()].into_iter().flatten().collect()
    }

    /// Such as `maze-task`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Input that it accepts.
    pub fn samples(&self) -> &[Vec<u8>] {
        &self.samples
    }

    /// Whether the bytes are valid. To refuse them is no fault.
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        (self.check)(bytes)
    }
}
