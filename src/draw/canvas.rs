//! An RGB pixel buffer, with anti-aliased lines, discs, rings and text.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::scene::colour::{Rgb, mix};

/// Anti-aliasing uses this many shades, few enough for a GIF's palette.
const SHADES: f32 = 6.0;
/// A glyph's pixel of this intensity is solid. Less than 255 keeps thin strokes dark.
const SOLID_INTENSITY: f32 = 220.0;
pub(super) const LINE_HEIGHT: usize = RasterHeight::Size20.val();
pub(super) const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);

/// A position in pixels, from the top left corner.
pub(super) type Position = (f32, f32);

#[derive(Clone)]
pub(super) struct Canvas {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<Rgb>,
}

impl Canvas {
    pub(super) fn new(width: usize, height: usize, colour: Rgb) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    pub(super) fn fill(&mut self, columns: Range<usize>, rows: Range<usize>, colour: Rgb) {
        for y in rows {
            self.pixels[y * self.width..][columns.clone()].fill(colour);
        }
    }

    pub(super) fn paste(&mut self, other: &Canvas, left: usize, top: usize) {
        for (y, row) in (top..).zip(other.pixels.chunks(other.width)) {
            self.pixels[y * self.width + left..][..row.len()].copy_from_slice(row);
        }
    }

    /// Blends `colour` into a box, with the opacity that `coverage` gives for each pixel's centre.
    pub(super) fn blend(
        &mut self,
        low: Position,
        high: Position,
        colour: Rgb,
        coverage: impl Fn(Position) -> f32,
    ) {
        for y in low.1 as usize..(high.1.ceil() as usize).min(self.height) {
            for x in low.0 as usize..(high.0.ceil() as usize).min(self.width) {
                let shades = coverage((x as f32 + 0.5, y as f32 + 0.5)).min(1.0) * SHADES + 0.5;
                if shades >= 1.0 {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = mix(*pixel, colour, f32::from(shades as u8) / SHADES);
                }
            }
        }
    }

    /// A line with round ends.
    pub(super) fn line(&mut self, from: Position, to: Position, width: f32, colour: Rgb) {
        let extent = width / 2.0 + 0.5;
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let low = (from.0.min(to.0) - extent, from.1.min(to.1) - extent);
        let high = (from.0.max(to.0) + extent, from.1.max(to.1) + extent);
        self.blend(low, high, colour, |(x, y)| {
            let along = ((x - from.0) * dx + (y - from.1) * dy) / (dx * dx + dy * dy).max(1e-6);
            let along = along.clamp(0.0, 1.0);
            extent - distance((x, y), (from.0 + along * dx, from.1 + along * dy))
        });
    }

    pub(super) fn disc(&mut self, centre: Position, radius: f32, colour: Rgb) {
        self.line(centre, centre, 2.0 * radius, colour);
    }

    pub(super) fn ring(&mut self, centre: Position, radius: f32, width: f32, colour: Rgb) {
        let extent = radius + width;
        let (low, high) =
            ((centre.0 - extent, centre.1 - extent), (centre.0 + extent, centre.1 + extent));
        self.blend(low, high, colour, |position| {
            width / 2.0 + 0.5 - (distance(position, centre) - radius).abs()
        });
    }

    /// Writes one line of text. A character outside ASCII shows as a question mark.
    pub(super) fn write(&mut self, text: &str, left: usize, top: usize, colour: Rgb) {
        let glyph = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size20);
        let glyphs = text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?')));
        for (left, glyph) in (left..).step_by(LETTER_WIDTH).zip(glyphs) {
            let high = ((left + LETTER_WIDTH) as f32, (top + LINE_HEIGHT) as f32);
            self.blend((left as f32, top as f32), high, colour, |(x, y)| {
                glyph.pixel(x as usize - left, y as usize - top).map_or(0.0, f32::from)
                    / SOLID_INTENSITY
            });
        }
    }

    /// Bold text around `centre`, scaled to a line `height`.
    pub(super) fn label(&mut self, text: &str, centre: Position, height: f32, colour: Rgb) {
        const SAMPLES: [f32; 3] = [-0.33, 0.0, 0.33];
        let glyphs =
            text.chars().filter_map(|c| get_raster(c, FontWeight::Bold, RasterHeight::Size32));
        for (count, glyph) in glyphs.enumerate() {
            let zoom = height / glyph.height() as f32;
            let width = glyph.width() as f32 * zoom;
            let left = centre.0 + (count as f32 - text.len() as f32 / 2.0) * width;
            let top = centre.1 - height / 2.0;
            let intensity = |x: f32, y: f32| {
                let [x, y] =
                    [x - left, y - top].map(|offset| (offset / zoom).floor() as isize as usize);
                glyph.pixel(x, y).map(f32::from)
            };
            self.blend((left, top), (left + width, top + height), colour, |(x, y)| {
                let samples =
                    SAMPLES.iter().flat_map(|dx| SAMPLES.map(|dy| intensity(x + dx, y + dy)));
                samples.flatten().sum::<f32>() / (9.0 * SOLID_INTENSITY)
            });
        }
    }

    /// The picture with each block of `factor` by `factor` pixels averaged into one.
    pub(super) fn shrunk(&self, factor: usize) -> Canvas {
        let (width, height) = (self.width.div_ceil(factor), self.height.div_ceil(factor));
        let mut sums = vec![[0_u64; 4]; width * height];
        for (y, row) in self.pixels.chunks(self.width).enumerate() {
            for (sum, block) in sums[y / factor * width..].iter_mut().zip(row.chunks(factor)) {
                for &[red, green, blue] in block {
                    sum.iter_mut()
                        .zip([red, green, blue, 1])
                        .for_each(|(sum, part)| *sum += u64::from(part));
                }
            }
        }
        let mean = |sum: &[u64; 4]| [0, 1, 2].map(|channel| (sum[channel] / sum[3]) as u8);
        Canvas { width, height, pixels: sums.iter().map(mean).collect() }
    }
}

fn distance(from: Position, to: Position) -> f32 {
    ((to.0 - from.0).powi(2) + (to.1 - from.1).powi(2)).sqrt()
}
