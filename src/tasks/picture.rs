//! Collects the picture that a user's judge draws.
//!
//! Such a judge writes a file of a fixed name into its current folder. So each one that runs gets
//! an overlay of the configuration's folder to itself, and no picture lands among the user's files.

use std::fs;
use std::path::Path;

use parking_lot::Mutex;

use crate::base::{Error, read_if_present};
use crate::config::{Media, PictureFile};
use crate::process::Launch;
use crate::program::Overlay;
use crate::solve::Score;

/// What the judge drew of an answer. It is the judge's own text, and may hold scripts.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Picture {
    pub(crate) bytes: Vec<u8>,
    pub(crate) media: Media,
    /// The score, or why the answer is invalid.
    pub(crate) verdict: Result<Score, String>,
}

/// The overlays that no judge is using.
#[derive(Debug, Default)]
pub(super) struct PictureFolders(Mutex<Vec<Overlay>>);

impl PictureFolders {
    /// Runs `judge` in an overlay, and returns its picture if that `is_wanted`.
    pub(super) fn run<T>(
        &self,
        picture: &PictureFile,
        (mut launch, is_wanted): (Launch, bool),
        judge: impl FnOnce(&Launch) -> T,
    ) -> Result<(T, Option<Vec<u8>>), Error> {
        let (real, idle) = (picture.folder.join(&picture.file), self.0.lock().pop());
        let overlay =
            idle.map_or_else(|| Overlay::new(&[real.clone()].into(), &picture.folder), Ok)?;
        launch.folder = Some(overlay.place_of(&picture.folder));
        // The overlay has nothing above the configuration's folder.
        let words = [&mut launch.program].into_iter().chain(&mut launch.arguments);
        for word in words.filter(|word| Path::new(word).starts_with("..")) {
            *word = picture.folder.join(&word).into();
        }
        let (verdict, file) = (judge(&launch), overlay.place_of(&real));
        let drawn = if is_wanted { read_if_present(&file) } else { Ok(None) };
        // The picture is removed before the overlay is reused, since the next judge may draw none.
        if fs::remove_file(&file).is_ok() || (!file.exists() && file.with_file_name("").is_dir()) {
            self.0.lock().push(overlay);
        }
        Ok((verdict, drawn?))
    }
}
