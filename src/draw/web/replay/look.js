// The viewer's choices, and the colours that follow from them.

/** @param {Rgb} rgb */
function css(rgb) {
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
 * Black or white, whichever reads better.
 * @param {Rgb} background
 */
function inkOn([red, green, blue]) {
  return 3 * red + 6 * green + blue > 1300 ? "#1d232c" : "#fff";
}

class Look {
  dark = false;
  trails = true;
  waste = false;

  /** @param {About["palette"]} palette */
  constructor(palette) {
    this.palette = palette;
  }

  /** @param {Colour | keyof About["palette"]} colour */
  rgb(colour) {
    const { light, dark } = typeof colour === "string" ? this.palette[colour] : colour;
    return this.dark ? dark : light;
  }

  /**
   * The version for wasted steps, in which even yellow stands out on grey.
   * @param {Colour} colour
   */
  strong(colour) {
    return mix(this.rgb(colour), this.rgb("ink"), 0.15);
  }

  /** @param {Colour} colour */
  arm(colour) {
    return mix(this.rgb(colour), this.rgb("ink"), 0.35);
  }

  /** @param {Style} style */
  fill(style) {
    return this.rgb(this.waste && style.role === "work" ? "muted" : style.colour);
  }
}
