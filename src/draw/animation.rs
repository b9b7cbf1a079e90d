//! A looping GIF. Each frame holds only the pixels that changed, in a palette of its own.

use std::collections::HashMap;

use color_quant::NeuQuant;

use super::canvas::Canvas;
use super::image::ImageLayout;
use super::options::DisplayOptions;
use super::subject::Subject;
use crate::scene::Time;
use crate::scene::colour::Rgb;

const MAX_FRAMES: u64 = 120;
/// The animation's length, in hundredths of a second like the pauses.
const RUNNING_TIME: u64 = 800;
const FIRST_PAUSE: u16 = 60;
const LAST_PAUSE: u16 = 250;
/// The palette's transparent entry, which leaves a pixel as it was in the frame before.
const UNCHANGED: u8 = 0;
const MAX_COLOURS: usize = 255;
/// In a frame with too many colours, the rarer ones are quantised to this many entries.
const SHARED_COLOURS: usize = 64;
/// The least number of samples for the quantiser, which is inaccurate with fewer.
const SAMPLES: usize = 8192;
/// A frame of a larger picture takes seconds to draw, and few viewers could play it.
const MAX_PIXELS: usize = 4200 * 4200;

/// Animates the whole scene in about ten seconds, with its longer side near `size` pixels.
pub(crate) fn gif(
    subject: &Subject,
    options: DisplayOptions,
    size: usize,
) -> Result<Vec<u8>, String> {
    let layout = ImageLayout::new(subject, options, size);
    let first = layout.render(0);
    let sides = u16::try_from(first.width).ok().zip(u16::try_from(first.height).ok());
    let Some((width, height)) = sides.filter(|_| first.pixels.len() <= MAX_PIXELS) else {
        return Err(format!("{} x {} pixels is too large for a GIF", first.width, first.height));
    };
    let duration = u64::from(subject.scene.duration);
    let steps = duration.min(MAX_FRAMES);
    let delay = (RUNNING_TIME / steps.max(1)).min(25) as u16;
    let encode = || {
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        encoder.write_frame(&frame(None, &first, FIRST_PAUSE))?;
        let mut shown = first;
        for step in 1..=steps {
            let next = layout.render((step * duration / steps) as Time);
            let delay = if step == steps { LAST_PAUSE } else { delay };
            encoder.write_frame(&frame(Some(&shown), &next, delay))?;
            shown = next;
        }
        encoder.into_inner()
    };
    encode().map_err(|error: gif::EncodingError| error.to_string())
}

/// Encodes the pixels in which `next` differs from the frame that is `shown`.
fn frame(shown: Option<&Canvas>, next: &Canvas, delay: u16) -> gif::Frame<'static> {
    let is_changed = |&at: &usize| shown.is_none_or(|shown| shown.pixels[at] != next.pixels[at]);
    let changed: Vec<usize> = (0..next.pixels.len()).filter(is_changed).collect();
    let span = |line: fn(usize, usize) -> usize| {
        let lines = changed.iter().map(|&at| line(at, next.width));
        let first = lines.clone().min().unwrap_or(0);
        (first, lines.max().unwrap_or(0) - first + 1)
    };
    let ((left, width), (top, height)) =
        (span(|at, width| at % width), span(|at, width| at / width));
    let (palette, indices) = palette(changed.iter().map(|&at| next.pixels[at]));
    let mut buffer = vec![UNCHANGED; width * height];
    for at in changed {
        buffer[(at / next.width - top) * width + at % next.width - left] =
            indices[&next.pixels[at]];
    }
    gif::Frame {
        delay,
        dispose: gif::DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        left: left as u16,
        top: top as u16,
        width: width as u16,
        height: height as u16,
        palette: Some(palette.into_flattened()),
        buffer: buffer.into(),
        ..gif::Frame::default()
    }
}

/// Returns a palette, and each colour's index in it. The commonest colours stay exact, because flat
/// areas would otherwise flicker.
fn palette(pixels: impl Iterator<Item = Rgb>) -> (Vec<Rgb>, HashMap<Rgb, u8>) {
    let mut counts: HashMap<Rgb, usize> = HashMap::new();
    pixels.for_each(|colour| *counts.entry(colour).or_default() += 1);
    let mut colours: Vec<Rgb> = counts.keys().copied().collect();
    colours.sort_by_key(|colour| (std::cmp::Reverse(counts[colour]), *colour));
    let fits = colours.len() <= MAX_COLOURS;
    let (exact, rare) =
        colours.split_at(if fits { colours.len() } else { MAX_COLOURS - SHARED_COLOURS });
    let mut palette = [&[[0; 3]], exact].concat();
    let mut indices: HashMap<Rgb, u8> = exact.iter().copied().zip(1..=u8::MAX).collect();
    if !fits {
        let opaque = |&[red, green, blue]: &Rgb| [red, green, blue, u8::MAX];
        let samples: Vec<u8> =
            rare.iter().cycle().take(SAMPLES.max(rare.len())).flat_map(opaque).collect();
        let shared = NeuQuant::new(1, SHARED_COLOURS, &samples);
        let entry = |colour| (palette.len() + shared.index_of(&opaque(colour))) as u8;
        indices.extend(rare.iter().map(|colour| (*colour, entry(colour))));
        palette.extend(shared.color_map_rgb().as_chunks::<3>().0);
    }
    (palette, indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_colours_leave_the_common_ones_exact_and_the_others_near() {
        let ramp = (0..=255).flat_map(|level| [[level, 40, 200], [level, level, 0]]);
        let (palette, indices) = palette(ramp.clone().chain([[9, 250, 9]; 2]));
        assert_eq!(palette.len(), MAX_COLOURS + 1);
        assert_eq!(palette[usize::from(indices[&[9, 250, 9]])], [9, 250, 9]);
        for colour in ramp {
            let shown = palette[usize::from(indices[&colour])];
            assert_ne!(indices[&colour], UNCHANGED);
            assert!(
                (0..3).all(|at| shown[at].abs_diff(colour[at]) < 16),
                "{colour:?} as {shown:?}"
            );
        }
    }
}
