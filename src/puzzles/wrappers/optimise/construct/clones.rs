//! The waiting times at a tour's spawns. A collected clone is available to every worker at once.

/// A worker, and the time at which it gets somewhere if nobody waits.
#[derive(Clone, Copy, Default)]
struct Arrival {
    worker: usize,
    time: f32,
}

#[derive(Default)]
pub(super) struct Clones {
    bought: usize,
    /// The arrival at each clone, with the highest number of a spawn that comes before it.
    collected: Vec<(usize, Arrival)>,
    /// The arrival at the spawn of each worker but the first.
    spawns: Vec<Arrival>,
    /// Each worker's total wait so far, including the waits of its ancestors.
    lags: Vec<f32>,
}

impl Clones {
    pub(super) fn new(bought: usize) -> Self {
        Self { bought, ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        self.collected.clear();
        self.spawns.clear();
    }

    pub(super) fn collect(&mut self, after_spawn: usize, worker: usize, time: f32) {
        self.collected.push((after_spawn, Arrival { worker, time }));
    }

    pub(super) fn spawn(&mut self, child: usize, worker: usize, time: f32) {
        self.spawns.resize(self.spawns.len().max(child), Arrival::default());
        self.spawns[child - 1] = Arrival { worker, time };
    }

    /// Delays the workers' finishes by their waits. `None` if one would wait for ever.
    pub(super) fn add_waits(&mut self, finishes: &mut [f32]) -> Option<()> {
        self.lags.clear();
        self.lags.resize(finishes.len(), 0.0);
        let mut supplied = 0.0f32;
        for (child, parent) in (1..).zip(&self.spawns).skip(self.bought) {
            let ready = self.collected.iter().enumerate().filter(|(_, (after, _))| *after < child);
            let (first, time) = ready
                .map(|(at, (_, arrival))| (at, arrival.time + self.lags[arrival.worker]))
                .min_by(|one, other| one.1.total_cmp(&other.1))?;
            self.collected.swap_remove(first);
            supplied = supplied.max(time);
            self.lags[parent.worker] = self.lags[parent.worker].max(supplied - parent.time);
            self.lags[child] = self.lags[parent.worker];
        }
        finishes.iter_mut().zip(&self.lags).for_each(|(finish, lag)| *finish += lag);
        Some(())
    }
}
