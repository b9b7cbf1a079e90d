// The data of a replay, as src/draw/replay.rs writes it.

type Rgb = [number, number, number];

interface Colour {
  light: Rgb;
  dark: Rgb;
}

interface Style {
  name: string;
  role: "terrain" | "progress" | "disc";
  colour: Colour;
  label: string;
}

/** A delta-encoded list: each number is the difference from the previous value. */
type Deltas = number[];

interface GaugeData {
  name: string;
  changes: [times: Deltas, values: Deltas];
}

interface ActorData {
  colour: Colour;
  trail: "thin" | "thick";
  poses: [
    times: Deltas,
    squares: Deltas,
    sprites: Deltas,
    jumped: Deltas,
    wasted: Deltas,
    actions: Deltas,
  ];
  gauges: GaugeData[];
}

interface Description {
  kind: string;
  goal: string;
  outcome: string;
  detail: string;
  sideNames: [closed: string, entryOnly: string, digit: string];
}

interface Mark {
  time: number;
  square: number;
  style: number;
  text: string;
}

interface Metadata {
  name: string;
  description: Description;
  verdict: string;
  valid: boolean | null;
  reportUrl: string | null;
  showWaste: boolean;
  width: number;
  height: number;
  numbering: { pattern: string; first: [number, number]; upwards: boolean; top: string | null };
  recordsWaste: boolean;
  unit: string;
  duration: number;
  styles: Style[];
  legend: number[];
  badges: { square: number; style: number; from: number; collectedAt: number | null }[];
  sprites: { style: number; arms: [number, number][] }[];
  actions: string[];
  /** The action at which the recording ends. Later actors do not get their turn in that step. */
  refused: { actor: number; text: string } | null;
  marks: Mark[];
  /** The square that the judge's message points to. */
  namedSquare: number | null;
  /** A ring around each cluster of faulty squares. Its unit is a square. */
  rings: { x: number; y: number; radius: number }[];
  palette: Record<"background" | "foreground" | "floor" | "muted" | "fault", Colour>;
}

interface ReplayData {
  metadata: Metadata;
  squares: number[];
  /** Four characters per square: top, bottom, right, left. */
  sides: string;
  /** When each square's sides appear; empty if they are there from the start. */
  sidesFrom: number[];
  paints: [times: Deltas, squares: Deltas, styles: Deltas];
  actors: ActorData[];
  gauges: GaugeData[];
  faults: Deltas;
}
