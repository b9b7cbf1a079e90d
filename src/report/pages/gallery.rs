//! The pictures that a user's judge draws. They are foreign content: each has a file of its own,
//! which a page shows only as an image or in a sandboxed frame.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use regex::Regex;
use serde::Serialize;

use super::site::Site;
use crate::base::{Error, decode};
use crate::config::Media;
use crate::tasks::{OpenTask, Picture};

const LARGEST_PICTURE: usize = 8 << 20;
/// Of the kept answers' pictures together: their number, their bytes, and their judges' time.
const MOST: Spent = Spent { count: 1000, bytes: 128 << 20, time: Duration::from_secs(60) };
/// Goes before a judge's page, so that it runs nothing and fetches nothing even outside its frame.
const FENCE: &str = "<!doctype html><meta charset=\"utf-8\">\
    <meta http-equiv=\"Content-Security-Policy\" \
    content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
    <style>svg[viewBox],img{max-width:100%;max-height:95vh;height:auto}</style>\n";

#[derive(Clone, Serialize)]
pub(super) struct Drawing {
    address: String,
    /// Whether it is a page, and not an image.
    framed: bool,
}

#[derive(Default)]
struct Spent {
    count: usize,
    bytes: usize,
    time: Duration,
}

#[derive(Default)]
struct State {
    spent: Spent,
    /// The kept answers for which there was no room, and those that the judge did not draw.
    left_out: usize,
    failed: Vec<String>,
}

pub(super) struct Gallery<'a> {
    site: &'a Site,
    state: Mutex<State>,
}

impl<'a> Gallery<'a> {
    pub(super) fn new(site: &'a Site) -> Self {
        Self { site, state: Mutex::default() }
    }

    /// As [`Gallery::draw`] for a kept answer, while there is room.
    pub(super) fn offer(
        &self,
        name: &str,
        task: &OpenTask,
        answer: &[u8],
    ) -> Result<Option<Drawing>, Error> {
        if !Self::takes(task) || !self.state.lock().admit(&MOST) {
            return Ok(None);
        }
        let drawn = self.draw(name, task, answer)?;
        Ok(drawn.map_err(|cause| self.state.lock().failed.push(cause)).ok())
    }

    /// Whether the task's judge draws.
    pub(super) fn takes(task: &OpenTask) -> bool {
        task.kind.settings().picture.is_some()
    }

    /// Saves the judge's picture of an answer under `name`, or says why there is none. Fails only
    /// if it cannot be saved.
    pub(super) fn draw(
        &self,
        name: &str,
        task: &OpenTask,
        answer: &[u8],
    ) -> Result<Result<Drawing, String>, Error> {
        let began = Instant::now();
        let picture = task.picture(answer);
        self.state.lock().spent.time += began.elapsed();
        let (media, bytes) = match picture {
            Err(cause) => return Ok(Err(cause.to_string())),
            Ok(Picture { bytes, .. }) if bytes.len() > LARGEST_PICTURE => {
                let (task, most) = (task.path.display(), LARGEST_PICTURE >> 20);
                return Ok(Err(format!(
                    "{task}: its picture is over {most} MiB; `runner show` makes it"
                )));
            }
            Ok(Picture { bytes, media: Media::Html, .. }) => tamed(&decode(&bytes)),
            Ok(Picture { bytes, media, .. }) => (media, bytes),
        };
        self.state.lock().spent.bytes += bytes.len();
        let address = self.site.add(name, media.extension(), &bytes)?;
        Ok(Ok(Drawing { address, framed: media == Media::Html }))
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
}

impl State {
    fn admit(&mut self, most: &Spent) -> bool {
        let Spent { count, bytes, time } = self.spent;
        let has_room = count < most.count && bytes < most.bytes && time < most.time;
        *if has_room { &mut self.spent.count } else { &mut self.left_out } += 1;
        has_room
    }
}

/// AtCoder's pages only wrap one SVG, which as an image can be a thumbnail. Any other is fenced.
fn tamed(page: &str) -> (Media, Vec<u8>) {
    // What HTML forgives and XML does not: a bare `<`, and most that may follow `&`.
    static LOOSE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[^A-Za-z/!]|&[^#lgaq]").expect("a valid pattern"));
    let is_sound = |svg: &&str| {
        let tag = svg.split('>').next().unwrap_or_default();
        tag.starts_with("<svg")
            && tag.contains(r#"xmlns="http://www.w3.org/2000/svg""#)
            && svg.find("</svg>").is_some_and(|end| &svg[end..] == "</svg>")
            && !LOOSE.is_match(svg)
    };
    let body = page.trim().strip_prefix("<html><body>");
    match body.and_then(|it| it.strip_suffix("</body></html>")).map(str::trim).filter(is_sound) {
        Some(svg) => (Media::Svg, svg.into()),
        None => (Media::Html, [FENCE, page].concat().into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_and_sound_svg_is_unwrapped() {
        let svg =
            |text| format!("<svg xmlns=\"http://www.w3.org/2000/svg\"><text>{text}</text></svg>");
        let page = |body: &str| tamed(&format!("<html><body>{body}</body></html>\n"));
        assert_eq!(page(&svg("a &lt; b")), (Media::Svg, svg("a &lt; b").into()));
        for body in [svg("a < b"), svg("&nbsp;"), svg("").repeat(2), svg("") + "<p>Score"] {
            let (media, bytes) = page(&body);
            assert!(media == Media::Html && bytes.starts_with(FENCE.as_bytes()), "{body}");
        }
    }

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
