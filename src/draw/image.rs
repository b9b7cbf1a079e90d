//! Lays out an image: the board, with its caption and legend below. Encodes images as PNG.
//!
//! The layout is the same at every time in a scene, so the frames of a GIF line up.

use super::board::{self, BoardLayout, board};
use super::canvas::{Canvas, LETTER_WIDTH, LINE_HEIGHT};
use super::legend;
use super::options::DisplayOptions;
use super::subject::Subject;
use crate::scene::colour::{self, mix, text_colour_on};
use crate::scene::{Role, Scene, Style, Time};

const MARGIN: usize = 16;
const MAX_SCALE: usize = 56;
/// The least width, which leaves room for the caption under a narrow board.
const MIN_WIDTH: usize = 440;
const ROW_HEIGHT: usize = LINE_HEIGHT + 4;
const SWATCH: usize = 18;
const MAX_CAPTION_LINES: usize = 6;
/// Twice the size at which a report shows a thumbnail, for high-density screens.
const THUMBNAIL_SIDE: usize = 144;

/// Draws the final state of a scene, with its longer side near `size` pixels.
pub(crate) fn png(subject: &Subject, options: DisplayOptions, size: usize) -> Vec<u8> {
    encode(&ImageLayout::new(subject, options, size).render(subject.scene.duration))
}

/// A small PNG of the board alone.
pub(crate) fn thumbnail(scene: &Scene) -> Vec<u8> {
    let side = scene.width.max(scene.height);
    let scale = (2 * THUMBNAIL_SIDE / side).max(1);
    let board_layout = BoardLayout { scale, margin: 0, min_radius: 0.0 };
    let board = board(scene, scene.duration, DisplayOptions::default(), board_layout);
    encode(&board.shrunk((side * scale).div_ceil(THUMBNAIL_SIDE)))
}

fn encode(canvas: &Canvas) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, canvas.width as u32, canvas.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(canvas.pixels.as_flattened())?;
        writer.finish()
    });
    written.expect("a canvas is a valid image, and writing to memory cannot fail");
    bytes
}

/// The positions of an image's parts. They are the same at every time, so a GIF does not jump.
pub(super) struct ImageLayout<'a> {
    scene: &'a Scene,
    options: DisplayOptions,
    board_layout: BoardLayout,
    width: usize,
    verdict: Vec<String>,
    /// The left edge and the row of each entry of the legend.
    legend: Vec<(usize, usize)>,
}

impl<'a> ImageLayout<'a> {
    pub(super) fn new(subject: &Subject<'a>, options: DisplayOptions, size: usize) -> Self {
        let scene = subject.scene;
        let scale = (size / scene.width.max(scene.height)).clamp(1, MAX_SCALE.max(size / 20));
        let min_radius = (size as f32 / 170.0).clamp(6.5, 8.0);
        let board_layout = BoardLayout { scale, margin: MARGIN, min_radius };
        let width = (scene.width * scale + 2 * MARGIN).max(MIN_WIDTH);
        let text_width = width - 2 * MARGIN;
        let wrap = |text: String| {
            let text = text.replace(char::is_whitespace, " ");
            let lines = textwrap::wrap(&text, text_width / LETTER_WIDTH).into_iter();
            lines.take(MAX_CAPTION_LINES).map(String::from).collect::<Vec<_>>()
        };
        let verdict = subject.verdict_lines().flat_map(wrap).collect();
        let length = |style: Style| SWATCH + (style.name.len() + 1) * LETTER_WIDTH + 2;
        let lengths = options.legend(scene, scene.duration).into_iter().map(length);
        let legend = legend::positions(lengths, LETTER_WIDTH, text_width);
        Self { scene, options, board_layout, width, verdict, legend }
    }

    /// Draws the scene as it is at `time`.
    pub(super) fn render(&self, time: Time) -> Canvas {
        let Self { scene, options, .. } = *self;
        let board = board(scene, time, options, self.board_layout);
        let legend_top = board.height + self.verdict.len() * ROW_HEIGHT + 4;
        let legend_rows = self.legend.last().map_or(0, |&(_, row)| row + 1);
        let height = legend_top + legend_rows * ROW_HEIGHT + MARGIN / 2;
        let mut canvas = Canvas::new(self.width, height, options.rgb(colour::BACKGROUND));
        canvas.paste(&board, (self.width - board.width) / 2, 0);
        let progress = [format!("{} {time} of {}", scene.unit, scene.duration)];
        let caption = if time < scene.duration { &progress[..] } else { &self.verdict };
        for (row, line) in caption.iter().enumerate() {
            canvas.write(
                line,
                MARGIN,
                board.height + row * ROW_HEIGHT,
                options.rgb(colour::FOREGROUND),
            );
        }
        for (style, &(left, row)) in options.legend(scene, time).iter().zip(&self.legend) {
            self.legend_entry(&mut canvas, style, MARGIN + left, legend_top + row * ROW_HEIGHT);
        }
        canvas
    }

    fn legend_entry(&self, canvas: &mut Canvas, style: &Style, left: usize, top: usize) {
        let (fill, foreground) = (self.options.fill(style), self.options.rgb(colour::FOREGROUND));
        let half = SWATCH as f32 / 2.0;
        let centre = (left as f32 + half, top as f32 + half);
        if style.role == Role::Disc {
            board::disc(canvas, centre, half, fill, &style.label);
        } else {
            canvas.fill(left..left + SWATCH, top..top + SWATCH, mix(fill, foreground, 0.4));
            canvas.fill(left + 1..left + SWATCH - 1, top + 1..top + SWATCH - 1, fill);
            canvas.label(&style.label, centre, 16.0, text_colour_on(fill));
        }
        let text = mix(foreground, self.options.rgb(colour::BACKGROUND), 0.2);
        canvas.write(&style.name, left + SWATCH + LETTER_WIDTH * 2 / 3, top, text);
    }
}
