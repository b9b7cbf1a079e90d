//! The colours and the legend that the user's display options give a scene.

use crate::scene::colour::{self, Colour, Rgb};
use crate::scene::{Role, Scene, Style, Time};

/// The user's display options.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct DisplayOptions {
    pub(crate) dark: bool,
    /// Greys the finished squares, and shows only the steps that achieved nothing.
    pub(crate) wasted: bool,
}

impl DisplayOptions {
    pub(super) fn rgb(self, colour: Colour) -> Rgb {
        if self.dark { colour.dark } else { colour.light }
    }

    pub(super) fn fill(self, style: &Style) -> Rgb {
        self.rgb(if self.wasted && style.role == Role::Progress {
            colour::MUTED
        } else {
            style.colour
        })
    }

    /// The scene's legend, followed by entries for collected badges, faults and wasted steps.
    pub(super) fn legend(self, scene: &Scene, time: Time) -> Vec<Style> {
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
