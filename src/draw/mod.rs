//! Draws a [`Scene`](crate::scene::Scene): in a terminal, as a PNG or GIF, or as a page that
//! replays it. Nothing here knows a puzzle's rules or touches a file.

mod animation;
mod board;
mod canvas;
mod image;
mod legend;
pub(crate) mod page;
mod replay;
mod terminal;

pub(crate) use animation::gif;
pub(crate) use image::{png, thumbnail};
pub(crate) use replay::replay_page;
pub(crate) use terminal::{Colours, terminal};

use crate::scene::colour::{self, Colour, Rgb};
use crate::scene::{Role, Scene, Style, Time};
use crate::solve::{Rejection, Score};

/// What to draw: a scene, with its title and verdict.
pub(crate) struct Subject<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) name: &'a str,
    /// The judge's verdict; `None` if the task is drawn without an answer.
    pub(crate) verdict: Option<Result<Score, Rejection>>,
}

impl Subject<'_> {
    /// The verdict in the words of `runner check`.
    fn verdict_line(&self) -> String {
        match &self.verdict {
            None => format!("{} x {}, no answer", self.scene.width, self.scene.height),
            Some(Ok(score)) => format!("ok {score}"),
            Some(Err(rejection)) => format!("invalid: {rejection}"),
        }
    }

    /// The lines that `runner check` prints: the verdict, and whether its score is unconfirmed.
    pub(crate) fn verdict_lines(&self) -> impl Iterator<Item = String> {
        let unconfirmed = self.scene.description.why_unconfirmed.map(unconfirmed_line);
        std::iter::once(self.verdict_line()).chain(unconfirmed)
    }
}

/// The line that follows `ok SCORE` if the judge could not confirm the score.
pub(crate) fn unconfirmed_line(reason: &str) -> String {
    format!("unconfirmed: {reason}")
}

/// The user's display options.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct DisplayOptions {
    pub(crate) dark: bool,
    /// Greys the finished squares, and shows only the steps that achieved nothing.
    pub(crate) wasted: bool,
}

impl DisplayOptions {
    fn rgb(self, colour: Colour) -> Rgb {
        if self.dark { colour.dark } else { colour.light }
    }

    fn fill(self, style: &Style) -> Rgb {
        self.rgb(if self.wasted && style.role == Role::Progress {
            colour::MUTED
        } else {
            style.colour
        })
    }

    /// The scene's legend, followed by entries for collected badges, faults and wasted steps.
    fn legend(self, scene: &Scene, time: Time) -> Vec<Style> {
        let mut legend: Vec<Style> =
            scene.legend().iter().map(|&id| scene.style_of(id).clone()).collect();
        if scene.badges.iter().any(|badge| badge.collected_at.is_some()) {
            legend.push(Style::disc("collected", colour::BACKGROUND, ""));
        }
        if !scene.faults.is_empty() {
            legend.push(Style::square("fault", colour::FAULT, '!'));
        }
        if self.wasted {
            let name = format!("wasted steps: {}, coloured by worker", scene.wasted_steps(time));
            legend.push(Style::square(name, colour::SERIES[0].high_contrast(), '*'));
        }
        legend
    }
}
