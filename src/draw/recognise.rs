//! Tells this program's own pictures and pages from anybody else's, by their content.

use std::io::Cursor;

use crate::scene::colour::{INK, PAPER};

/// Every page has this, and nothing that a user wrote comes before it.
const PAGE_MARKS: [&str; 2] = ["<title>runner</title>", r#"<script id="data" type="text/plain">"#];

pub(crate) fn is_own_page(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|page| PAGE_MARKS.iter().all(|mark| page.contains(mark)))
}

/// A picture has the paper's colour in its corner, and a caption in exactly the ink's.
pub(crate) fn is_own_picture(bytes: &[u8]) -> bool {
    png_pixels(bytes).or_else(|| gif_pixels(bytes)).is_some_and(|(pixels, channels)| {
        let colours = || pixels.chunks_exact(channels).map(|pixel| &pixel[..3]);
        [(PAPER.light, INK.light), (PAPER.dark, INK.dark)].iter().any(|(paper, ink)| {
            colours().next() == Some(paper) && colours().any(|colour| colour == ink)
        })
    })
}

fn png_pixels(bytes: &[u8]) -> Option<(Vec<u8>, usize)> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?;
    let is_plain = reader.output_color_type() == (png::ColorType::Rgb, png::BitDepth::Eight);
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&it| is_plain && it < 1 << 28)?];
    reader.next_frame(&mut pixels).ok().map(|_| (pixels, 3))
}

fn gif_pixels(bytes: &[u8]) -> Option<(Vec<u8>, usize)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    Some((options.read_info(bytes).ok()?.read_next_frame().ok()??.buffer.to_vec(), 4))
}
