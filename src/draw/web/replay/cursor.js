// The square that the viewer points at, by mouse, finger or keys, and the line that names it.

/** A press that strays further than this many pixels is a drag. */
const TAP_REACH = 10;

class Cursor {
  /** @type {[number, number] | null} Where the mouse is, if it was the last to point. */
  #hover = null;
  /** @type {number | null} The square that was tapped, clicked or reached by keys. */
  chosen = null;
  /** @type {[number, number] | null} Where a press began that may yet be a tap. */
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
      if (Math.hypot(offsetX - x, offsetY - y) > TAP_REACH) this.#press = null;
      this.#hover = pointerType === "touch" ? null : [offsetX, offsetY];
      onMove();
    });
    canvas.addEventListener("pointerup", () => {
      if (this.#press) this.choose(camera.squareAt(...this.#press));
      this.#press = null;
    });
    canvas.addEventListener("pointerleave", () => {
      this.#hover = null;
      onMove();
    });
  }

  /** Worked out anew each time, since the board may move under a resting mouse. */
  get square() {
    return this.#hover ? this.camera.squareAt(...this.#hover) : this.chosen;
  }

  /** @param {number | null} square */
  choose(square) {
    this.#hover = null;
    this.chosen = square;
    this.onMove();
  }

  /**
   * If the cursor is not in view, a move only puts it in the middle of the view.
   * @param {number} dx
   * @param {number} dy
   */
  move(dx, dy) {
    const [{ camera, square }, { width, height }] = [this, this.recording.about];
    const [x, y] =
      square === null || !camera.isInView(square)
        ? camera.placeAt(camera.canvas.clientWidth / 2, camera.canvas.clientHeight / 2)
        : [(square % width) + dx, Math.floor(square / width) + dy];
    const next = clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1);
    this.choose(next);
    camera.reveal(next);
  }

  /** @param {Look} look */
  describe(look) {
    const { square } = this;
    const contents = square === null ? [] : this.#contents(square, look);
    setText(byId("place", HTMLElement), square === null ? "" : this.#name(square));
    setText(byId("contents", HTMLElement), contents.filter(Boolean).join(" · "));
    byId("hint", HTMLElement).hidden = square !== null;
  }

  /**
   * As the judge's messages name it.
   * @param {number} square
   */
  #name(square) {
    const { numbering, width, height } = this.recording.about;
    const row = Math.floor(square / width);
    const y = numbering.upwards ? height - 1 - row : row;
    return ((row === 0 && numbering.top) || numbering.pattern)
      .replace("{x}", `${numbering.first[0] + (square % width)}`)
      .replace("{y}", `${numbering.first[1] + y}`);
  }

  /**
   * @param {number} square
   * @param {Look} look
   */
  #contents(square, look) {
    const { about, time, squares, actors, faults } = this.recording;
    const ground = about.styles[squares[square]];
    const names = [ground.label ? `${ground.name} (${ground.label})` : ground.name];
    const sides = this.recording.sidesOf(square);
    const digits = sides.flatMap((mark, side) => (/\d/.test(mark) ? ["↑↓→←"[side] + mark] : []));
    if (digits.length) names.push(`${about.description.sideNames[2]}: ${digits.join(" ")}`);
    if (time === about.duration && faults.includes(square)) names.push("fault");
    for (const { square: place, style, from, spent } of about.badges) {
      if (place !== square || from > time) continue;
      names.push(about.styles[style].name + (spent !== null && spent <= time ? ", collected" : ""));
    }
    for (const actor of actors) {
      const pose = actor.poseAt(time);
      if (pose < 0) continue;
      const style = about.styles[about.figures[actor.figures[pose]].style];
      const name = style.name || `worker ${style.label}`;
      if (actor.squares[pose] === square) names.push(name);
      const wasted = look.waste ? actor.wastedOn(square, time) : 0;
      if (wasted) names.push(`${wasted} wasted by ${name}`);
    }
    return names;
  }
}
