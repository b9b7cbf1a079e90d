//! Draws the board at one point in time.
//!
//! `web/replay/board.js` draws the same layers in a browser, so a change here must be made there
//! too.

use super::canvas::{Canvas, Position};
use super::options::DisplayOptions;
use crate::scene::colour::{self, Rgb, mix, text_colour_on};
use crate::scene::{Actor, Arrival, CLOSED, ENTRY_ONLY, Scene, Square, Style, Time, Trail};

/// The smallest scale, in pixels per square, at which each detail is drawn.
const MIN_SCALE_FOR_TRAILS: usize = 3;
const MIN_SCALE_FOR_SIDES: usize = 5;
const MIN_SCALE_FOR_GRID: usize = 10;
const MIN_SCALE_FOR_SIDE_DIGITS: usize = 36;
/// A cluster of faults with a greater radius in pixels is visible without a ring.
const MAX_RINGED_RADIUS: f32 = 40.0;
/// Up to this many small faulty squares are solid red. More would look like a worker's colour.
const MAX_SOLID_FAULTS: usize = 2000;
/// The direction of each side from a square's centre.
const SIDE_OFFSETS: [Position; 4] = [(0.0, -1.0), (0.0, 1.0), (1.0, 0.0), (-1.0, 0.0)];

/// How a board is laid out in pixels.
#[derive(Clone, Copy)]
pub(super) struct BoardLayout {
    /// Pixels per square.
    pub(super) scale: usize,
    /// The border around the board, for discs and rings that extend past its edge.
    pub(super) margin: usize,
    /// Discs do not shrink below this radius, so that they can be found on a large board.
    pub(super) min_radius: f32,
}

pub(super) fn board(
    scene: &Scene,
    time: Time,
    options: DisplayOptions,
    layout: BoardLayout,
) -> Canvas {
    let [width, height] =
        [scene.width, scene.height].map(|side| side * layout.scale + 2 * layout.margin);
    let canvas = Canvas::new(width, height, options.rgb(colour::BACKGROUND));
    let mut painter = Painter { canvas, scene, time, options, layout, scale: layout.scale as f32 };
    let styles: Vec<_> = scene.squares_at(time);
    for (square, &style) in (0..).zip(&styles) {
        painter.square(square, options.fill(scene.style_of(style)));
    }
    scene.faults_at(time).iter().for_each(|&square| painter.fault(square));
    if layout.scale >= MIN_SCALE_FOR_SIDES {
        painter.sides();
    }
    scene.actors.iter().for_each(|actor| painter.trail(actor));
    for (square, &style) in (0..).zip(&styles) {
        painter.square_label(square, scene.style_of(style));
    }
    painter.badges();
    scene.actors.iter().for_each(|actor| painter.sprite(actor));
    painter.fault_rings();
    painter.canvas
}

/// A style's disc, with a dark rim so that it shows on any background.
pub(super) fn disc(canvas: &mut Canvas, centre: Position, radius: f32, fill: Rgb, label: &str) {
    canvas.disc(centre, radius, mix(fill, colour::FOREGROUND.light, 0.7));
    canvas.disc(centre, radius - (radius / 12.0).max(1.0), fill);
    if radius >= 5.5 {
        let height = radius * if label.len() > 1 { 1.4 } else { 1.9 };
        canvas.label(label, centre, height, text_colour_on(fill));
    }
}

struct Painter<'a> {
    canvas: Canvas,
    scene: &'a Scene,
    time: Time,
    options: DisplayOptions,
    layout: BoardLayout,
    scale: f32,
}

impl Painter<'_> {
    fn corner(&self, square: Square) -> (usize, usize) {
        let ((x, y), BoardLayout { scale, margin, .. }) =
            (self.scene.position(square), self.layout);
        (margin + x * scale, margin + y * scale)
    }

    fn centre(&self, square: Square) -> Position {
        let (left, top) = self.corner(square);
        (left as f32 + self.scale / 2.0, top as f32 + self.scale / 2.0)
    }

    fn square(&mut self, square: Square, fill: Rgb) {
        let ((left, top), mut size) = (self.corner(square), self.layout.scale);
        if size >= MIN_SCALE_FOR_GRID {
            self.canvas.fill(left..left + size, top..top + size, mix(fill, [0; 3], 0.08));
            size -= 1;
        }
        self.canvas.fill(left..left + size, top..top + size, fill);
    }

    /// A label that would be too small to read is drawn as a dot.
    fn square_label(&mut self, square: Square, style: &Style) {
        if style.label.is_empty() {
            return;
        }
        let (centre, fill) = (self.centre(square), self.options.fill(style));
        if self.layout.scale < MIN_SCALE_FOR_GRID {
            self.canvas.disc(centre, 0.25 * self.scale, text_colour_on(fill));
        } else {
            // The disc keeps trails and stripes from crossing the label.
            self.canvas.disc(centre, 0.32 * self.scale, fill);
            self.canvas.label(&style.label, centre, 0.7 * self.scale, text_colour_on(fill));
        }
    }

    /// Draws a faulty square. The stripes are for viewers who cannot see its red.
    fn fault(&mut self, square: Square) {
        let red = self.options.rgb(colour::FAULT);
        if self.layout.scale < MIN_SCALE_FOR_GRID && self.scene.faults.len() <= MAX_SOLID_FAULTS {
            return self.square(square, red);
        }
        self.square(square, mix(self.options.rgb(colour::FLOOR), red, 0.3));
        let ((x, y), half) = (self.centre(square), self.scale / 2.0);
        self.canvas.blend((x - half, y - half), (x + half, y + half), red, |(x, y)| {
            ((x + y) % 8.0 - 4.0).abs() - 2.0
        });
    }

    /// A closed side is drawn inside its square, and an entry-only side as an arrowhead.
    fn sides(&mut self) {
        let (size, foreground) = (self.layout.scale, self.options.rgb(colour::FOREGROUND));
        let thickness = (size / 18).max(1);
        for square in 0..self.scene.sides.len() as Square {
            let sides = self.scene.sides_at(square, self.time);
            let ((left, top), (x, y)) = (self.corner(square), self.centre(square));
            let (right, bottom) = (left + size, top + size);
            let strips = [
                (left..right, top..top + thickness),
                (left..right, bottom - thickness..bottom),
                (right - thickness..right, top..bottom),
                (left..left + thickness, top..bottom),
            ];
            for ((&side, (columns, rows)), (dx, dy)) in sides.iter().zip(strips).zip(SIDE_OFFSETS) {
                if side == CLOSED {
                    self.canvas.fill(columns, rows, foreground);
                } else if side == ENTRY_ONLY && size >= MIN_SCALE_FOR_GRID {
                    let at = |out: f32, sideways: f32| {
                        (
                            x + self.scale * (dx * out - dy * sideways),
                            y + self.scale * (dy * out + dx * sideways),
                        )
                    };
                    for sideways in [-0.17, 0.17] {
                        self.canvas.line(
                            at(0.53, sideways),
                            at(0.36, 0.0),
                            0.7 * thickness as f32,
                            foreground,
                        );
                    }
                } else if side.is_ascii_digit() && size >= MIN_SCALE_FOR_SIDE_DIGITS {
                    // The digit is off centre, so that a trail through this side does not hide it.
                    let (out, sideways) = (0.35 * self.scale, 0.21 * self.scale);
                    let position = (x + dx * out - dy * sideways, y + dy * out + dx * sideways);
                    let pale = mix(foreground, self.options.rgb(colour::FLOOR), 0.4);
                    self.canvas.label(
                        &char::from(side).to_string(),
                        position,
                        0.32 * self.scale,
                        pale,
                    );
                }
            }
        }
    }

    fn trail(&mut self, actor: &Actor) {
        let (width, colour) = match actor.trail {
            _ if self.options.wasted => ((0.4 * self.scale).max(1.5), actor.colour.high_contrast()),
            Trail::Thick if self.scene.sides.is_empty() => {
                ((0.4 * self.scale).max(1.5), actor.colour)
            }
            Trail::Thick => ((0.14 * self.scale).max(1.5), actor.colour),
            Trail::Thin if self.layout.scale < MIN_SCALE_FOR_TRAILS => return,
            Trail::Thin => (
                if self.scale < 24.0 { 1.0 } else { 3.0 },
                actor.colour.mixed_with(colour::FOREGROUND, 0.1),
            ),
        };
        let colour = self.options.rgb(colour);
        for pair in actor.poses_until(self.time).windows(2) {
            // A line through the centres of pixels is crisp.
            let centres = [pair[0], pair[1]].map(|pose| self.centre(pose.square));
            let [from, to] = centres.map(|(x, y)| (x.floor() + 0.5, y.floor() + 0.5));
            if self.options.wasted && !pair[1].wasted {
                continue;
            } else if pair[1].arrival == Arrival::Walked && from != to {
                self.canvas.line(from, to, width, colour);
            } else if self.options.wasted {
                self.canvas.disc(to, 0.9 * width, colour);
            }
        }
    }

    fn radius(&self) -> f32 {
        (0.42 * self.scale).max(self.layout.min_radius)
    }

    fn badges(&mut self) {
        for badge in self.scene.badges.iter().filter(|badge| badge.from <= self.time) {
            let (style, centre, radius) =
                (self.scene.style_of(badge.style), self.centre(badge.square), self.radius());
            let mut fill = self.options.fill(style);
            if badge.collected_at.is_some_and(|collected_at| collected_at <= self.time) {
                fill = self.options.rgb(colour::BACKGROUND);
            }
            disc(&mut self.canvas, centre, 0.9 * radius, fill, &style.label);
        }
    }

    fn sprite(&mut self, actor: &Actor) {
        let Some(pose) = actor.poses_until(self.time).last() else { return };
        let sprite = &self.scene.sprites[pose.sprite as usize];
        let (style, (x, y), radius) =
            (self.scene.style_of(sprite.style), self.centre(pose.square), self.radius());
        let arm_colour = self.options.rgb(style.colour.mixed_with(colour::FOREGROUND, 0.35));
        let (column, row) = self.scene.position(pose.square);
        for &(dx, dy) in &sprite.arms {
            let fits = |at: usize, by: i32, side| at.wrapping_add_signed(by as isize) < side;
            if fits(column, dx, self.scene.width) && fits(row, dy, self.scene.height) {
                let arm = (x + dx as f32 * self.scale, y + dy as f32 * self.scale);
                self.canvas.disc(arm, (0.24 * self.scale).max(1.3), arm_colour);
            }
        }
        // A white halo distinguishes an actor from badges, and from squares in its own colour.
        self.canvas.disc(
            (x, y),
            1.05 * radius + self.layout.min_radius / 4.0,
            colour::BACKGROUND.light,
        );
        disc(&mut self.canvas, (x, y), 1.05 * radius, self.options.fill(style), &style.label);
    }

    fn fault_rings(&mut self) {
        let Some(named) = self.scene.named_square.filter(|_| self.time == self.scene.duration)
        else {
            return;
        };
        let (position, ring_radius) = (self.centre(named), 1.5 * self.radius() + 6.0);
        if self.layout.scale < MIN_SCALE_FOR_GRID {
            let margin = self.layout.margin as f32;
            for ring in self.scene.rings() {
                let (x, y) = (margin + ring.x * self.scale, margin + ring.y * self.scale);
                let radius = ring.radius * self.scale;
                if radius <= MAX_RINGED_RADIUS
                    && (x - position.0).hypot(y - position.1) + radius > ring_radius
                {
                    self.ring((x, y), radius + 5.0, 1.5);
                }
            }
            // At this scale a worker's disc is larger than a square and can hide the named square
            // next to it, so that square is drawn again on top.
            if self.scene.actors.iter().all(|actor| actor.last_pose().square != named) {
                let radius = (self.scale / 2.0).max(2.5);
                self.canvas.disc(position, radius + 1.5, self.options.rgb(colour::BACKGROUND));
                self.canvas.disc(position, radius, self.options.rgb(colour::FAULT));
            }
        }
        self.ring(position, ring_radius, 3.5);
    }

    fn ring(&mut self, centre: Position, radius: f32, width: f32) {
        self.canvas.ring(centre, radius, width + 2.5, self.options.rgb(colour::BACKGROUND));
        self.canvas.ring(centre, radius, width, self.options.rgb(colour::FAULT));
    }
}
