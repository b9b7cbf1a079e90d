// Playback: the current time, and the controls that show and set it.

/** In time steps per second. */
const SPEEDS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20000, 100000];
/** The initial speed plays the whole replay in at most this many seconds. */
const RUNNING_TIME = 25;

class Player {
  #scrubber = byId("scrubber", HTMLInputElement);
  #speed = byId("speed", HTMLSelectElement);
  #play = byId("play", HTMLButtonElement);
  #clock = byId("clock", HTMLElement);
  /** The current time. It has a fraction while playing. */
  #position = 0;
  /** @type {number | null} The pending animation frame request while playing. */
  #frame = null;

  /**
   * @param {Metadata} metadata
   * @param {(time: number) => void} onTime
   */
  constructor({ duration, unit }, onTime) {
    this.duration = duration;
    this.unit = unit;
    this.onTime = onTime;
    this.#speed.append(...SPEEDS.map((speed) => new Option(`${speed}/s`, String(speed))));
    this.#speed.value = String(
      SPEEDS.find((speed) => speed * RUNNING_TIME >= duration) ?? SPEEDS.at(-1),
    );
    this.#scrubber.max = String(duration);
    this.#scrubber.addEventListener("input", () => this.goTo(this.#scrubber.valueAsNumber));
    this.#clock.style.minWidth = `${this.#clockText(duration).length - 1}ch`;
    byId("controls", HTMLElement).hidden = duration === 0;
  }

  /**
   * Pauses at `time`.
   * @param {number} time
   */
  goTo(time) {
    if (this.#frame !== null) cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#play.textContent = "Play";
    this.#moveTo(time);
  }

  /** @param {number} steps */
  step(steps) {
    this.goTo(Math.floor(this.#position) + steps);
  }

  /** @param {number} levels */
  changeSpeed(levels) {
    const wanted = this.#speed.selectedIndex + levels;
    if (wanted in SPEEDS) this.#speed.selectedIndex = wanted;
  }

  toggle() {
    if (this.#frame !== null) return this.step(0);
    if (this.#position >= this.duration) this.#moveTo(0);
    this.#play.textContent = "Pause";
    this.#frame = requestAnimationFrame((now) => this.#advance(now, now));
  }

  /**
   * @param {number} before
   * @param {number} now
   */
  #advance(before, now) {
    // A hidden tab gets no frames, and should not skip ahead when it is shown again.
    const seconds = Math.min((now - before) / 1000, 0.25);
    const position = this.#position + seconds * Number(this.#speed.value);
    if (position >= this.duration) return this.goTo(this.duration);
    this.#frame = requestAnimationFrame((next) => this.#advance(now, next));
    this.#moveTo(position);
  }

  /** @param {number} position */
  #moveTo(position) {
    this.#position = clamp(position, 0, this.duration);
    const time = Math.floor(this.#position);
    this.#scrubber.valueAsNumber = time;
    this.#clock.textContent = this.#scrubber.ariaValueText = this.#clockText(time);
    this.onTime(time);
  }

  /** @param {number} time */
  #clockText(time) {
    return `${this.unit} ${time} of ${this.duration}`;
  }
}
