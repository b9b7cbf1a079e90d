// The recorded scene and its state at the current time. Seeking applies or undoes only the changes
// between the old time and the new one.

/** @param {Deltas} deltas */
function decodeDeltas(deltas) {
  const sums = Int32Array.from(deltas);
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
    this.times = decodeDeltas(changes[0]);
    this.values = decodeDeltas(changes[1]);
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
    this.times = decodeDeltas(poses[0]);
    this.squares = decodeDeltas(poses[1]);
    this.sprites = decodeDeltas(poses[2]);
    this.jumped = decodeDeltas(poses[3]);
    this.wasted = decodeDeltas(poses[4]);
    this.actions = decodeDeltas(poses[5]);
    this.gauges = gauges.map((gauge) => new Gauge(gauge));
  }

  /**
   * The index of the pose at `time`, or -1 before the actor appears.
   * @param {number} time
   */
  poseAt(time) {
    return countUntil(this.times, time) - 1;
  }

  /**
   * What the actor does in the step that ends at `time`.
   * @param {number} time
   * @param {string[]} descriptions
   */
  actionAt(time, descriptions) {
    const last = this.poseAt(time);
    if (last < 0) return "not there yet";
    // An action may take several units of time. Between two poses, the later one's is in progress.
    const pose = this.times[last] < time ? last + 1 : last;
    if (pose === this.times.length) return "takes no action";
    if (pose === 0) return "starts here";
    return descriptions[this.actions[pose]] + (this.wasted[pose] ? " (wasted)" : "");
  }

  /**
   * How many wasted steps have ended on `square` by `time`.
   * @param {number} square
   * @param {number} time
   */
  wastedOn(square, time) {
    const wasted = this.wasted.subarray(0, this.poseAt(time) + 1);
    return wasted.reduce((sum, one, pose) => (this.squares[pose] === square ? sum + one : sum), 0);
  }
}

class Recording {
  time = 0;
  #painted = 0;

  /** @param {ReplayData} data */
  constructor(data) {
    this.metadata = data.metadata;
    this.sides = data.sides;
    this.sidesFrom = data.sidesFrom;
    this.faults = decodeDeltas(data.faults);
    this.actors = data.actors.map((actor) => new Actor(actor));
    this.gauges = data.gauges.map((gauge) => new Gauge(gauge));
    /** Each square's style at `time`. */
    this.squares = Uint16Array.from(data.squares);
    this.paintTimes = decodeDeltas(data.paints[0]);
    this.paintSquares = decodeDeltas(data.paints[1]);
    this.paintStyles = decodeDeltas(data.paints[2]);
  }

  /**
   * What the actor with this index does at the current time.
   * @param {number} index
   */
  actionOf(index) {
    const [{ refused, duration, actions }, actor] = [this.metadata, this.actors[index]];
    if (refused && this.time === duration) {
      if (index === refused.actor) return { text: `✗ ${refused.text} (refused)`, isRefused: true };
      if (index > refused.actor && actor.times[0] < duration) {
        return { text: "does not get its turn", isRefused: false };
      }
    }
    return { text: actor.actionAt(this.time, actions), isRefused: false };
  }

  /**
   * A square's top, bottom, right and left sides. Those on the board's edge are always there.
   * @param {number} square
   */
  sidesOf(square) {
    const sides = [...this.sides.slice(4 * square, 4 * square + 4)];
    if ((this.sidesFrom[square] ?? 0) <= this.time) return sides;
    const { width, height } = this.metadata;
    const [x, y] = [square % width, Math.floor(square / width)];
    const isEdge = [y === 0, y === height - 1, x === width - 1, x === 0];
    return sides.map((mark, side) => (isEdge[side] ? mark : " "));
  }

  /**
   * @param {number} time
   * @param {(square: number) => void} onChange
   */
  seek(time, onChange) {
    const wanted = countUntil(this.paintTimes, time);
    while (this.#painted !== wanted) {
      const paint = this.#painted < wanted ? this.#painted++ : --this.#painted;
      const square = this.paintSquares[paint];
      // Swap the two styles, so that applying the same paint again undoes it.
      const previous = this.squares[square];
      this.squares[square] = this.paintStyles[paint];
      this.paintStyles[paint] = previous;
      onChange(square);
    }
    this.time = time;
  }
}
