// The squares and the trails are slow to draw, so each is cached on an off-screen canvas.

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/**
 * Clears a canvas, resizes it to match `shown`, and scales it to draw in CSS pixels.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLCanvasElement} shown
 */
function clearToSize(context, shown) {
  const [width, height] = [shown.clientWidth, shown.clientHeight].map((side) =>
    Math.max(1, Math.round(side * devicePixelRatio)),
  );
  if (context.canvas.width !== width || context.canvas.height !== height) {
    Object.assign(context.canvas, { width, height });
  }
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
}

/** The board's squares, one pixel each. */
class SquareLayer {
  canvas = document.createElement("canvas");
  /** Each style's colour as a pixel. */
  #stylePixels = new Uint32Array();
  /** The range of rows that changed since the last draw. */
  #firstDirtyRow = Infinity;
  #lastDirtyRow = -1;

  /** @param {Recording} recording */
  constructor(recording) {
    const { width, height } = recording.metadata;
    Object.assign(this.canvas, { width, height });
    this.recording = recording;
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  /** @param {DisplayOptions} options */
  restyle(options) {
    const bytes = this.recording.metadata.styles.flatMap((style) => [...options.fill(style), 255]);
    this.#stylePixels = new Uint32Array(Uint8Array.from(bytes).buffer);
    for (let square = 0; square < this.pixels.length; square++) this.update(square);
  }

  /** @param {number} square */
  update(square) {
    const row = Math.floor(square / this.image.width);
    this.pixels[square] = this.#stylePixels[this.recording.squares[square]];
    this.#firstDirtyRow = Math.min(this.#firstDirtyRow, row);
    this.#lastDirtyRow = Math.max(this.#lastDirtyRow, row);
  }

  draw() {
    const rows = this.#lastDirtyRow - this.#firstDirtyRow + 1;
    if (rows > 0) {
      contextOf(this.canvas).putImageData(
        this.image,
        0,
        0,
        0,
        this.#firstDirtyRow,
        this.image.width,
        rows,
      );
    }
    [this.#firstDirtyRow, this.#lastDirtyRow] = [Infinity, -1];
    return this.canvas;
  }
}

/** The trails in the current view. While playing forwards, only the new steps are drawn. */
class TrailLayer {
  canvas = document.createElement("canvas");
  #drawnUntil = Infinity;

  /**
   * @param {Recording} recording
   * @param {Camera} camera
   * @param {DisplayOptions} options
   */
  constructor(recording, camera, options) {
    this.recording = recording;
    this.camera = camera;
    this.options = options;
  }

  invalidate() {
    this.#drawnUntil = Infinity;
  }

  draw() {
    const [context, { time, actors }] = [contextOf(this.canvas), this.recording];
    if (time < this.#drawnUntil) {
      clearToSize(context, this.camera.canvas);
      this.#drawnUntil = -1;
    }
    for (const actor of actors) {
      const [from, to] = [this.#drawnUntil, time].map((until) => countUntil(actor.times, until));
      if (this.#setStroke(context, actor)) this.#drawSteps(context, actor, Math.max(from, 1), to);
    }
    this.#drawnUntil = time;
    return this.canvas;
  }

  /**
   * Sets the line style for this actor's trail, and returns whether the trail is shown.
   * @param {CanvasRenderingContext2D} context
   * @param {Actor} actor
   */
  #setStroke(context, actor) {
    const [{ options }, { scale }] = [this, this.camera];
    context.lineCap = "square";
    if (options.waste || actor.trail === "thick") {
      context.lineWidth = Math.max(
        options.waste ? 1.5 : 1,
        scale * (this.recording.sides ? 0.14 : 0.4),
      );
      context.strokeStyle = context.fillStyle = cssColour(
        options.waste ? options.highContrast(actor.colour) : options.rgb(actor.colour),
      );
      return options.waste || options.trails;
    }
    context.lineWidth = Math.max(0.6, Math.min(0.1 * scale, 2.5));
    context.strokeStyle = cssColour(mix(options.rgb(actor.colour), options.rgb("foreground"), 0.1));
    return options.trails;
  }

  /**
   * Draws the visible steps that lead to the poses from `from` up to, but excluding, `to`.
   * @param {CanvasRenderingContext2D} context
   * @param {Actor} actor
   * @param {number} from
   * @param {number} to
   */
  #drawSteps(context, { squares, jumped, wasted }, from, to) {
    const { scale, left, top, canvas, board } = this.camera;
    const [right, bottom, margin] = [canvas.clientWidth, canvas.clientHeight, 3 * scale];
    /** @type {(pose: number) => number} */
    const xOf = (pose) => left + ((squares[pose] % board.width) + 0.5) * scale;
    /** @type {(pose: number) => number} */
    const yOf = (pose) => top + (Math.floor(squares[pose] / board.width) + 0.5) * scale;
    const dot = 0.75 * context.lineWidth;
    context.beginPath();
    for (let pose = from; pose < to; pose++) {
      const [x, y] = [xOf(pose), yOf(pose)];
      const isInView = x > -margin && y > -margin && x < right + margin && y < bottom + margin;
      if (!isInView || (this.options.waste && !wasted[pose])) continue;
      if (!jumped[pose] && squares[pose] !== squares[pose - 1]) {
        context.moveTo(xOf(pose - 1), yOf(pose - 1));
        context.lineTo(x, y);
      } else if (this.options.waste) {
        context.fillRect(x - dot, y - dot, 2 * dot, 2 * dot);
      }
      // Rasterising one long path costs far more than many short ones.
      if (pose % 64 === 0) {
        context.stroke();
        context.beginPath();
      }
    }
    context.stroke();
  }
}
