// The board at one moment. src/draw/board.rs draws the same layers for PNG and GIF files.

/** The least pixels to a square at which each detail can be made out. */
const FOR_SIDES = 5;
const FOR_GRID = 10;
const FOR_SIDE_DIGITS = 28;
const MIN_RADIUS = 6;
/** A cluster of faults with a greater radius in pixels is plain to see without a ring. */
const MAX_RINGED = 40;
/** Small faults are solid red up to this many; more would pass for a worker's colour. */
const MAX_SOLID = 2000;
const SIDE_OFFSETS = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
];

/**
 * @param {string} ink
 * @param {string} ground
 */
function stripes(ink, ground) {
  const pen = penOf(Object.assign(document.createElement("canvas"), { width: 8, height: 8 }));
  for (let pixel = 0; pixel < 64; pixel++) {
    pen.fillStyle = (pixel + (pixel >> 3)) % 8 < 3 ? ink : ground;
    pen.fillRect(pixel % 8, pixel >> 3, 1, 1);
  }
  return pen.createPattern(pen.canvas, "repeat");
}

class Board {
  /** Whether any square has a label. A board without one may be too large to look through. */
  #hasLabels;

  /**
   * @param {Recording} recording
   * @param {Camera} camera
   * @param {Look} look
   */
  constructor(recording, camera, look) {
    this.recording = recording;
    this.about = recording.about;
    this.camera = camera;
    this.look = look;
    this.#hasLabels = this.about.styles.some(({ role, label }) => role !== "disc" && label);
    this.pen = penOf(camera.canvas);
    this.squares = new SquareLayer(recording);
    this.trails = new TrailLayer(recording, camera, look);
  }

  /** @param {number | null} pointed */
  draw(pointed) {
    const { pen, about, recording } = this;
    const { scale, left, top, canvas } = this.camera;
    const faults = recording.time === about.duration ? recording.faults : new Int32Array();
    clearToSize(pen, canvas);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.imageSmoothingEnabled = scale * devicePixelRatio < 1;
    pen.drawImage(this.squares.draw(), left, top, about.width * scale, about.height * scale);
    if (scale >= FOR_GRID) this.#grid();
    this.#faults(faults);
    if (scale >= FOR_SIDES && recording.sides) this.#eachInView((square) => this.#sides(square));
    pen.drawImage(this.trails.draw(), 0, 0, canvas.clientWidth, canvas.clientHeight);
    if (this.#hasLabels) this.#labels();
    this.#badges();
    for (const actor of recording.actors) this.#figure(actor);
    if (faults.length && about.named !== null) this.#rings(about.named);
    if (pointed !== null) this.#cursor(pointed);
  }

  get #radius() {
    return Math.max(0.42 * this.camera.scale, MIN_RADIUS);
  }

  /** The first column and row in view, and the first beyond it. */
  get #view() {
    const [{ camera }, { width, height }] = [this, this.about];
    const [left, top] = camera.placeAt(0, 0).map((line) => Math.max(line, 0));
    const [right, bottom] = camera.placeAt(camera.canvas.clientWidth, camera.canvas.clientHeight);
    return [left, top, Math.min(right + 1, width), Math.min(bottom + 1, height)];
  }

  /** @param {(square: number) => void} visit */
  #eachInView(visit) {
    const [left, top, right, bottom] = this.#view;
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) visit(y * this.about.width + x);
    }
  }

  #grid() {
    const [{ pen, about }, { scale, left, top }] = [this, this.camera];
    const [firstX, firstY, endX, endY] = this.#view;
    pen.fillStyle = "rgb(0 0 0 / 9%)";
    for (let x = firstX + 1; x < endX; x++) {
      pen.fillRect(Math.round(left + x * scale), top, 1, about.height * scale);
    }
    for (let y = firstY + 1; y < endY; y++) {
      pen.fillRect(left, Math.round(top + y * scale), about.width * scale, 1);
    }
  }

  /**
   * Stripes set a fault apart for those who cannot tell its red.
   * @param {Int32Array} faults
   */
  #faults(faults) {
    if (!faults.length) return;
    const [{ pen, look }, { scale }] = [this, this.camera];
    const isSolid = scale < FOR_GRID && faults.length <= MAX_SOLID;
    const red = css(look.rgb("fault"));
    pen.fillStyle = isSolid
      ? red
      : (stripes(red, css(mix(look.rgb("floor"), look.rgb("fault"), 0.3))) ?? red);
    const [left, top, right, bottom] = this.#view;
    // A whole run of squares at once: most of a large mine may be left unwrapped.
    for (let first = 0, end = 1; first < faults.length; first = end++) {
      while (faults[end] === faults[end - 1] + 1 && faults[end] % this.about.width) end++;
      const [column, row] = [faults[first] % this.about.width, faults[first] / this.about.width];
      if (column + end - first < left || column >= right || row < top || row >= bottom) continue;
      const [x, y] = this.camera
        .centreOf(faults[first])
        .map((middle) => Math.floor(middle - scale / 2));
      pen.fillRect(x, y, Math.ceil((end - first) * scale), Math.ceil(scale));
    }
  }

  /**
   * A closed side is drawn inside its square, and a way in as an arrowhead.
   * @param {number} square
   */
  #sides(square) {
    const [{ pen }, { scale }, [x, y]] = [this, this.camera, this.camera.centreOf(square)];
    const thick = Math.max(1, Math.floor(scale / 18));
    const ink = this.look.rgb("ink");
    this.recording.sidesOf(square).forEach((mark, side) => {
      const [dx, dy] = SIDE_OFFSETS[side];
      /** @type {(out: number, aside: number) => [number, number]} */
      const at = (out, aside) => [
        x + scale * (dx * out - dy * aside),
        y + scale * (dy * out + dx * aside),
      ];
      if (mark === "#") {
        const [width, height, out] = [dx ? thick : scale, dy ? thick : scale, (scale - thick) / 2];
        pen.fillStyle = css(ink);
        pen.fillRect(x + dx * out - width / 2, y + dy * out - height / 2, width, height);
      } else if (mark === ">" && scale >= FOR_GRID) {
        pen.beginPath();
        for (const spot of [at(0.53, -0.17), at(0.36, 0), at(0.53, 0.17)]) pen.lineTo(...spot);
        Object.assign(pen, { lineWidth: Math.max(1, 0.7 * thick), strokeStyle: css(ink) }).stroke();
      } else if (/\d/.test(mark) && scale >= FOR_SIDE_DIGITS) {
        // Beside the line along which a trail would leave.
        pen.fillStyle = css(mix(ink, this.look.rgb("floor"), 0.3));
        this.#write(mark, ...at(0.35, 0.21), Math.max(8, 0.22 * scale));
      }
    });
  }

  /** A label that would be too small to read is drawn as a dot. */
  #labels() {
    this.#eachInView((square) => {
      const style = this.about.styles[this.recording.squares[square]];
      if (!style.label) return;
      const [x, y] = this.camera.centreOf(square);
      if (this.camera.scale < FOR_GRID) {
        this.#circle(x, y, Math.max(0.25 * this.camera.scale, 1));
        return Object.assign(this.pen, { fillStyle: inkOn(this.look.fill(style)) }).fill();
      }
      // The disc keeps trails and stripes from crossing the label.
      this.#circle(x, y, 0.32 * this.camera.scale);
      Object.assign(this.pen, { fillStyle: css(this.look.fill(style)) }).fill();
      this.pen.fillStyle = inkOn(this.look.fill(style));
      this.#write(style.label, x, y, 0.5 * this.camera.scale);
    });
  }

  #badges() {
    const { time } = this.recording;
    for (const { square, style, from, spent } of this.about.badges) {
      if (from > time) continue;
      const isSpent = spent !== null && spent <= time;
      const fill = this.look.rgb(isSpent ? "paper" : this.about.styles[style].colour);
      this.#disc(square, 0.9 * this.#radius, fill, this.about.styles[style].label);
    }
  }

  /** @param {Actor} actor */
  #figure(actor) {
    const pose = actor.poseAt(this.recording.time);
    if (pose < 0) return;
    const [{ pen, look }, { scale }] = [this, this.camera];
    const { style, arms } = this.about.figures[actor.figures[pose]];
    const { colour, label } = this.about.styles[style];
    const [x, y] = this.camera.centreOf(actor.squares[pose]);
    pen.fillStyle = css(look.arm(colour));
    for (const [dx, dy] of arms) {
      this.#circle(x + dx * scale, y + dy * scale, Math.max(0.24 * scale, 1.2));
      pen.fill();
    }
    // A halo sets an actor apart from badges, and from the squares in its own colour.
    const radius = Math.max(this.#radius, MIN_RADIUS + 1);
    this.#circle(x, y, radius + 2);
    Object.assign(pen, { fillStyle: "#fff" }).fill();
    this.#disc(actor.squares[pose], radius, look.rgb(colour), label);
  }

  /** @param {number} named */
  #rings(named) {
    const [{ pen, look, about }, { scale, left, top }] = [this, this.camera];
    const [red, [x, y]] = [look.rgb("fault"), this.camera.centreOf(named)];
    const reach = 1.5 * this.#radius + 6;
    if (scale < FOR_GRID) {
      for (const ring of about.rings) {
        const [atX, atY, radius] = [
          left + ring.x * scale,
          top + ring.y * scale,
          ring.radius * scale,
        ];
        if (radius > MAX_RINGED || Math.hypot(atX - x, atY - y) + radius <= reach) continue;
        this.#circle(atX, atY, radius + 5);
        this.#outline(red, 1.5);
      }
      // A worker's disc is larger than a square here, and may hide this one from beside it.
      if (this.recording.actors.every(({ squares }) => squares.at(-1) !== named)) {
        this.#circle(x, y, Math.max(scale / 2, 2.5));
        this.#outline(red, 0.5);
        Object.assign(pen, { fillStyle: css(red) }).fill();
      }
    }
    this.#circle(x, y, reach);
    this.#outline(red, 3.5);
  }

  /** @param {number} square */
  #cursor(square) {
    const { time, actors } = this.recording;
    const hasDisc =
      actors.some((actor) => actor.squares[actor.poseAt(time)] === square) ||
      this.about.badges.some((badge) => badge.square === square && badge.from <= time);
    // A disc may be larger than its square, and the cursor must not cover its label.
    const side = Math.max(this.camera.scale, hasDisc ? 2 * MIN_RADIUS + 8 : 7);
    const [x, y] = this.camera.centreOf(square);
    this.pen.beginPath();
    this.pen.rect(x - side / 2, y - side / 2, side, side);
    this.#outline(this.look.rgb("ink"), 2);
  }

  /**
   * Strokes the current path, with a rim that parts it from any ground.
   * @param {Rgb} rgb
   * @param {number} lineWidth
   */
  #outline(rgb, lineWidth) {
    const rim = { lineWidth: lineWidth + 2.5, strokeStyle: css(this.look.rgb("paper")) };
    Object.assign(this.pen, rim).stroke();
    Object.assign(this.pen, { lineWidth, strokeStyle: css(rgb) }).stroke();
  }

  /**
   * @param {number} square
   * @param {number} radius
   * @param {Rgb} fill
   * @param {string} label
   */
  #disc(square, radius, fill, label) {
    const [{ pen }, [x, y]] = [this, this.camera.centreOf(square)];
    this.#circle(x, y, radius);
    pen.fillStyle = css(fill);
    pen.fill();
    Object.assign(pen, { lineWidth: 1, strokeStyle: css(mix(fill, [0, 0, 0], 0.6)) }).stroke();
    pen.fillStyle = inkOn(fill);
    this.#write(label, x, y, radius * (label.length > 1 ? 1.05 : 1.4));
  }

  /** @type {(x: number, y: number, radius: number) => void} */
  #circle = (x, y, radius) => {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
  };

  /** @type {(text: string, x: number, y: number, size: number) => void} */
  #write = (text, x, y, size) => {
    this.pen.font = `bold ${Math.round(size)}px system-ui, sans-serif`;
    this.pen.fillText(text, x, y + 0.06 * size);
  };
}
