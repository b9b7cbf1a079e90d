// Shows the marks (events such as the use of a booster) as ticks under the slider and as a list.

/** The timeline has this many tick positions. Marks at the same position share a tick. */
const TICK_POSITIONS = 400;

class Marks {
  #list = byId("mark-list", HTMLSelectElement);
  #ticks = byId("ticks", HTMLElement);

  /**
   * @param {Recording} recording
   * @param {(mark: Mark) => void} onJump
   */
  constructor(recording, onJump) {
    const { marks, unit, duration } = recording.metadata;
    this.recording = recording;
    this.marks = marks;
    this.times = Int32Array.from(marks, ({ time }) => time);
    this.onJump = onJump;
    this.#ticks.hidden = byId("marks", HTMLElement).hidden = !marks.length;
    const options = marks.map(({ time, text }) => new Option(`${unit} ${time}: ${text}`));
    this.#list.append(new Option(`Marks (${marks.length})`), ...options);
    this.#list.addEventListener("change", () => this.#jump(this.#list.selectedIndex - 1));
    this.#ticks.addEventListener("click", ({ clientX, target }) => {
      // Ticks overlap. Prefer the one whose tooltip is shown, even if another mark is nearer.
      const clicked = target instanceof HTMLElement ? target.dataset.mark : undefined;
      if (clicked !== undefined) return this.#jump(Number(clicked));
      const { left, width } = this.#ticks.getBoundingClientRect();
      const time = ((clientX - left) / width) * duration;
      const distances = marks.map((mark) => Math.abs(mark.time - time));
      this.#jump(distances.indexOf(Math.min(...distances)));
    });
  }

  /** @param {DisplayOptions} options */
  restyle(options) {
    const { styles, duration, unit } = this.recording.metadata;
    const positions = new Map(
      this.marks.map(({ time }, index) => [Math.round((TICK_POSITIONS * time) / duration), index]),
    );
    const ticks = [...positions.values()].map((index) => {
      const { time, style, text } = this.marks[index];
      const tick = Object.assign(element("span", ""), { title: `${unit} ${time}: ${text}` });
      tick.dataset.mark = String(index);
      tick.style.left = `${(100 * time) / duration}%`;
      tick.style.background = cssColour(options.rgb(styles[style].colour));
      return tick;
    });
    this.#ticks.replaceChildren(...ticks);
  }

  /** Selects a mark at the current time in the list, if there is one. */
  update() {
    const { time } = this.recording;
    if (this.times[this.#list.selectedIndex - 1] === time) return;
    const next = countUntil(this.times, time - 1);
    const wanted = this.times[next] === time ? next + 1 : 0;
    if (this.#list.selectedIndex !== wanted) this.#list.selectedIndex = wanted;
  }

  /**
   * Jumps to the next or previous mark. It wraps around, because a replay opens at its end.
   * @param {1 | -1} direction
   */
  step(direction) {
    const shown = this.#list.selectedIndex - 1;
    const next = countUntil(this.times, this.recording.time);
    const wanted = shown >= 0 ? shown + direction : next + Math.min(direction, 0);
    this.#jump((wanted + this.marks.length) % this.marks.length);
  }

  /** @param {number} index */
  #jump(index) {
    if (!(index in this.marks)) return;
    this.#list.selectedIndex = index + 1;
    this.onJump(this.marks[index]);
  }
}
