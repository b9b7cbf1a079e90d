// The data of a report, as src/report/pages/ writes it.

type Formula = "relative" | "sum" | "rank";
type Grade = "accepted" | "over_time" | "invalid" | "over_memory" | "crashed" | "unjudged";

/** A run, or the shards of one. Everything else names it by its place among the steps. */
interface Step {
  /** Its name, or else its id. */
  run: string;
  named: boolean;
  started: string;
}

interface Gain {
  /** The step that made it, or else the one before which it arrived. */
  step: number;
  /** Whether it came from no recorded run. */
  arrived: boolean;
  /** The score before; null for a first answer. */
  from: string | null;
  to: string;
  /** The change as a share of the score before. */
  share: number | null;
}

/** What a user's judge drew. */
interface Drawing {
  address: string;
  /** Whether it is a page, and not an image. */
  framed: boolean;
}

interface Row {
  task: string;
  kind: string;
  size: [width: number, height: number] | null;
  state: string;
  score: string | null;
  value: number | null;
  unchecked: boolean;
  reference: string | null;
  /** Above 1 where the kept answer beats the reference, and 0 where there is none. */
  ratio: number | null;
  /** Oldest first. */
  gains: Gain[];
  replay: string | null;
  thumbnail: string | null;
  picture: Drawing | null;
}

interface Point {
  /** `now` is there only if answers were lost since the point before. */
  cause: "start" | "arrival" | "run" | "now";
  step: number;
  total: number;
  answered: number;
  new: number;
  improved: number;
}

interface Progress {
  kind: string;
  /** False where scores cannot be added, so that only answers are counted. */
  hasTotal: boolean;
  highestIsBest: boolean;
  points: Point[];
}

interface Standing {
  total: number;
  sum: number | null;
  failed: number;
}

/** As a `pair` line of `runner compare --json`. */
interface Tally {
  tasks: number;
  wins: number;
  ties: number;
  losses: number;
  mean: { ratio: number; interval: [number, number] | null } | null;
  totals: [baseline: Standing, side: Standing];
  verdict: "better" | "worse" | "unclear";
  basis: "tasks" | "seeds" | "failures";
}

/** A run's own result on one task. */
interface Earned {
  score: string | null;
  /** Of the best score. */
  share: number;
  verdict: Grade;
  seconds: number;
  memory: number | null;
}

interface Entrant {
  step: number;
  params: Record<string, string>;
  standing: Standing;
  verdicts: Partial<Record<Grade, number>>;
  /** For each of the race's tasks; null where it was not tried. */
  results: (Earned | null)[];
  /** The last run against this one. */
  tally: Tally;
  leftOut: number;
  warnings: string[];
}

interface Race {
  kind: string;
  formula: Formula;
  tasks: [name: string, features: Record<string, string>][];
  /** Oldest first. */
  runs: Entrant[];
}

interface Exhibit {
  task: string;
  best: string | null;
  failure: string | null;
  log: string | null;
  isCut: boolean;
  command: string | null;
  picture: Drawing | null;
  keptPicture: Drawing | null;
  /** Why there is no picture. */
  lack: string | null;
}

/** A range, or else a choice of `values`. */
interface Searched {
  name: string;
  default: string;
  min?: number;
  max?: number;
  log?: boolean;
  values?: string[];
}

interface Tuning {
  step: number;
  parameters: Searched[];
  runs: number;
  /** A choice is given by its place. The gain is over the task's median, and null for a failure. */
  trials: { task: string; setting: (number | null)[]; gain: number | null }[];
  /** As the `tuned` line of `runner tune --json`. */
  tuned: {
    params: Record<string, string | number>;
    set: string;
    gain_shown: boolean;
    race: { pairs: number; gain: number; interval: number[] | null; confidence: number } | null;
    importance: Record<string, number>;
  } | null;
}

interface Failure {
  task: string;
  cause: string;
  /** Null for what is wrong with the files as they are now. */
  step: number | null;
  repeat: string | null;
  log: string | null;
}

interface Purchase {
  task: string;
  letters: string;
  price: number;
  time: number;
  /** Null under the user's own `.buy` file, or if there is no answer without purchases. */
  without: number | null;
  gain: number | null;
}

interface Purse {
  coins: number;
  spent: number;
  gain: number;
  /** What 10,000 more coins would gain, less their price. */
  next: number;
  hasRival: boolean;
  purchases: Purchase[];
  curve: { coins: number; points: number; isOwn: boolean }[];
}

interface ReportData {
  purse: Purse | null;
  folder: string;
  made: string;
  steps: Step[];
  against: string | null;
  races: Race[];
  worst: Exhibit[];
  tuning: Tuning | null;
  rows: Row[];
  progress: Progress[];
  failures: Failure[];
}
