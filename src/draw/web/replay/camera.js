// The visible part of the board, and zooming and panning by wheel, drag and pinch.

const MARGIN = 16;
const MAX_FITTED_SCALE = 72;
const MAX_SCALE = 160;

/** @type {(value: number, min: number, max: number) => number} */
const clamp = (value, min, max) => Math.max(min, Math.min(value, max));

class Camera {
  /** CSS pixels per square. */
  scale = 1;
  /** Where the board's top left corner is on the canvas. */
  left = 0;
  top = 0;
  /** Whether the whole board should stay in view when the window changes. */
  isFitted = true;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{width: number, height: number}} board
   * @param {() => void} onMove
   */
  constructor(canvas, board, onMove) {
    this.canvas = canvas;
    this.board = board;
    this.onMove = onMove;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("lostpointercapture", (event) =>
      this.#pointers.delete(event.pointerId),
    );
    canvas.addEventListener("dblclick", (event) => this.zoom(2, event.offsetX, event.offsetY));
  }

  get #fittedScale() {
    const across = (this.canvas.clientWidth - 2 * MARGIN) / this.board.width;
    const down = (this.canvas.clientHeight - 2 * MARGIN) / this.board.height;
    return Math.max(0.01, Math.min(across, down, MAX_FITTED_SCALE));
  }

  fit() {
    this.scale = this.#fittedScale;
    this.left = (this.canvas.clientWidth - this.board.width * this.scale) / 2;
    this.top = (this.canvas.clientHeight - this.board.height * this.scale) / 2;
    this.isFitted = true;
    this.onMove();
  }

  /**
   * Zooms around the canvas point `x`, `y`.
   * @param {number} factor
   */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = clamp(this.scale * factor, this.#fittedScale / 2, MAX_SCALE);
    const shift = 1 - scale / this.scale;
    this.scale = scale;
    this.pan((x - this.left) * shift, (y - this.top) * shift);
  }

  /**
   * Zooms around `square` if it is in view, and otherwise around the middle of the canvas.
   * @param {number | null} square
   * @param {number} factor
   */
  zoomOn(square, factor) {
    if (square !== null && this.isInView(square)) this.zoom(factor, ...this.centreOf(square));
    else this.zoom(factor);
  }

  /** @param {number} square */
  centreOn(square, scale = this.scale) {
    this.scale = scale;
    const [x, y] = this.centreOf(square);
    this.pan(this.canvas.clientWidth / 2 - x, this.canvas.clientHeight / 2 - y);
  }

  /** @param {number} square */
  reveal(square) {
    if (!this.isInView(square)) this.centreOn(square);
  }

  /**
   * Pans by the least distance that brings the whole of `square` into view.
   * @param {number} square
   */
  scrollTo(square) {
    const [dx, dy] = this.#distanceToView(square);
    if (dx || dy) this.pan(dx, dy);
  }

  /**
   * Whether the whole of `square` is in view.
   * @param {number} square
   */
  isInView(square) {
    return this.#distanceToView(square).every((distance) => distance === 0);
  }

  /** @param {number} square */
  isPartlyInView(square) {
    return this.#distanceToView(square).every((distance) => Math.abs(distance) < this.scale);
  }

  /** @param {number} square */
  #distanceToView(square) {
    const [half, sizes] = [this.scale / 2, [this.canvas.clientWidth, this.canvas.clientHeight]];
    return this.centreOf(square).map((at, axis) => clamp(at, half, sizes[axis] - half) - at);
  }

  /**
   * Moves the board by this many pixels. Part of it always stays on the canvas.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    /** @type {(edge: number, squares: number, canvasSize: number) => number} */
    const clampEdge = (edge, squares, canvasSize) =>
      clamp(edge, 2 * MARGIN - squares * this.scale, canvasSize - 2 * MARGIN);
    this.left = clampEdge(this.left + dx, this.board.width, this.canvas.clientWidth);
    this.top = clampEdge(this.top + dy, this.board.height, this.canvas.clientHeight);
    this.isFitted = false;
    this.onMove();
  }

  /**
   * The column and row under a point of the canvas, which may be off the board.
   * @param {number} x
   * @param {number} y
   */
  coordinatesAt(x, y) {
    return [Math.floor((x - this.left) / this.scale), Math.floor((y - this.top) / this.scale)];
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  squareAt(x, y) {
    const [[column, row], { width, height }] = [this.coordinatesAt(x, y), this.board];
    return column >= 0 && row >= 0 && column < width && row < height ? row * width + column : null;
  }

  /**
   * @param {number} square
   * @returns {[number, number]}
   */
  centreOf(square) {
    return [
      this.left + ((square % this.board.width) + 0.5) * this.scale,
      this.top + (Math.floor(square / this.board.width) + 0.5) * this.scale,
    ];
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(Math.exp(-pixels / 400), event.offsetX, event.offsetY);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = { x: event.offsetX, y: event.offsetY };
    const other = [...this.#pointers.values()].find((pointer) => pointer !== from);
    this.#pointers.set(event.pointerId, to);
    if (other) {
      const [before, after] = [from, to].map(({ x, y }) => Math.hypot(x - other.x, y - other.y));
      this.zoom((after + 1) / (before + 1), other.x, other.y);
    } else {
      this.pan(to.x - from.x, to.y - from.y);
    }
  }
}
