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
    actions: Differences,
  ];
  gauges: GaugeData[];
}

interface Description {
  kind: string;
  goal: string;
  outcome: string;
  detail: string;
  sideNames: [closed: string, wayIn: string, digit: string];
}

interface Mark {
  time: number;
  square: number;
  style: number;
  text: string;
}

interface About {
  name: string;
  description: Description;
  verdict: string;
  valid: boolean | null;
  home: string | null;
  showWaste: boolean;
  width: number;
  height: number;
  numbering: { pattern: string; first: [number, number]; upwards: boolean; top: string | null };
  recordsWaste: boolean;
  unit: string;
  duration: number;
  styles: Style[];
  legend: number[];
  badges: { square: number; style: number; from: number; spent: number | null }[];
  figures: { style: number; arms: [number, number][] }[];
  actions: string[];
  marks: Mark[];
  /** The square that the judge's message points to. */
  named: number | null;
  /** One about each cluster of faults, in squares. */
  rings: { x: number; y: number; radius: number }[];
  palette: Record<"paper" | "ink" | "floor" | "muted" | "fault", Colour>;
}

interface ReplayData {
  about: About;
  squares: number[];
  /** Four characters to a square: top, bottom, right, left. */
  sides: string;
  /** When each square's sides appear; empty if they are there from the start. */
  sidesFrom: number[];
  paints: [times: Differences, squares: Differences, styles: Differences];
  actors: ActorData[];
  gauges: GaugeData[];
  faults: Differences;
}
