// The replay page: connects the recording, the board and the controls.

const PAN_STEP = 80;
const ZOOM_STEP = 1.5;
/** The minimum pixels per square after "Show the fault". */
const FAULT_SCALE = 24;

class Replay {
  #trailsBox = byId("trails", HTMLInputElement);
  #wasteBox = byId("waste", HTMLInputElement);
  #darkTheme = matchMedia("(prefers-color-scheme: dark)");
  #isDrawPending = false;

  /** @param {ReplayData} data */
  constructor(data) {
    const [{ metadata }, canvas] = [data, byId("board", HTMLCanvasElement)];
    this.metadata = metadata;
    this.recording = new Recording(data);
    this.options = new DisplayOptions(metadata.palette);
    this.camera = new Camera(canvas, metadata, () => this.#redrawAll());
    this.cursor = new Cursor(this.recording, this.camera, () => this.#redraw());
    this.board = new Board(this.recording, this.camera, this.options);
    this.panel = new Panel(this.recording, this.options);
    this.player = new Player(metadata, (time) => this.#seek(time));
    this.marks = new Marks(this.recording, ({ time, square }) => this.#jumpTo(time, square));
  }

  show() {
    const { metadata, camera } = this;
    showDescription(metadata);
    byId("views", HTMLElement).hidden = !this.recording.actors.some((it) => it.times.length > 1);
    byId("waste-choice", HTMLElement).hidden = !metadata.recordsWaste;
    byId("stage", HTMLElement).style.setProperty(
      "--height-ratio",
      `${metadata.height / metadata.width}`,
    );
    this.#wasteBox.checked = metadata.showWaste;
    for (const choice of [this.#trailsBox, this.#wasteBox, this.#darkTheme]) {
      choice.addEventListener("change", () => this.#restyle());
    }
    bindCommands([...this.#timeCommands(), ...this.#viewCommands()]);
    const onResize = () => (camera.isFitted ? camera.fit() : this.#redrawAll());
    new ResizeObserver(onResize).observe(camera.canvas);
    this.#restyle();
    this.player.goTo(metadata.duration);
    camera.fit();
  }

  /** @returns {Command[]} */
  #timeCommands() {
    const { player, marks, metadata } = this;
    return [
      { button: "play", keys: [" "], run: () => player.toggle() },
      { button: "first", keys: ["home"], run: () => player.goTo(0) },
      { button: "last", keys: ["end"], run: () => player.goTo(metadata.duration) },
      { button: "back", keys: ["arrowleft"], run: (event) => player.step(-stepSize(event)) },
      { button: "forward", keys: ["arrowright"], run: (event) => player.step(stepSize(event)) },
      { keys: ["arrowup"], run: () => player.changeSpeed(1) },
      { keys: ["arrowdown"], run: () => player.changeSpeed(-1) },
      { button: "previous-mark", keys: ["["], run: () => marks.step(-1) },
      { button: "next-mark", keys: ["]"], run: () => marks.step(1) },
      { button: "to-fault", keys: ["f"], run: () => this.#showFault() },
    ];
  }

  /** @returns {Command[]} */
  #viewCommands() {
    const { camera, cursor, metadata } = this;
    const keyList = byId("keys", HTMLElement);
    /** @type {(factor: number) => void} */
    const zoom = (factor) => camera.zoomOn(cursor.selected, factor);
    return [
      { button: "zoom-in", keys: ["+", "="], run: () => zoom(ZOOM_STEP) },
      { button: "zoom-out", keys: ["-"], run: () => zoom(1 / ZOOM_STEP) },
      { button: "fit", keys: ["0"], run: () => camera.fit() },
      { keys: ["w"], run: () => camera.pan(0, PAN_STEP) },
      { keys: ["s"], run: () => camera.pan(0, -PAN_STEP) },
      { keys: ["a"], run: () => camera.pan(PAN_STEP, 0) },
      { keys: ["d"], run: () => camera.pan(-PAN_STEP, 0) },
      { keys: ["i"], run: (event) => cursor.move(0, -stepSize(event)) },
      { keys: ["k"], run: (event) => cursor.move(0, stepSize(event)) },
      { keys: ["j"], run: (event) => cursor.move(-stepSize(event), 0) },
      { keys: ["l"], run: (event) => cursor.move(stepSize(event), 0) },
      { keys: ["?"], run: () => keyList.togglePopover() },
      {
        keys: ["escape"],
        run: () => (keyList.matches(":popover-open") ? keyList.hidePopover() : cursor.select(null)),
      },
      { keys: ["t"], run: () => this.#trailsBox.click() },
      { keys: ["v"], run: () => metadata.recordsWaste && this.#wasteBox.click() },
    ];
  }

  #showFault() {
    const { namedSquare, duration } = this.metadata;
    if (namedSquare === null) return;
    this.#jumpTo(duration, namedSquare);
    if (this.camera.scale < FAULT_SCALE) this.camera.centreOn(namedSquare, FAULT_SCALE);
  }

  /**
   * @param {number} time
   * @param {number} square
   */
  #jumpTo(time, square) {
    this.player.goTo(time);
    this.cursor.select(square);
    this.camera.reveal(square);
  }

  /** @param {number} time */
  #seek(time) {
    this.recording.seek(time, (square) => this.board.squares.update(square));
    this.panel.update();
    this.marks.update();
    this.#redraw();
  }

  #restyle() {
    Object.assign(this.options, {
      dark: this.#darkTheme.matches,
      trails: this.#trailsBox.checked,
      waste: this.#wasteBox.checked,
    });
    this.board.squares.restyle(this.options);
    this.marks.restyle(this.options);
    this.panel.build();
    this.panel.update();
    this.#redrawAll();
  }

  #redrawAll() {
    this.board.trails.invalidate();
    this.#redraw();
  }

  /** Schedules a redraw. Several calls before the next frame draw only once. */
  #redraw() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.board.draw(this.cursor.square);
      this.cursor.describe(this.options, this.board.hidesNumbers);
    });
  }
}

/** @param {MouseEvent | KeyboardEvent} event */
function stepSize({ shiftKey }) {
  return shiftKey ? 10 : 1;
}

/** @param {Metadata} metadata */
function showDescription({ name, description, verdict, valid, reportUrl, namedSquare }) {
  // A replay in a report shows the kept answer, so it has no answer file to name.
  const title = reportUrl && valid !== null ? `The kept answer on ${name}` : name;
  document.title = byId("name", HTMLElement).textContent = title;
  byId("kind", HTMLElement).textContent = description.kind;
  byId("goal", HTMLElement).textContent = description.goal;
  byId("verdict", HTMLElement).textContent = valid ? description.outcome : verdict;
  byId("verdict", HTMLElement).classList.toggle("bad", valid === false);
  byId("detail", HTMLElement).textContent = description.detail;
  byId("to-fault", HTMLElement).hidden = namedSquare === null;
  if (reportUrl) Object.assign(byId("home", HTMLAnchorElement), { href: reportUrl, hidden: false });
}

withData((/** @type {ReplayData} */ data) => new Replay(data).show());
