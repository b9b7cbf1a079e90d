// The cursor: the square selected by mouse, touch or keys, and the status line that describes it.

/** A press that moves further than this many pixels is a drag, not a tap. */
const MAX_TAP_DISTANCE = 10;

class Cursor {
  /** @type {[number, number] | null} The mouse's position, if the mouse was used last. */
  #hover = null;
  /** @type {number | null} The square that was tapped, clicked or reached by keys. */
  selected = null;
  /** @type {[number, number] | null} Where the current press began, until it becomes a drag. */
  #press = null;

  /**
   * @param {Recording} recording
   * @param {Camera} camera
   * @param {() => void} onMove
   */
  constructor(recording, camera, onMove) {
    this.recording = recording;
    this.camera = camera;
    this.onMove = onMove;
    const { canvas } = camera;
    canvas.addEventListener("pointerdown", ({ isPrimary, offsetX, offsetY }) => {
      this.#press = isPrimary ? [offsetX, offsetY] : null;
    });
    canvas.addEventListener("pointermove", ({ pointerType, offsetX, offsetY }) => {
      const [x, y] = this.#press ?? [offsetX, offsetY];
      if (Math.hypot(offsetX - x, offsetY - y) > MAX_TAP_DISTANCE) this.#press = null;
      this.#hover = pointerType === "touch" ? null : [offsetX, offsetY];
      onMove();
    });
    canvas.addEventListener("pointerup", () => {
      if (this.#press) this.select(camera.squareAt(...this.#press));
      this.#press = null;
    });
    canvas.addEventListener("pointerleave", () => {
      this.#hover = null;
      onMove();
    });
  }

  /** Not cached, because the board can move under a stationary mouse. */
  get square() {
    return this.#hover ? this.camera.squareAt(...this.#hover) : this.selected;
  }

  /** @param {number | null} square */
  select(square) {
    this.#hover = null;
    this.selected = square;
    this.onMove();
  }

  /**
   * Moves the cursor, and pans to follow it. If the cursor is not in view, this only puts it on the
   * square nearest the middle of the view, and leaves the view as it is.
   * @param {number} dx
   * @param {number} dy
   */
  move(dx, dy) {
    const [{ camera, square }, { width, height }] = [this, this.recording.metadata];
    const isVisible = square !== null && camera.isPartlyInView(square);
    const [x, y] = isVisible
      ? [(square % width) + dx, Math.floor(square / width) + dy]
      : camera.coordinatesAt(camera.canvas.clientWidth / 2, camera.canvas.clientHeight / 2);
    const next = clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1);
    this.select(next);
    if (isVisible) camera.scrollTo(next);
  }

  /**
   * Updates the status line. Without a cursor it shows a hint.
   * @param {DisplayOptions} options
   * @param {boolean} hidesNumbers Whether the scale is too small for the board's numbers.
   */
  describe(options, hidesNumbers) {
    const { square } = this;
    const contents = square === null ? [] : this.#contents(square, options);
    setText(byId("place", HTMLElement), square === null ? "" : this.#name(square));
    setText(byId("contents", HTMLElement), contents.filter(Boolean).join(" · "));
    const hint = hidesNumbers ? "Zoom in to see the numbers" : "Point or tap to read a square";
    setText(byId("hint", HTMLElement), square === null ? hint : "");
  }

  /**
   * The square's name, as the judge's messages write it.
   * @param {number} square
   */
  #name(square) {
    const { numbering, width, height } = this.recording.metadata;
    const row = Math.floor(square / width);
    const y = numbering.upwards ? height - 1 - row : row;
    return ((row === 0 && numbering.top) || numbering.pattern)
      .replace("{x}", `${numbering.first[0] + (square % width)}`)
      .replace("{y}", `${numbering.first[1] + y}`);
  }

  /**
   * @param {number} square
   * @param {DisplayOptions} options
   */
  #contents(square, options) {
    const { metadata, time, squares, actors, faults } = this.recording;
    const terrain = metadata.styles[squares[square]];
    const names = [terrain.label ? `${terrain.name} (${terrain.label})` : terrain.name];
    const sides = this.recording.sidesOf(square);
    const digits = sides.flatMap((mark, side) => (/\d/.test(mark) ? ["↑↓→←"[side] + mark] : []));
    if (digits.length) names.push(`${metadata.description.sideNames[2]}: ${digits.join(" ")}`);
    if (time === metadata.duration && faults.includes(square)) names.push("fault");
    for (const { square: badgeSquare, style, from, collectedAt } of metadata.badges) {
      if (badgeSquare !== square || from > time) continue;
      names.push(
        metadata.styles[style].name +
          (collectedAt !== null && collectedAt <= time ? ", collected" : ""),
      );
    }
    for (const actor of actors) {
      const pose = actor.poseAt(time);
      if (pose < 0) continue;
      const style = metadata.styles[metadata.sprites[actor.sprites[pose]].style];
      const name = style.name || `worker ${style.label}`;
      if (actor.squares[pose] === square) names.push(name);
      const wasted = options.waste ? actor.wastedOn(square, time) : 0;
      if (wasted) names.push(`${wasted} wasted by ${name}`);
    }
    return names;
  }
}
