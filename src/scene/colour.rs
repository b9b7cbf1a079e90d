//! The palette. Its hues are Okabe and Ito's, which colour-blind viewers can tell apart.

/// Red, green and blue.
pub(crate) type Rgb = [u8; 3];

/// A colour as it appears in each theme.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Colour {
    pub(crate) light: Rgb,
    pub(crate) dark: Rgb,
}

pub(crate) const BACKGROUND: Colour = Colour::new(0xFFFFFF, 0x14171C);
pub(crate) const FOREGROUND: Colour = Colour::new(0x1D232C, 0xE8EBF0);
pub(crate) const WALL: Colour = Colour::new(0x39414F, 0x0A0C10);
pub(crate) const FLOOR: Colour = Colour::new(0xF7F5F0, 0x4A5260);
/// Replaces the colour of finished squares in the view of wasted steps.
pub(crate) const MUTED: Colour = Colour::new(0xDADDE2, 0x69727F);
pub(crate) const FAULT: Colour = Colour::new(0xD7191C, 0xFF5A52);

pub(crate) const BLUE: Colour = Colour::new(0x0072B2, 0x4AA3F0);
pub(crate) const ORANGE: Colour = Colour::new(0xE69F00, 0xF0A824);
pub(crate) const GREEN: Colour = Colour::new(0x009E73, 0x22C493);
pub(crate) const PINK: Colour = Colour::new(0xCC79A7, 0xE68FC0);
pub(crate) const SKY: Colour = Colour::new(0x56B4E9, 0xA5E0FA);
pub(crate) const YELLOW: Colour = Colour::new(0xF0E442, 0xF0E442);
pub(crate) const VERMILION: Colour = Colour::new(0xD55E00, 0xF07A30);
pub(crate) const VIOLET: Colour = Colour::new(0x4B2E9E, 0xA48CF5);

/// Hues for numbered things such as workers, the most distinct first.
pub(crate) const SERIES: [Colour; 7] = [BLUE, ORANGE, GREEN, PINK, YELLOW, VIOLET, SKY];

impl Colour {
    pub(crate) const fn new(light: u32, dark: u32) -> Self {
        const fn channels(hex: u32) -> Rgb {
            [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8]
        }
        Self { light: channels(light), dark: channels(dark) }
    }

    /// Mixes `other` into this colour: a `share` of 0 gives this one, and 1 gives `other`.
    pub(crate) fn mixed_with(self, other: Self, share: f32) -> Self {
        Self { light: mix(self.light, other.light, share), dark: mix(self.dark, other.dark, share) }
    }

    /// A version with more contrast, for wasted steps. Even yellow then stands out on [`MUTED`].
    pub(crate) fn high_contrast(self) -> Self {
        self.mixed_with(FOREGROUND, 0.15)
    }

    /// A pale version, on which the full colour stands out.
    pub(crate) fn tint(self) -> Self {
        FLOOR.mixed_with(self, 0.5)
    }
}

pub(crate) fn mix(base: Rgb, other: Rgb, share: f32) -> Rgb {
    let channel = |at: usize| f32::from(base[at]) * (1.0 - share) + f32::from(other[at]) * share;
    [0, 1, 2].map(|at| (channel(at) + 0.5) as u8)
}

/// Black or white, whichever reads better on `background`.
pub(crate) fn text_colour_on([red, green, blue]: Rgb) -> Rgb {
    let brightness = 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue);
    if brightness > 1300 { FOREGROUND.light } else { BACKGROUND.light }
}
