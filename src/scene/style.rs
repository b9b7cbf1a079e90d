//! How a square or a disc looks.

use serde::Serialize;

use super::colour::{self, Colour};

/// An index into a scene's styles.
pub(crate) type StyleId = u16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// A square that is part of the task.
    Terrain,
    /// A square that the answer has completed, such as a wrapped one. It turns grey in the view of
    /// wasted steps.
    Progress,
    /// A badge or an actor.
    Disc,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Style {
    /// The style's entry in the legend. A style with an empty name is not listed.
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) colour: Colour,
    /// ASCII text that is written on the square or disc, if there is room.
    pub(crate) label: String,
    /// The character that fills the square in a terminal without colours.
    #[serde(skip)]
    pub(crate) glyph: char,
}

impl Style {
    pub(crate) fn square(name: impl Into<String>, colour: Colour, glyph: char) -> Self {
        Self { name: name.into(), role: Role::Terrain, colour, label: String::new(), glyph }
    }

    pub(crate) fn wall() -> Self {
        Self::square("wall", colour::WALL, '█')
    }

    pub(crate) fn floor(name: &str) -> Self {
        Self::square(name, colour::FLOOR, ' ')
    }

    pub(crate) fn disc(name: impl Into<String>, colour: Colour, label: impl ToString) -> Self {
        Self { role: Role::Disc, ..Self::square(name, colour, ' ') }.labelled(label)
    }

    pub(crate) fn labelled(self, label: impl ToString) -> Self {
        Self { label: label.to_string(), ..self }
    }
}
