// The display options (theme, trails, wasted steps) and the colours that depend on them.

/** @param {Rgb} rgb */
function cssColour(rgb) {
  return `rgb(${rgb.join(" ")})`;
}

/**
 * @param {Rgb} base
 * @param {Rgb} other
 * @param {number} share
 * @returns {Rgb}
 */
function mix(base, other, share) {
  const [red, green, blue] = base.map((own, at) => Math.round(own + (other[at] - own) * share));
  return [red, green, blue];
}

/**
 * Black or white, whichever has more contrast with `background`.
 * @param {Rgb} background
 */
function textColourOn([red, green, blue]) {
  return 3 * red + 6 * green + blue > 1300 ? "#1d232c" : "#fff";
}

class DisplayOptions {
  dark = false;
  trails = true;
  waste = false;

  /** @param {Metadata["palette"]} palette */
  constructor(palette) {
    this.palette = palette;
  }

  /** @param {Colour | keyof Metadata["palette"]} colour */
  rgb(colour) {
    const { light, dark } = typeof colour === "string" ? this.palette[colour] : colour;
    return this.dark ? dark : light;
  }

  /**
   * The colour of a wasted step. It has extra contrast, so that even yellow stands out on grey.
   * @param {Colour} colour
   */
  highContrast(colour) {
    return mix(this.rgb(colour), this.rgb("foreground"), 0.15);
  }

  /** @param {Colour} colour */
  arm(colour) {
    return mix(this.rgb(colour), this.rgb("foreground"), 0.35);
  }

  /** @param {Style} style */
  fill(style) {
    return this.rgb(this.waste && style.role === "progress" ? "muted" : style.colour);
  }
}
