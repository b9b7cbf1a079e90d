//! What a user's judge draws.
//!
//! Such a judge writes a file of a fixed name into its current folder. So each one that runs gets a
//! mirror of the configuration's folder to itself, and no picture lands among the user's files.

use std::fs;
use std::path::{Component, Path, PathBuf};

use parking_lot::Mutex;

use super::mirror::Mirror;
use crate::solve::Score;
use crate::store::read_if_present;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Media {
    Html,
    Svg,
    Png,
}

impl Media {
    /// By the file's extension.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "html" | "htm" => Some(Media::Html),
            "svg" => Some(Media::Svg),
            "png" => Some(Media::Png),
            _ => None,
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Media::Html => "html",
            Media::Svg => "svg",
            Media::Png => "png",
        }
    }
}

/// What the judge drew of an answer. It is the judge's own text, and may hold scripts.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Picture {
    pub(crate) bytes: Vec<u8>,
    pub(crate) media: Media,
    /// The score, or why the answer is invalid.
    pub(crate) verdict: Result<Score, String>,
}

/// The key `picture`, and the folders in which judges draw it.
#[derive(Debug)]
pub(crate) struct Easel {
    /// From the judge's folder.
    pub(crate) file: PathBuf,
    pub(crate) media: Media,
    folder: PathBuf,
    idle: Mutex<Vec<Mirror>>,
}

impl Easel {
    pub(super) fn new(file: &str, folder: &Path) -> Result<Self, String> {
        let parts = Path::new(file).components().filter(|part| *part != Component::CurDir);
        let file: PathBuf = parts.collect();
        if !file.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err("expected a path inside this folder, such as vis.html".into());
        }
        let media = Media::of(&file).ok_or("the name must end in .html, .svg or .png")?;
        let folder = fs::canonicalize(folder).map_err(|cause| cause.to_string())?;
        Ok(Self { file, media, folder, idle: Mutex::default() })
    }

    /// Calls `judge` with a folder to run in, and gives what it left there if that `is_wanted`.
    pub(super) fn lend<T>(
        &self,
        is_wanted: bool,
        judge: impl FnOnce(PathBuf) -> T,
    ) -> Result<(T, Option<Vec<u8>>), String> {
        let (real, idle) = (self.folder.join(&self.file), self.idle.lock().pop());
        let new = || Mirror::new(std::slice::from_ref(&real), Some(&self.folder));
        let mut mirror = idle.map_or_else(new, Ok).map_err(|cause| cause.to_string())?;
        mirror.refresh();
        let (verdict, file) = (judge(mirror.place_of(&self.folder)), mirror.place_of(&real));
        let drawn = if is_wanted { read_if_present(&file) } else { Ok(None) };
        // The next judge may draw nothing.
        if fs::remove_file(&file).is_ok() || (!file.exists() && file.with_file_name("").is_dir()) {
            self.idle.lock().push(mirror);
        }
        Ok((verdict, drawn.map_err(|cause| cause.to_string())?))
    }
}
