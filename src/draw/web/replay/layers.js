// The two costly parts of the picture, each kept on a canvas of its own between frames.

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw on a canvas");
  return pen;
}

/**
 * Clears a layer, and makes its units the CSS pixels of `shown`.
 * @param {CanvasRenderingContext2D} pen
 * @param {HTMLCanvasElement} shown
 */
function clearToSize(pen, shown) {
  const [width, height] = [shown.clientWidth, shown.clientHeight].map((side) =>
    Math.max(1, Math.round(side * devicePixelRatio)),
  );
  if (pen.canvas.width !== width || pen.canvas.height !== height) {
    Object.assign(pen.canvas, { width, height });
  }
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
}

/** The squares' colours, a pixel each. */
class SquareLayer {
  canvas = document.createElement("canvas");
  /** Each style's colour as a pixel. */
  #inks = new Uint32Array();
  /** The rows that the canvas does not show yet. */
  #firstStale = Infinity;
  #lastStale = -1;

  /** @param {Recording} recording */
  constructor(recording) {
    const { width, height } = recording.about;
    Object.assign(this.canvas, { width, height });
    this.recording = recording;
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** @param {Look} look */
  restyle(look) {
    const bytes = this.recording.about.styles.flatMap((style) => [...look.fill(style), 255]);
    this.#inks = new Uint32Array(Uint8Array.from(bytes).buffer);
    for (let square = 0; square < this.pixels.length; square++) this.update(square);
  }

  /** @param {number} square */
  update(square) {
    const row = Math.floor(square / this.image.width);
    this.pixels[square] = this.#inks[this.recording.squares[square]];
    this.#firstStale = Math.min(this.#firstStale, row);
    this.#lastStale = Math.max(this.#lastStale, row);
  }

  draw() {
    const rows = this.#lastStale - this.#firstStale + 1;
    if (rows > 0) {
      penOf(this.canvas).putImageData(
        this.image,
        0,
        0,
        0,
        this.#firstStale,
        this.image.width,
        rows,
      );
    }
    [this.#firstStale, this.#lastStale] = [Infinity, -1];
    return this.canvas;
  }
}

/** The trails as they are in view. Playing forwards only adds to them. */
class TrailLayer {
  canvas = document.createElement("canvas");
  #drawnUntil = Infinity;

  /**
   * @param {Recording} recording
   * @param {Camera} camera
   * @param {Look} look
   */
  constructor(recording, camera, look) {
    this.recording = recording;
    this.camera = camera;
    this.look = look;
  }

  forget() {
    this.#drawnUntil = Infinity;
  }

  draw() {
    const [pen, { time, actors }] = [penOf(this.canvas), this.recording];
    if (time < this.#drawnUntil) {
      clearToSize(pen, this.camera.canvas);
      this.#drawnUntil = -1;
    }
    for (const actor of actors) {
      const [from, to] = [this.#drawnUntil, time].map((until) => countUntil(actor.times, until));
      if (this.#choosePen(pen, actor)) this.#trace(pen, actor, Math.max(from, 1), to);
    }
    this.#drawnUntil = time;
    return this.canvas;
  }

  /**
   * Returns whether this actor's trail is shown at all.
   * @param {CanvasRenderingContext2D} pen
   * @param {Actor} actor
   */
  #choosePen(pen, actor) {
    const [{ look }, { scale }] = [this, this.camera];
    pen.lineCap = "square";
    if (look.waste || actor.trail === "bold") {
      pen.lineWidth = Math.max(look.waste ? 1.5 : 1, scale * (this.recording.sides ? 0.14 : 0.4));
      pen.strokeStyle = pen.fillStyle = css(
        look.waste ? look.strong(actor.colour) : look.rgb(actor.colour),
      );
      return look.waste || look.trails;
    }
    pen.lineWidth = Math.max(0.6, Math.min(0.1 * scale, 2.5));
    pen.strokeStyle = css(mix(look.rgb(actor.colour), look.rgb("ink"), 0.1));
    return look.trails;
  }

  /**
   * Draws the ways into the poses `from` up to `to`, where they are in view.
   * @param {CanvasRenderingContext2D} pen
   * @param {Actor} actor
   * @param {number} from
   * @param {number} to
   */
  #trace(pen, { squares, jumped, wasted }, from, to) {
    const { scale, left, top, canvas, board } = this.camera;
    const [right, bottom, reach] = [canvas.clientWidth, canvas.clientHeight, 3 * scale];
    /** @type {(pose: number) => number} */
    const xOf = (pose) => left + ((squares[pose] % board.width) + 0.5) * scale;
    /** @type {(pose: number) => number} */
    const yOf = (pose) => top + (Math.floor(squares[pose] / board.width) + 0.5) * scale;
    const dot = 0.75 * pen.lineWidth;
    pen.beginPath();
    for (let pose = from; pose < to; pose++) {
      const [x, y] = [xOf(pose), yOf(pose)];
      const isInView = x > -reach && y > -reach && x < right + reach && y < bottom + reach;
      if (!isInView || (this.look.waste && !wasted[pose])) continue;
      if (!jumped[pose] && squares[pose] !== squares[pose - 1]) {
        pen.moveTo(xOf(pose - 1), yOf(pose - 1));
        pen.lineTo(x, y);
      } else if (this.look.waste) {
        pen.fillRect(x - dot, y - dot, 2 * dot, 2 * dot);
      }
      // Rasterising one long path costs far more than many short ones.
      if (pose % 64 === 0) {
        pen.stroke();
        pen.beginPath();
      }
    }
    pen.stroke();
  }
}
