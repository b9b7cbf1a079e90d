//! The board at one moment, as pixels. `web/replay/board.js` draws the same layers in a browser.

use super::Look;
use super::canvas::{Canvas, Spot};
use crate::scene::colour::{self, Rgb, ink_on, mix};
use crate::scene::{Actor, Arrival, CLOSED, Scene, Square, Style, Time, Trail, WAY_IN};

/// The least pixels to a square at which each detail can be made out.
const FOR_TRAILS: usize = 3;
const FOR_SIDES: usize = 5;
const FOR_GRID: usize = 10;
const FOR_SIDE_DIGITS: usize = 36;
/// A cluster of faults with a greater radius in pixels is plain to see without a ring.
const MAX_RINGED: f32 = 40.0;
/// Small faults are solid red up to this many; more would pass for a worker's colour.
const MAX_SOLID: usize = 2000;
/// The direction of each side from a square's centre.
const SIDE_OFFSETS: [Spot; 4] = [(0.0, -1.0), (0.0, 1.0), (1.0, 0.0), (-1.0, 0.0)];

/// How a board is laid out in pixels.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Pixels to a square.
    pub(super) scale: usize,
    /// Paper around the board, for what sticks out of the squares at its edge.
    pub(super) margin: usize,
    /// Discs do not shrink below this radius, so that they can be found on a large board.
    pub(super) min_radius: f32,
}

pub(super) fn board(scene: &Scene, time: Time, look: Look, frame: Frame) -> Canvas {
    let [width, height] =
        [scene.width, scene.height].map(|side| side * frame.scale + 2 * frame.margin);
    let canvas = Canvas::new(width, height, look.rgb(colour::PAPER));
    let mut painter = Painter { canvas, scene, time, look, frame, scale: frame.scale as f32 };
    let styles: Vec<_> = scene.squares_at(time);
    for (square, &style) in (0..).zip(&styles) {
        painter.square(square, look.fill(scene.style_of(style)));
    }
    scene.faults_at(time).iter().for_each(|&square| painter.fault(square));
    if frame.scale >= FOR_SIDES {
        painter.sides();
    }
    scene.actors.iter().for_each(|actor| painter.trail(actor));
    for (square, &style) in (0..).zip(&styles) {
        painter.square_label(square, scene.style_of(style));
    }
    painter.badges();
    scene.actors.iter().for_each(|actor| painter.figure(actor));
    painter.fault_rings();
    painter.canvas
}

/// A style's disc, with a rim that parts it from any ground.
pub(super) fn disc(canvas: &mut Canvas, centre: Spot, radius: f32, fill: Rgb, label: &str) {
    canvas.disc(centre, radius, mix(fill, colour::INK.light, 0.7));
    canvas.disc(centre, radius - (radius / 12.0).max(1.0), fill);
    if radius >= 5.5 {
        let height = radius * if label.len() > 1 { 1.4 } else { 1.9 };
        canvas.label(label, centre, height, ink_on(fill));
    }
}

struct Painter<'a> {
    canvas: Canvas,
    scene: &'a Scene,
    time: Time,
    look: Look,
    frame: Frame,
    scale: f32,
}

impl Painter<'_> {
    fn corner(&self, square: Square) -> (usize, usize) {
        let ((x, y), Frame { scale, margin, .. }) = (self.scene.place(square), self.frame);
        (margin + x * scale, margin + y * scale)
    }

    fn centre(&self, square: Square) -> Spot {
        let (left, top) = self.corner(square);
        (left as f32 + self.scale / 2.0, top as f32 + self.scale / 2.0)
    }

    fn square(&mut self, square: Square, fill: Rgb) {
        let ((left, top), mut size) = (self.corner(square), self.frame.scale);
        if size >= FOR_GRID {
            self.canvas.fill(left..left + size, top..top + size, mix(fill, [0; 3], 0.08));
            size -= 1;
        }
        self.canvas.fill(left..left + size, top..top + size, fill);
    }

    fn square_label(&mut self, square: Square, style: &Style) {
        if !style.label.is_empty() && self.frame.scale >= FOR_GRID {
            let (centre, fill) = (self.centre(square), self.look.fill(style));
            // The disc keeps trails and stripes from crossing the label.
            self.canvas.disc(centre, 0.32 * self.scale, fill);
            self.canvas.label(&style.label, centre, 0.7 * self.scale, ink_on(fill));
        }
    }

    /// Stripes set a fault apart for those who cannot tell its red.
    fn fault(&mut self, square: Square) {
        let red = self.look.rgb(colour::FAULT);
        if self.frame.scale < FOR_GRID && self.scene.faults.len() <= MAX_SOLID {
            return self.square(square, red);
        }
        self.square(square, mix(self.look.rgb(colour::FLOOR), red, 0.3));
        let ((x, y), half) = (self.centre(square), self.scale / 2.0);
        self.canvas.shade((x - half, y - half), (x + half, y + half), red, |(x, y)| {
            ((x + y) % 8.0 - 4.0).abs() - 2.0
        });
    }

    /// A closed side is drawn inside its square, and a way in as an arrowhead.
    fn sides(&mut self) {
        let (size, ink) = (self.frame.scale, self.look.rgb(colour::INK));
        let thick = (size / 18).max(1);
        for square in 0..self.scene.sides.len() as Square {
            let sides = self.scene.sides_at(square, self.time);
            let ((left, top), (x, y)) = (self.corner(square), self.centre(square));
            let (right, bottom) = (left + size, top + size);
            let strips = [
                (left..right, top..top + thick),
                (left..right, bottom - thick..bottom),
                (right - thick..right, top..bottom),
                (left..left + thick, top..bottom),
            ];
            for ((&side, (columns, rows)), (dx, dy)) in sides.iter().zip(strips).zip(SIDE_OFFSETS) {
                if side == CLOSED {
                    self.canvas.fill(columns, rows, ink);
                } else if side == WAY_IN && size >= FOR_GRID {
                    let at = |out: f32, aside: f32| {
                        (
                            x + self.scale * (dx * out - dy * aside),
                            y + self.scale * (dy * out + dx * aside),
                        )
                    };
                    for aside in [-0.17, 0.17] {
                        self.canvas.line(at(0.53, aside), at(0.36, 0.0), 0.7 * thick as f32, ink);
                    }
                } else if side.is_ascii_digit() && size >= FOR_SIDE_DIGITS {
                    // Beside the line along which a trail would leave.
                    let (out, aside) = (0.35 * self.scale, 0.21 * self.scale);
                    let spot = (x + dx * out - dy * aside, y + dy * out + dx * aside);
                    let faint = mix(ink, self.look.rgb(colour::FLOOR), 0.4);
                    self.canvas.label(
                        &char::from(side).to_string(),
                        spot,
                        0.32 * self.scale,
                        faint,
                    );
                }
            }
        }
    }

    fn trail(&mut self, actor: &Actor) {
        let (width, colour) = match actor.trail {
            _ if self.look.wasted => ((0.4 * self.scale).max(1.5), actor.colour.strong()),
            Trail::Bold if self.scene.sides.is_empty() => {
                ((0.4 * self.scale).max(1.5), actor.colour)
            }
            Trail::Bold => ((0.14 * self.scale).max(1.5), actor.colour),
            Trail::Faint if self.frame.scale < FOR_TRAILS => return,
            Trail::Faint => {
                (if self.scale < 24.0 { 1.0 } else { 3.0 }, actor.colour.towards(colour::INK, 0.1))
            }
        };
        let colour = self.look.rgb(colour);
        for pair in actor.poses_until(self.time).windows(2) {
            // A line through the centres of pixels is crisp.
            let centres = [pair[0], pair[1]].map(|pose| self.centre(pose.square));
            let [from, to] = centres.map(|(x, y)| (x.floor() + 0.5, y.floor() + 0.5));
            if self.look.wasted && !pair[1].wasted {
                continue;
            } else if pair[1].arrival == Arrival::Walked && from != to {
                self.canvas.line(from, to, width, colour);
            } else if self.look.wasted {
                self.canvas.disc(to, 0.9 * width, colour);
            }
        }
    }

    fn radius(&self) -> f32 {
        (0.42 * self.scale).max(self.frame.min_radius)
    }

    fn badges(&mut self) {
        for badge in self.scene.badges.iter().filter(|badge| badge.from <= self.time) {
            let (style, centre, radius) =
                (self.scene.style_of(badge.style), self.centre(badge.square), self.radius());
            let mut fill = self.look.fill(style);
            if badge.spent.is_some_and(|spent| spent <= self.time) {
                fill = self.look.rgb(colour::PAPER);
            }
            disc(&mut self.canvas, centre, 0.9 * radius, fill, &style.label);
        }
    }

    fn figure(&mut self, actor: &Actor) {
        let Some(pose) = actor.poses_until(self.time).last() else { return };
        let figure = &self.scene.figures[pose.figure as usize];
        let (style, (x, y), radius) =
            (self.scene.style_of(figure.style), self.centre(pose.square), self.radius());
        let arm_colour = self.look.rgb(style.colour.towards(colour::INK, 0.35));
        let (column, row) = self.scene.place(pose.square);
        for &(dx, dy) in &figure.arms {
            let fits = |at: usize, by: i32, side| at.wrapping_add_signed(by as isize) < side;
            if fits(column, dx, self.scene.width) && fits(row, dy, self.scene.height) {
                let arm = (x + dx as f32 * self.scale, y + dy as f32 * self.scale);
                self.canvas.disc(arm, (0.24 * self.scale).max(1.3), arm_colour);
            }
        }
        // A halo sets an actor apart from badges, and from the squares in its own colour.
        self.canvas.disc((x, y), 1.05 * radius + self.frame.min_radius / 4.0, colour::PAPER.light);
        disc(&mut self.canvas, (x, y), 1.05 * radius, self.look.fill(style), &style.label);
    }

    fn fault_rings(&mut self) {
        let Some(named) = self.scene.named.filter(|_| self.time == self.scene.duration) else {
            return;
        };
        let (spot, reach) = (self.centre(named), 1.5 * self.radius() + 6.0);
        if self.frame.scale < FOR_GRID {
            let margin = self.frame.margin as f32;
            for ring in self.scene.rings() {
                let (x, y) = (margin + ring.x * self.scale, margin + ring.y * self.scale);
                let radius = ring.radius * self.scale;
                if radius <= MAX_RINGED && (x - spot.0).hypot(y - spot.1) + radius > reach {
                    self.ring((x, y), radius + 5.0, 1.5);
                }
            }
            // A worker's disc is larger than a square here, and may hide this one from beside it.
            if self.scene.actors.iter().all(|actor| actor.last_pose().square != named) {
                let radius = (self.scale / 2.0).max(2.5);
                self.canvas.disc(spot, radius + 1.5, self.look.rgb(colour::PAPER));
                self.canvas.disc(spot, radius, self.look.rgb(colour::FAULT));
            }
        }
        self.ring(spot, reach, 3.5);
    }

    fn ring(&mut self, centre: Spot, radius: f32, width: f32) {
        self.canvas.ring(centre, radius, width + 2.5, self.look.rgb(colour::PAPER));
        self.canvas.ring(centre, radius, width, self.look.rgb(colour::FAULT));
    }
}
