//! Draws a [`Scene`](crate::scene::Scene): in a terminal, as a PNG or GIF, or as a page that
//! replays it. Nothing here knows a puzzle's rules or touches a file.

mod animation;
mod board;
mod canvas;
mod image;
mod legend;
mod options;
pub(crate) mod page;
mod replay;
mod subject;
mod terminal;

pub(crate) use animation::gif;
pub(crate) use image::{png, thumbnail};
pub(crate) use options::DisplayOptions;
pub(crate) use replay::replay_page;
pub(crate) use subject::{Subject, unconfirmed_line};
pub(crate) use terminal::{Colours, terminal};
