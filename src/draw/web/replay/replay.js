// The replay page: joins the recording, the board and the controls.

const PAN_STEP = 80;
const ZOOM_STEP = 1.5;
/** Pixels to a square when the fault is shown close up. */
const CLOSE_UP = 24;

class Replay {
  #trailsBox = byId("trails", HTMLInputElement);
  #wasteBox = byId("waste", HTMLInputElement);
  #darkTheme = matchMedia("(prefers-color-scheme: dark)");
  #isDrawPending = false;

  /** @param {ReplayData} data */
  constructor(data) {
    const [{ about }, canvas] = [data, byId("board", HTMLCanvasElement)];
    this.about = about;
    this.recording = new Recording(data);
    this.look = new Look(about.palette);
    this.camera = new Camera(canvas, about, () => this.#redrawAll());
    this.cursor = new Cursor(this.recording, this.camera, () => this.#redraw());
    this.board = new Board(this.recording, this.camera, this.look);
    this.panel = new Panel(this.recording, this.look);
    this.player = new Player(about, (time) => this.#windTo(time));
    this.marks = new Marks(this.recording, ({ time, square }) => this.#visit(time, square));
  }

  show() {
    const { about, camera } = this;
    showDescription(about);
    byId("views", HTMLElement).hidden = !this.recording.actors.some((it) => it.times.length > 1);
    byId("waste-choice", HTMLElement).hidden = !about.recordsWaste;
    byId("stage", HTMLElement).style.setProperty("--tallness", `${about.height / about.width}`);
    this.#wasteBox.checked = about.showWaste;
    for (const choice of [this.#trailsBox, this.#wasteBox, this.#darkTheme]) {
      choice.addEventListener("change", () => this.#restyle());
    }
    bindCommands([...this.#timeCommands(), ...this.#viewCommands()]);
    const onResize = () => (camera.isFitted ? camera.fit() : this.#redrawAll());
    new ResizeObserver(onResize).observe(camera.canvas);
    this.#restyle();
    this.player.goTo(about.duration);
    camera.fit();
  }

  /** @returns {Command[]} */
  #timeCommands() {
    const { player, marks, about } = this;
    return [
      { button: "play", keys: [" "], act: () => player.toggle() },
      { button: "first", keys: ["home"], act: () => player.goTo(0) },
      { button: "last", keys: ["end"], act: () => player.goTo(about.duration) },
      { button: "back", keys: ["arrowleft"], act: (event) => player.step(-stride(event)) },
      { button: "forward", keys: ["arrowright"], act: (event) => player.step(stride(event)) },
      { keys: ["arrowup"], act: () => player.changeSpeed(1) },
      { keys: ["arrowdown"], act: () => player.changeSpeed(-1) },
      { button: "previous-mark", keys: ["["], act: () => marks.step(-1) },
      { button: "next-mark", keys: ["]"], act: () => marks.step(1) },
      { button: "to-fault", keys: ["f"], act: () => this.#showFault() },
    ];
  }

  /** @returns {Command[]} */
  #viewCommands() {
    const { camera, cursor, about } = this;
    /** @type {(factor: number) => void} */
    const zoom = (factor) => camera.zoomOn(cursor.chosen, factor);
    return [
      { button: "zoom-in", keys: ["+", "="], act: () => zoom(ZOOM_STEP) },
      { button: "zoom-out", keys: ["-"], act: () => zoom(1 / ZOOM_STEP) },
      { button: "fit", keys: ["0"], act: () => camera.fit() },
      { keys: ["w"], act: () => camera.pan(0, PAN_STEP) },
      { keys: ["s"], act: () => camera.pan(0, -PAN_STEP) },
      { keys: ["a"], act: () => camera.pan(PAN_STEP, 0) },
      { keys: ["d"], act: () => camera.pan(-PAN_STEP, 0) },
      { keys: ["i"], act: (event) => cursor.move(0, -stride(event)) },
      { keys: ["k"], act: (event) => cursor.move(0, stride(event)) },
      { keys: ["j"], act: (event) => cursor.move(-stride(event), 0) },
      { keys: ["l"], act: (event) => cursor.move(stride(event), 0) },
      { keys: ["escape"], act: () => cursor.choose(null) },
      { keys: ["t"], act: () => this.#trailsBox.click() },
      { keys: ["v"], act: () => about.recordsWaste && this.#wasteBox.click() },
    ];
  }

  #showFault() {
    const { named, duration } = this.about;
    if (named === null) return;
    this.#visit(duration, named);
    if (this.camera.scale < CLOSE_UP) this.camera.centreOn(named, CLOSE_UP);
  }

  /**
   * @param {number} time
   * @param {number} square
   */
  #visit(time, square) {
    this.player.goTo(time);
    this.cursor.choose(square);
    this.camera.reveal(square);
  }

  /** @param {number} time */
  #windTo(time) {
    this.recording.windTo(time, (square) => this.board.squares.update(square));
    this.panel.update();
    this.marks.update();
    this.#redraw();
  }

  #restyle() {
    Object.assign(this.look, {
      dark: this.#darkTheme.matches,
      trails: this.#trailsBox.checked,
      waste: this.#wasteBox.checked,
    });
    this.board.squares.restyle(this.look);
    this.marks.restyle(this.look);
    this.panel.build();
    this.panel.update();
    this.#redrawAll();
  }

  #redrawAll() {
    this.board.trails.forget();
    this.#redraw();
  }

  /** Draws once before the next frame, however often it is asked. */
  #redraw() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.board.draw(this.cursor.square);
      this.cursor.describe(this.look);
    });
  }
}

/** @param {MouseEvent | KeyboardEvent} event */
function stride({ shiftKey }) {
  return shiftKey ? 10 : 1;
}

/** @param {About} about */
function showDescription({ name, description, verdict, valid, home, named }) {
  // A report's replays lead home, and have no answer's file to name.
  const title = home && valid !== null ? `The kept answer on ${name}` : name;
  document.title = byId("name", HTMLElement).textContent = title;
  byId("kind", HTMLElement).textContent = description.kind;
  byId("goal", HTMLElement).textContent = description.goal;
  byId("verdict", HTMLElement).textContent = valid ? description.outcome : verdict;
  byId("verdict", HTMLElement).classList.toggle("bad", valid === false);
  byId("detail", HTMLElement).textContent = description.detail;
  byId("to-fault", HTMLElement).hidden = named === null;
  if (home) Object.assign(byId("home", HTMLAnchorElement), { href: home, hidden: false });
}

withData((/** @type {ReplayData} */ data) => new Replay(data).show());
