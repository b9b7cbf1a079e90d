// Draws the board at the current time. src/draw/board.rs draws the same layers in images.

/** The smallest scale, in pixels per square, at which each detail is drawn. */
const MIN_SCALE_FOR_SIDES = 5;
const MIN_SCALE_FOR_GRID = 10;
const MIN_SCALE_FOR_LABELS = 12;
const MIN_SCALE_FOR_SIDE_DIGITS = 28;
const MIN_RADIUS = 6;
const MIN_FONT_SIZE = 9;
const HALO_WIDTH = 2;
/** A cluster of faults with a greater radius in pixels is visible without a ring. */
const MAX_RINGED_RADIUS = 40;
/** Up to this many small faulty squares are solid red. More would look like a worker's colour. */
const MAX_SOLID_FAULTS = 2000;
const SIDE_OFFSETS = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
];

/**
 * @param {string} foreground
 * @param {string} background
 */
function stripes(foreground, background) {
  const context = contextOf(
    Object.assign(document.createElement("canvas"), { width: 8, height: 8 }),
  );
  for (let pixel = 0; pixel < 64; pixel++) {
    context.fillStyle = (pixel + (pixel >> 3)) % 8 < 3 ? foreground : background;
    context.fillRect(pixel % 8, pixel >> 3, 1, 1);
  }
  return context.createPattern(context.canvas, "repeat");
}

class Board {
  /** Whether any square has a label. If none has, drawing skips a scan of the visible squares. */
  #hasLabels;
  #hasSideDigits;

  /**
   * @param {Recording} recording
   * @param {Camera} camera
   * @param {DisplayOptions} options
   */
  constructor(recording, camera, options) {
    this.recording = recording;
    this.metadata = recording.metadata;
    this.camera = camera;
    this.options = options;
    this.#hasLabels = this.metadata.styles.some(({ role, label }) => role !== "disc" && label);
    this.#hasSideDigits = /\d/.test(recording.sides);
    this.context = contextOf(camera.canvas);
    this.squares = new SquareLayer(recording);
    this.trails = new TrailLayer(recording, camera, options);
  }

  /** @param {number | null} pointed */
  draw(pointed) {
    const { context, metadata, recording } = this;
    const { scale, left, top, canvas } = this.camera;
    const faults = recording.time === metadata.duration ? recording.faults : new Int32Array();
    clearToSize(context, canvas);
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.imageSmoothingEnabled = scale * devicePixelRatio < 1;
    context.drawImage(
      this.squares.draw(),
      left,
      top,
      metadata.width * scale,
      metadata.height * scale,
    );
    if (scale >= MIN_SCALE_FOR_GRID) this.#grid();
    this.#faults(faults);
    if (scale >= MIN_SCALE_FOR_SIDES && recording.sides)
      this.#eachInView((square) => this.#sides(square));
    context.drawImage(this.trails.draw(), 0, 0, canvas.clientWidth, canvas.clientHeight);
    if (this.#hasLabels) this.#labels();
    // The cursor goes under the discs, so that it never hides their labels.
    if (pointed !== null) this.#cursor(pointed);
    this.#badges();
    for (const actor of recording.actors) this.#sprite(actor);
    if (faults.length && metadata.namedSquare !== null) this.#rings(metadata.namedSquare);
  }

  /** Whether the board has numbers that are not drawn at the current scale. */
  get hidesNumbers() {
    const { scale } = this.camera;
    return (
      (this.#hasLabels && scale < MIN_SCALE_FOR_LABELS) ||
      (this.#hasSideDigits && scale < MIN_SCALE_FOR_SIDE_DIGITS)
    );
  }

  get #radius() {
    return Math.max(0.42 * this.camera.scale, MIN_RADIUS);
  }

  get #actorRadius() {
    return Math.max(this.#radius, MIN_RADIUS + 1);
  }

  /** The first column and row in view, and the first column and row past it. */
  get #view() {
    const [{ camera }, { width, height }] = [this, this.metadata];
    const [left, top] = camera.coordinatesAt(0, 0).map((line) => Math.max(line, 0));
    const [right, bottom] = camera.coordinatesAt(
      camera.canvas.clientWidth,
      camera.canvas.clientHeight,
    );
    return [left, top, Math.min(right + 1, width), Math.min(bottom + 1, height)];
  }

  /** @param {(square: number) => void} callback */
  #eachInView(callback) {
    const [left, top, right, bottom] = this.#view;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) callback(y * this.metadata.width + x);
    }
  }

  #grid() {
    const [{ context, metadata }, { scale, left, top }] = [this, this.camera];
    const [firstX, firstY, endX, endY] = this.#view;
    context.fillStyle = "rgb(0 0 0 / 9%)";
    for (let x = firstX + 1; x < endX; x++) {
      context.fillRect(Math.round(left + x * scale), top, 1, metadata.height * scale);
    }
    for (let y = firstY + 1; y < endY; y++) {
      context.fillRect(left, Math.round(top + y * scale), metadata.width * scale, 1);
    }
  }

  /**
   * Draws the faulty squares. The stripes are for viewers who cannot see their red.
   * @param {Int32Array} faults
   */
  #faults(faults) {
    if (!faults.length) return;
    const [{ context, options }, { scale }] = [this, this.camera];
    const isSolid = scale < MIN_SCALE_FOR_GRID && faults.length <= MAX_SOLID_FAULTS;
    const red = cssColour(options.rgb("fault"));
    context.fillStyle = isSolid
      ? red
      : (stripes(red, cssColour(mix(options.rgb("floor"), options.rgb("fault"), 0.3))) ?? red);
    const [left, top, right, bottom] = this.#view;
    // Fill each horizontal run with one call, because most of a large mine may be unwrapped.
    for (let first = 0, end = 1; first < faults.length; first = end++) {
      while (faults[end] === faults[end - 1] + 1 && faults[end] % this.metadata.width) end++;
      const [column, row] = [
        faults[first] % this.metadata.width,
        faults[first] / this.metadata.width,
      ];
      if (column + end - first < left || column >= right || row < top || row >= bottom) continue;
      const [x, y] = this.camera
        .centreOf(faults[first])
        .map((middle) => Math.floor(middle - scale / 2));
      context.fillRect(x, y, Math.ceil((end - first) * scale), Math.ceil(scale));
    }
  }

  /**
   * A closed side is drawn inside its square, and an entry-only side as an arrowhead.
   * @param {number} square
   */
  #sides(square) {
    const [{ context }, { scale }, [x, y]] = [this, this.camera, this.camera.centreOf(square)];
    const thickness = Math.max(1, Math.floor(scale / 18));
    const foreground = this.options.rgb("foreground");
    this.recording.sidesOf(square).forEach((mark, side) => {
      const [dx, dy] = SIDE_OFFSETS[side];
      /** @type {(out: number, sideways: number) => [number, number]} */
      const at = (out, sideways) => [
        x + scale * (dx * out - dy * sideways),
        y + scale * (dy * out + dx * sideways),
      ];
      if (mark === "#") {
        const [width, height, out] = [
          dx ? thickness : scale,
          dy ? thickness : scale,
          (scale - thickness) / 2,
        ];
        context.fillStyle = cssColour(foreground);
        context.fillRect(x + dx * out - width / 2, y + dy * out - height / 2, width, height);
      } else if (mark === ">" && scale >= MIN_SCALE_FOR_GRID) {
        context.beginPath();
        for (const point of [at(0.53, -0.17), at(0.36, 0), at(0.53, 0.17)])
          context.lineTo(...point);
        Object.assign(context, {
          lineWidth: Math.max(1, 0.7 * thickness),
          strokeStyle: cssColour(foreground),
        }).stroke();
      } else if (/\d/.test(mark) && scale >= MIN_SCALE_FOR_SIDE_DIGITS) {
        // The digit is off centre, so that a trail through this side does not hide it.
        context.fillStyle = cssColour(mix(foreground, this.options.rgb("floor"), 0.3));
        this.#write(mark, ...at(0.35, 0.21), Math.max(MIN_FONT_SIZE, 0.22 * scale));
      }
    });
  }

  /** A label that would be too small to read is drawn as a dot. */
  #labels() {
    this.#eachInView((square) => {
      const style = this.metadata.styles[this.recording.squares[square]];
      if (!style.label) return;
      const [x, y] = this.camera.centreOf(square);
      if (this.camera.scale < MIN_SCALE_FOR_LABELS) {
        this.#circle(x, y, Math.max(0.25 * this.camera.scale, 1));
        return Object.assign(this.context, {
          fillStyle: textColourOn(this.options.fill(style)),
        }).fill();
      }
      // The disc keeps trails and stripes from crossing the label.
      this.#circle(x, y, 0.32 * this.camera.scale);
      Object.assign(this.context, { fillStyle: cssColour(this.options.fill(style)) }).fill();
      this.context.fillStyle = textColourOn(this.options.fill(style));
      this.#write(style.label, x, y, Math.max(0.5 * this.camera.scale, MIN_FONT_SIZE));
    });
  }

  #badges() {
    const { time } = this.recording;
    for (const { square, style, from, collectedAt } of this.metadata.badges) {
      if (from > time) continue;
      const isCollected = collectedAt !== null && collectedAt <= time;
      const fill = this.options.rgb(
        isCollected ? "background" : this.metadata.styles[style].colour,
      );
      this.#disc(square, 0.9 * this.#radius, fill, this.metadata.styles[style].label);
    }
  }

  /** @param {Actor} actor */
  #sprite(actor) {
    const pose = actor.poseAt(this.recording.time);
    if (pose < 0) return;
    const [{ context, options }, { scale }] = [this, this.camera];
    const { style, arms } = this.metadata.sprites[actor.sprites[pose]];
    const { colour, label } = this.metadata.styles[style];
    const [x, y] = this.camera.centreOf(actor.squares[pose]);
    context.fillStyle = cssColour(options.arm(colour));
    for (const [dx, dy] of arms) {
      if (this.camera.squareAt(x + dx * scale, y + dy * scale) === null) continue;
      this.#circle(x + dx * scale, y + dy * scale, Math.max(0.24 * scale, 1.2));
      context.fill();
    }
    // A white halo distinguishes an actor from badges, and from squares in its own colour.
    const radius = this.#actorRadius;
    this.#circle(x, y, radius + HALO_WIDTH);
    Object.assign(context, { fillStyle: "#fff" }).fill();
    this.#disc(actor.squares[pose], radius, options.rgb(colour), label);
  }

  /** @param {number} namedSquare */
  #rings(namedSquare) {
    const [{ context, options, metadata }, { scale, left, top }] = [this, this.camera];
    const [red, [x, y]] = [options.rgb("fault"), this.camera.centreOf(namedSquare)];
    const ringRadius = 1.5 * this.#radius + 6;
    if (scale < MIN_SCALE_FOR_GRID) {
      for (const ring of metadata.rings) {
        const [atX, atY, radius] = [
          left + ring.x * scale,
          top + ring.y * scale,
          ring.radius * scale,
        ];
        if (radius > MAX_RINGED_RADIUS || Math.hypot(atX - x, atY - y) + radius <= ringRadius)
          continue;
        this.#circle(atX, atY, radius + 5);
        this.#outline(red, 1.5);
      }
      // At this scale a worker's disc is larger than a square and can hide the named square next
      // to it, so that square is drawn again on top.
      if (this.recording.actors.every(({ squares }) => squares.at(-1) !== namedSquare)) {
        this.#circle(x, y, Math.max(scale / 2, 2.5));
        this.#outline(red, 0.5);
        Object.assign(context, { fillStyle: cssColour(red) }).fill();
      }
    }
    this.#circle(x, y, ringRadius);
    this.#outline(red, 3.5);
  }

  /** @param {number} square */
  #cursor(square) {
    const { time, actors } = this.recording;
    const [{ camera }, radius] = [this, this.#actorRadius + HALO_WIDTH];
    const [x, y] = camera.centreOf(square);
    const discs = [
      ...actors.map((actor) => actor.squares[actor.poseAt(time)]),
      ...this.metadata.badges.filter(({ from }) => from <= time).map((badge) => badge.square),
    ];
    const isCovered = discs.some((disc) => {
      const [discX, discY] = camera.centreOf(disc);
      return Math.hypot(discX - x, discY - y) <= radius;
    });
    // At a small scale a disc covers several squares. A cursor under one grows to stay visible.
    const side = Math.max(camera.scale, isCovered ? 2 * radius + 2 : 7);
    this.context.beginPath();
    this.context.rect(x - side / 2, y - side / 2, side, side);
    this.#outline(this.options.rgb("foreground"), 2);
  }

  /**
   * Strokes the current path, with an outline that keeps it visible on any background.
   * @param {Rgb} rgb
   * @param {number} lineWidth
   */
  #outline(rgb, lineWidth) {
    const rim = {
      lineWidth: lineWidth + 2.5,
      strokeStyle: cssColour(this.options.rgb("background")),
    };
    Object.assign(this.context, rim).stroke();
    Object.assign(this.context, { lineWidth, strokeStyle: cssColour(rgb) }).stroke();
  }

  /**
   * @param {number} square
   * @param {number} radius
   * @param {Rgb} fill
   * @param {string} label
   */
  #disc(square, radius, fill, label) {
    const [{ context }, [x, y]] = [this, this.camera.centreOf(square)];
    this.#circle(x, y, radius);
    context.fillStyle = cssColour(fill);
    context.fill();
    Object.assign(context, {
      lineWidth: 1,
      strokeStyle: cssColour(mix(fill, [0, 0, 0], 0.6)),
    }).stroke();
    context.fillStyle = textColourOn(fill);
    this.#write(label, x, y, radius * (label.length > 1 ? 1.05 : 1.4));
  }

  /** @type {(x: number, y: number, radius: number) => void} */
  #circle = (x, y, radius) => {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  };

  /** @type {(text: string, x: number, y: number, size: number) => void} */
  #write = (text, x, y, size) => {
    this.context.font = `bold ${Math.round(size)}px system-ui, sans-serif`;
    this.context.fillText(text, x, y + 0.06 * size);
  };
}
