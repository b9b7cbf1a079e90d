// The data of a replay, as src/draw/replay.rs writes it.

type Rgb = [number, number, number];

interface Colour {
  light: Rgb;
  dark: Rgb;
}

interface Style {
  name: string;
  role: "ground" | "work" | "disc";
  colour: Colour;
  label: string;
}

/** Each number is its difference from the one before. */
type Differences = number[];

interface GaugeData {
  name: string;
  changes: [times: Differences, values: Differences];
}

interface ActorData {
  colour: Colour;
  trail: "faint" | "bold";
  poses: [
    times: Differences,
    squares: Differences,
    figures: Differences,
    jumped: Differences,
    wasted: Differences,
  ];
  gauges: GaugeData[];
}

interface About {
  name: string;
  verdict: string;
  valid: boolean | null;
  home: string | null;
  showWaste: boolean;
  width: number;
  height: number;
  numbering: { pattern: string; first: [number, number]; upwards: boolean };
  recordsWaste: boolean;
  unit: string;
  duration: number;
  styles: Style[];
  legend: number[];
  badges: { square: number; style: number; from: number; spent: number | null }[];
  figures: { style: number; arms: [number, number][] }[];
  palette: Record<"paper" | "ink" | "floor" | "muted" | "waste" | "fault", Colour>;
}

interface ReplayData {
  about: About;
  squares: number[];
  /** Four characters to a square: top, bottom, right, left. */
  sides: string;
  paints: [times: Differences, squares: Differences, styles: Differences];
  actors: ActorData[];
  gauges: GaugeData[];
  faults: Differences;
}

// The data of a report, as src/report/pages/ writes it.

interface Gain {
  /** The score before; null for a first answer. */
  from: string | null;
  to: string;
  /** The change as a share of the score before. */
  share: number | null;
  run: string;
  started: string;
}

interface Row {
  task: string;
  kind: string;
  size: [width: number, height: number] | null;
  state: string;
  score: string | null;
  value: number | null;
  reference: string | null;
  /** Above 1 where the kept answer beats the reference. */
  ratio: number | null;
  gain: Gain | null;
  replay: string | null;
  thumbnail: string | null;
}

interface Point {
  /** Null for the present state, where that differs from the last run's. */
  run: string | null;
  started: string | null;
  total: number;
  answered: number;
}

interface Progress {
  kind: string;
  /** False where scores cannot be added, so that only answers are counted. */
  hasTotal: boolean;
  highestIsBest: boolean;
  points: Point[];
}

interface Failure {
  task: string;
  cause: string;
  run: string | null;
  repeat: string | null;
  log: string | null;
}

interface ReportData {
  folder: string;
  made: string;
  runs: number;
  against: string | null;
  rows: Row[];
  progress: Progress[];
  failures: Failure[];
}
