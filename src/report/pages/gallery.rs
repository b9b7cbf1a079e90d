//! The assets that a report writes to files: each kept answer's, and the pictures of some runs' own.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::site::Site;
use crate::base::Error;
use crate::report::assets::{Addresses, Asset, AssetType};
use crate::report::contest::Contest;

/// The limits on all the kept answers' pictures together: their number, their bytes, and their
/// judges' time.
const MOST: Spent = Spent { count: 1000, bytes: 128 << 20, time: Duration::from_secs(60) };
/// A replay's link to the front page. `#back` restores the view that the reader left.
const HOME: &str = "../index.html#back";

#[derive(Default)]
struct Spent {
    count: usize,
    bytes: usize,
    time: Duration,
}

#[derive(Default)]
struct State {
    addresses: HashMap<Asset, String>,
    spent: Spent,
    /// How many kept answers got no picture because of the limits, and the error for each picture
    /// that failed.
    left_out: usize,
    failed: Vec<String>,
}

/// Writes assets to files. As [`Addresses`], it gives the addresses of only those that it has
/// written.
pub(super) struct Gallery<'a> {
    contest: &'a Contest,
    site: &'a Site,
    state: Mutex<State>,
}

/// Draws each picture that a view asks for, whatever the limits.
pub(super) struct Drawing<'a>(pub(super) &'a Gallery<'a>);

impl<'a> Gallery<'a> {
    pub(super) fn new(contest: &'a Contest, site: &'a Site) -> Self {
        Self { contest, site, state: Mutex::default() }
    }

    /// Writes the assets of one kept answer. Fails only if a file cannot be saved.
    pub(super) fn add_kept(&self, place: usize) -> Result<(), Error> {
        let (file, kept) = (&self.contest.folder.tasks[place], &self.contest.tasks[place].kept);
        let asset = |r#type| Asset::new(r#type, (self.contest, place), None);
        let board = kept.size.and_then(|_| asset(AssetType::Replay).make_both(self.contest, HOME));
        if let Some((thumbnail, replay)) = board {
            self.save(asset(AssetType::Thumbnail), "png", &thumbnail)?;
            // A task too large for a replay keeps its thumbnail.
            replay
                .map(|page| self.save(asset(AssetType::Replay), "html", page.as_bytes()))
                .transpose()?;
        }
        let is_drawn =
            file.kind.settings().picture.is_some() && kept.answer.and(kept.digest).is_some();
        if is_drawn && self.state.lock().admit(&MOST) {
            self.draw(asset(AssetType::Picture))?;
        }
        Ok(())
    }

    pub(super) fn replays(&self) -> usize {
        self.state.lock().addresses.keys().filter(|it| it.r#type == AssetType::Replay).count()
    }

    pub(super) fn warnings(self) -> Vec<String> {
        let State { left_out, failed, .. } = self.state.into_inner();
        let Spent { count, bytes, time } = MOST;
        let (megabytes, seconds) = (bytes >> 20, time.as_secs());
        let full = (left_out > 0).then(|| {
            format!(
                "no picture for {left_out} of the kept answers: a report stops at {count} pictures, \
                 {megabytes} MiB or {seconds} s of drawing; choose tasks with --only or --where"
            )
        });
        let failed = failed.iter().min().map(|example| {
            format!("no picture for {} of the kept answers, such as {example}", failed.len())
        });
        full.into_iter().chain(failed).collect()
    }

    fn draw(&self, asset: Asset) -> Result<(), Error> {
        let (began, made) = (Instant::now(), asset.make(self.contest, HOME));
        self.state.lock().spent.time += began.elapsed();
        match made {
            Ok((media, bytes)) => {
                self.state.lock().spent.bytes += bytes.len();
                self.save(asset, media.map_or("txt", |media| media.extension()), &bytes)
            }
            Err(cause) => {
                self.state.lock().failed.extend(asset.run.is_none().then(|| cause.to_string()));
                Ok(())
            }
        }
    }

    fn save(&self, asset: Asset, extension: &str, bytes: &[u8]) -> Result<(), Error> {
        // No task's name contains `//`, so this name cannot clash with one.
        let name =
            asset.run.as_ref().map_or(asset.task.clone(), |run| format!("{}//{run}", asset.task));
        let address = self.site.add(&name, extension, bytes)?;
        self.state.lock().addresses.insert(asset, address);
        Ok(())
    }
}

impl Addresses for Gallery<'_> {
    fn of(&self, asset: Asset) -> Option<String> {
        self.state.lock().addresses.get(&asset).cloned()
    }
}

impl Addresses for Drawing<'_> {
    fn of(&self, asset: Asset) -> Option<String> {
        if asset.r#type == AssetType::Picture && self.0.of(asset.clone()).is_none() {
            self.0.draw(asset.clone()).ok()?;
        }
        self.0.of(asset)
    }
}

impl State {
    fn admit(&mut self, most: &Spent) -> bool {
        let Spent { count, bytes, time } = self.spent;
        let has_room = count < most.count && bytes < most.bytes && time < most.time;
        *if has_room { &mut self.spent.count } else { &mut self.left_out } += 1;
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_ends_the_drawing() {
        let spent = [
            Spent { count: MOST.count, ..Spent::default() },
            Spent { bytes: MOST.bytes, ..Spent::default() },
            Spent { time: MOST.time, ..Spent::default() },
        ];
        for spent in spent {
            let mut state = State { spent, ..State::default() };
            assert_eq!((state.admit(&MOST), state.left_out), (false, 1));
        }
        let mut state = State::default();
        assert_eq!((0..1200).filter(|_| state.admit(&MOST)).count(), MOST.count);
    }
}
