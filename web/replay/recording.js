// What the judge recorded, wound to any moment. Winding costs only the changes in between.

/** @param {Differences} differences */
function runningSums(differences) {
  const sums = Int32Array.from(differences);
  for (let at = 1; at < sums.length; at++) sums[at] += sums[at - 1];
  return sums;
}

/**
 * How many of the sorted `times` are at or before `time`.
 * @param {Int32Array} times
 * @param {number} time
 */
function countUntil(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Gauge {
  /** @param {GaugeData} data */
  constructor({ name, changes }) {
    this.name = name;
    this.times = runningSums(changes[0]);
    this.values = runningSums(changes[1]);
  }

  /** @param {number} time */
  at(time) {
    return this.values[countUntil(this.times, time) - 1] ?? 0;
  }
}

class Actor {
  /** @param {ActorData} data */
  constructor({ colour, trail, poses, gauges }) {
    this.colour = colour;
    this.trail = trail;
    this.times = runningSums(poses[0]);
    this.squares = runningSums(poses[1]);
    this.figures = runningSums(poses[2]);
    this.jumped = runningSums(poses[3]);
    this.wasted = runningSums(poses[4]);
    this.gauges = gauges.map((gauge) => new Gauge(gauge));
  }
}

class Recording {
  time = 0;
  #painted = 0;

  /** @param {ReplayData} data */
  constructor(data) {
    this.about = data.about;
    this.sides = data.sides;
    this.faults = runningSums(data.faults);
    this.actors = data.actors.map((actor) => new Actor(actor));
    this.gauges = data.gauges.map((gauge) => new Gauge(gauge));
    /** Each square's style at `time`. */
    this.squares = Uint16Array.from(data.squares);
    this.paintTimes = runningSums(data.paints[0]);
    this.paintSquares = runningSums(data.paints[1]);
    this.paintStyles = runningSums(data.paints[2]);
  }

  /**
   * @param {number} time
   * @param {(square: number) => void} onChange
   */
  windTo(time, onChange) {
    const wanted = countUntil(this.paintTimes, time);
    while (this.#painted !== wanted) {
      const paint = this.#painted < wanted ? this.#painted++ : --this.#painted;
      const square = this.paintSquares[paint];
      // A paint trades places with what it covers, so doing it again undoes it.
      const covered = this.squares[square];
      this.squares[square] = this.paintStyles[paint];
      this.paintStyles[paint] = covered;
      onChange(square);
    }
    this.time = time;
  }
}
