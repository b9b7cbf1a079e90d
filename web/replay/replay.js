// The replay page: joins the recording, the board and the controls.

const PAN_STEP = 80;
const ZOOM_STEP = 1.5;

withData((/** @type {ReplayData} */ data) => {
  const recording = new Recording(data);
  const { about } = recording;
  const canvas = byId("board", HTMLCanvasElement);
  const trailsBox = byId("trails", HTMLInputElement);
  const wasteBox = byId("waste", HTMLInputElement);
  const darkTheme = matchMedia("(prefers-color-scheme: dark)");

  const look = new Look(about.palette);
  const camera = new Camera(canvas, about, redrawAll);
  const board = new Board(recording, camera, look);
  const panel = new Panel(recording, look);
  const player = new Player(about, (time) => {
    recording.windTo(time, (square) => board.squares.update(square));
    panel.update();
    redraw();
  });
  let isDrawPending = false;

  /** Draws once before the next frame, however often it is asked. */
  function redraw() {
    if (isDrawPending) return;
    isDrawPending = true;
    requestAnimationFrame(() => {
      isDrawPending = false;
      board.draw();
    });
  }

  function redrawAll() {
    board.trails.forget();
    redraw();
  }

  function restyle() {
    Object.assign(look, {
      dark: darkTheme.matches,
      trails: trailsBox.checked,
      waste: wasteBox.checked,
    });
    board.squares.restyle(look);
    panel.build();
    panel.update();
    redrawAll();
  }

  function showHeading() {
    document.title = byId("name", HTMLElement).textContent = about.name;
    const verdict = byId("verdict", HTMLElement);
    verdict.textContent = about.verdict;
    verdict.className = about.valid === false ? "bad" : "quiet";
    if (about.home)
      Object.assign(byId("home", HTMLAnchorElement), { href: about.home, hidden: false });
    byId("views", HTMLElement).hidden = !recording.actors.length || !about.duration;
    byId("waste-choice", HTMLElement).hidden = !about.recordsWaste;
    wasteBox.checked = about.showWaste;
  }

  /**
   * Names the square under the pointer, as the judge's messages do.
   * @param {PointerEvent} event
   */
  function showPointed(event) {
    const [x, row] = camera.placeAt(event.offsetX, event.offsetY);
    const pointed = byId("pointed", HTMLElement);
    const isOnBoard = x >= 0 && row >= 0 && x < about.width && row < about.height;
    pointed.hidden = !isOnBoard || event.type === "pointerleave";
    const { pattern, first, upwards } = about.numbering;
    const y = upwards ? about.height - 1 - row : row;
    pointed.textContent = pattern
      .replace("{x}", `${first[0] + x}`)
      .replace("{y}", `${first[1] + y}`);
  }

  /** @type {{button?: string, keys: string[], act: (event: MouseEvent | KeyboardEvent) => void}[]} */
  const COMMANDS = [
    { button: "play", keys: [" "], act: () => player.toggle() },
    { button: "first", keys: ["home"], act: () => player.goTo(0) },
    { button: "last", keys: ["end"], act: () => player.goTo(about.duration) },
    { button: "back", keys: ["arrowleft"], act: (event) => player.step(event.shiftKey ? -10 : -1) },
    {
      button: "forward",
      keys: ["arrowright"],
      act: (event) => player.step(event.shiftKey ? 10 : 1),
    },
    { keys: ["arrowup"], act: () => player.changeSpeed(1) },
    { keys: ["arrowdown"], act: () => player.changeSpeed(-1) },
    { button: "zoom-in", keys: ["+", "="], act: () => camera.zoom(ZOOM_STEP) },
    { button: "zoom-out", keys: ["-"], act: () => camera.zoom(1 / ZOOM_STEP) },
    { button: "fit", keys: ["0"], act: () => camera.fit() },
    { keys: ["w"], act: () => camera.pan(0, PAN_STEP) },
    { keys: ["s"], act: () => camera.pan(0, -PAN_STEP) },
    { keys: ["a"], act: () => camera.pan(PAN_STEP, 0) },
    { keys: ["d"], act: () => camera.pan(-PAN_STEP, 0) },
    { keys: ["t"], act: () => trailsBox.click() },
    { keys: ["v"], act: () => about.recordsWaste && wasteBox.click() },
  ];

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const command = COMMANDS.find(({ keys }) => keys.includes(event.key.toLowerCase()));
    if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
    // Space must still press a control that was reached with the Tab key.
    const focused = document.activeElement;
    if (event.key === " " && focused?.matches("button, select, summary, [type=checkbox]")) return;
    event.preventDefault();
    command.act(event);
  }

  for (const { button, act } of COMMANDS) {
    if (button) byId(button, HTMLElement).addEventListener("click", act);
  }
  // A click leaves no focus behind, so that Space goes on meaning play or pause.
  document.addEventListener("click", ({ detail, target }) => {
    if (detail && target instanceof HTMLElement) target.closest("button")?.blur();
  });
  document.addEventListener("keydown", onKey);
  canvas.addEventListener("pointermove", showPointed);
  canvas.addEventListener("pointerleave", showPointed);
  for (const choice of [trailsBox, wasteBox, darkTheme]) choice.addEventListener("change", restyle);
  new ResizeObserver(() => (camera.isFitted ? camera.fit() : redrawAll())).observe(canvas);

  showHeading();
  restyle();
  player.goTo(about.duration);
  camera.fit();
});
