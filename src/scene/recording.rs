//! The scene itself: how a puzzle records one, and what it shows at any time.
//!
//! A puzzle must add its paints in order of time, since drawing and seeking rely on that order.

use super::actor::{Actor, Gauge, RefusedAction, Sprite};
use super::coordinates::{Square, Time};
use super::description::{Description, Mark};
use super::style::{Style, StyleId};

/// What a square's top, bottom, right and left sides show: one of the constants below, or a digit.
pub(crate) type Sides = [u8; 4];
pub(crate) const OPEN: u8 = b' ';
pub(crate) const CLOSED: u8 = b'#';
/// The square can be entered through this side, but not left.
pub(crate) const ENTRY_ONLY: u8 = b'>';

/// From `time` on, `square` has `style`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Paint {
    pub(crate) time: Time,
    pub(crate) square: Square,
    pub(crate) style: StyleId,
}

/// A disc on a square, such as a booster. It appears at `from`, and loses its colour if collected.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Badge {
    pub(crate) square: Square,
    pub(crate) style: StyleId,
    pub(crate) from: Time,
    pub(crate) collected_at: Option<Time>,
}

/// How the judge's messages name a square.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub(crate) struct Numbering {
    /// With `{x}` and `{y}` for the column and the row.
    pub(crate) pattern: &'static str,
    /// The numbers of the first column and of the first row.
    pub(crate) first: (i32, i32),
    /// Whether the first row is the bottom one.
    pub(crate) upwards: bool,
    /// The pattern for the top row, if that has a name in place of a number.
    pub(crate) top: Option<&'static str>,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { pattern: "({x},{y})", first: (0, 0), upwards: false, top: None }
    }
}

/// A task, and what an answer does to it over time.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scene {
    pub(crate) description: Description,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) numbering: Numbering,
    /// The puzzle's unit of time, such as "step".
    pub(crate) unit: &'static str,
    pub(crate) duration: Time,
    pub(crate) styles: Vec<Style>,
    /// Each square's style before any paint.
    pub(crate) squares: Vec<StyleId>,
    /// The sides of each square; empty if the puzzle has no borders between squares.
    pub(crate) sides: Vec<Sides>,
    /// When each square's sides appear; empty if they are there from the start.
    pub(crate) sides_from: Vec<Time>,
    /// In order of time.
    pub(crate) paints: Vec<Paint>,
    pub(crate) badges: Vec<Badge>,
    pub(crate) sprites: Vec<Sprite>,
    pub(crate) actors: Vec<Actor>,
    pub(crate) gauges: Vec<Gauge>,
    /// The descriptions of the actors' actions. `Pose::action` is an index into this.
    pub(crate) actions: Vec<String>,
    pub(crate) refused: Option<RefusedAction>,
    /// In order of time.
    pub(crate) marks: Vec<Mark>,
    /// Whether poses say which steps were wasted.
    pub(crate) records_waste: bool,
    /// The squares that make the answer invalid. They are drawn only at the end of the recording.
    pub(crate) faults: Vec<Square>,
    /// The square that the judge's message points to.
    pub(crate) named_square: Option<Square>,
}

impl Scene {
    /// A scene whose `squares` the caller has yet to fill.
    pub(crate) fn new(width: usize, height: usize, unit: &'static str) -> Self {
        Self { width, height, unit, ..Self::default() }
    }

    /// The square in column `x` and row `y`, both from 0, or the nearest one.
    pub(crate) fn square(&self, x: isize, y: isize) -> Square {
        let within = |line: isize, count: usize| line.clamp(0, count as isize - 1) as usize;
        let (x, y) = (within(x, self.width), within(y, self.height));
        let row = if self.numbering.upwards { self.height - 1 - y } else { y };
        (row * self.width + x) as Square
    }

    /// A square's column, and its row from the top.
    pub(crate) fn position(&self, square: Square) -> (usize, usize) {
        (square as usize % self.width, square as usize / self.width)
    }

    /// Returns the id of `style`, and adds the style if it is new.
    pub(crate) fn style(&mut self, style: Style) -> StyleId {
        let known = self.styles.iter().position(|known| *known == style);
        known.unwrap_or_else(|| {
            self.styles.push(style);
            self.styles.len() - 1
        }) as StyleId
    }

    pub(crate) fn style_of(&self, id: StyleId) -> &Style {
        &self.styles[usize::from(id)]
    }

    /// Adds a sprite, and returns its index.
    pub(crate) fn add_sprite(&mut self, style: Style, arms: Vec<(i32, i32)>) -> u32 {
        let style = self.style(style);
        self.sprites.push(Sprite { style, arms });
        self.sprites.len() as u32 - 1
    }

    pub(crate) fn add_badge(&mut self, square: Square, style: Style, from: Time) {
        let style = self.style(style);
        self.badges.push(Badge { square, style, from, collected_at: None });
    }

    pub(crate) fn paint(&mut self, time: Time, square: Square, style: StyleId) {
        self.paints.push(Paint { time, square, style });
    }

    /// Adds the description of an action, and returns its index.
    pub(crate) fn add_action(&mut self, text: impl Into<String>) -> u32 {
        self.actions.push(text.into());
        self.actions.len() as u32 - 1
    }

    /// Records that the judge refused the action described by `text`, at the end of the recording.
    pub(crate) fn refuse_action(&mut self, actor: usize, text: impl Into<String>) {
        self.refused = Some(RefusedAction { actor, text: text.into() });
    }

    /// Marks the square `faulty`. `named` is the square in the judge's message, which may be another:
    /// a move into a wall is reported at the square that it leaves.
    pub(crate) fn mark_fault(&mut self, faulty: Square, named: Square) {
        self.faults.push(faulty);
        self.named_square = Some(named);
    }

    /// A square's sides at `time`. Those on the board's edge are always there.
    pub(crate) fn sides_at(&self, square: Square, time: Time) -> Sides {
        let ((x, y), sides) = (self.position(square), self.sides[square as usize]);
        let has_appeared = self.sides_from.get(square as usize).is_none_or(|&from| from <= time);
        let is_edge = [y == 0, y + 1 == self.height, x + 1 == self.width, x == 0];
        std::array::from_fn(|side| if has_appeared || is_edge[side] { sides[side] } else { OPEN })
    }

    /// Each square's style at `time`.
    pub(crate) fn squares_at(&self, time: Time) -> Vec<StyleId> {
        let mut squares = self.squares.clone();
        for paint in self.paints.iter().take_while(|paint| paint.time <= time) {
            squares[paint.square as usize] = paint.style;
        }
        squares
    }

    /// The squares to mark as faulty at `time`.
    pub(crate) fn faults_at(&self, time: Time) -> &[Square] {
        if time == self.duration { &self.faults } else { &[] }
    }

    /// How many steps achieved nothing up to `time`.
    pub(crate) fn wasted_steps(&self, time: Time) -> usize {
        let poses = self.actors.iter().flat_map(|actor| actor.poses_until(time));
        poses.filter(|pose| pose.wasted).count()
    }

    /// The named styles that are in use, one for each name.
    pub(crate) fn legend(&self) -> Vec<StyleId> {
        let mut in_use = vec![false; self.styles.len()];
        let painted = self.paints.iter().map(|paint| &paint.style);
        let badges = self.badges.iter().map(|badge| &badge.style);
        let sprites = self.sprites.iter().map(|sprite| &sprite.style);
        for &style in self.squares.iter().chain(painted).chain(badges).chain(sprites) {
            in_use[usize::from(style)] = true;
        }
        let mut legend: Vec<StyleId> = Vec::new();
        for (id, style) in (0..).zip(&self.styles).filter(|&(id, _)| in_use[usize::from(id)]) {
            let is_listed = legend.iter().any(|&listed| self.style_of(listed).name == style.name);
            if !style.name.is_empty() && !is_listed {
                legend.push(id);
            }
        }
        legend
    }
}
