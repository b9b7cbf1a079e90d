// The data of a report, as src/report/pages/ writes it. Scores and totals are text, since a
// script would round a long number. The scripts only format these figures.

type Formula = "relative" | "sum" | "rank";
type Verdict = "accepted" | "over_time" | "invalid" | "over_memory" | "crashed" | "unjudged";

/** A run, or the shards of one. Everything else names it by its place among the steps. */
interface Step {
  /** Its name, or else its id. */
  run: string;
  named: boolean;
  started: string;
  state: "finished" | "stopped" | "unfinished" | "running";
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

interface TaskRow {
  task: string;
  kind: string;
  size: [width: number, height: number] | null;
  state: string;
  score: string | null;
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

/** The kept answers after one step, or after what happened before it. */
interface Point {
  cause: "start" | "loss" | "arrival" | "run";
  step: number;
  total: string;
  answered: number;
  /** For a loss: the answers that are gone, and those that are worse. */
  new: number;
  improved: number;
  failed: number;
  /** By how much the replaced answers moved the total, and that as a part of the total before. */
  change: string;
  part: number | null;
}

/** The kept answers of one kind, or of all kinds if they have a grand total. */
interface KeptAnswers {
  kind: string;
  tasks: number;
  answered: number;
  /** Null where scores cannot be added, so that only answers are counted. */
  total: string | null;
  highestIsBest: boolean;
  unchecked: boolean;
  /** The geometric mean ratio to the reference, the tasks that it covers, and those at 0. */
  reference: { ratio: number | null; tasks: number; lacking: number } | null;
  points: Point[];
}

interface Total {
  total: string;
  sum: string | null;
  failed: number;
}

/** The last run against an earlier one, as the `pair` line of `runner compare --json`. */
interface Versus {
  tasks: number;
  wins: number;
  ties: number;
  losses: number;
  /** An interval has no upper end where the baseline may have earned nothing. */
  mean: { ratio: number; interval: [number, number | null] | null } | null;
  totals: [baseline: Total, side: Total];
  verdict: "better" | "worse" | "unclear";
  basis: "tasks" | "seeds" | "failures";
  leftOut: number;
  warnings: string[];
  /** For each of the section's tasks: 0 for a failure, and null if there is nothing to measure by. */
  ratios: (number | null)[];
  /** First the one that best explains the ratios. A group is as a row of `compare --by`. */
  features: { name: string; groups: [tasks: number[], gain: number | null][] }[];
}

/** A run's own result on one task. */
interface TaskScore {
  score: string | null;
  /** Of the best score. */
  share: number;
  verdict: Verdict;
  seconds: number;
  memory: number | null;
}

interface RunColumn {
  step: number;
  params: Record<string, string>;
  total: Total;
  tasks: number;
  verdicts: Record<Verdict, number>;
  slowest: number;
  /** For each of the section's tasks; null where it was not tried. */
  results: (TaskScore | null)[];
  /** Null for the last run itself. */
  versus: Versus | null;
}

interface RunsSection {
  kind: string;
  formula: Formula;
  tasks: [name: string, features: Record<string, string>][];
  /** Oldest first. */
  runs: RunColumn[];
}

interface WorstTask {
  task: string;
  kind: string;
  result: TaskScore;
  best: string | null;
  features: Record<string, string>;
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
  latest: RunsSection[];
  worst: WorstTask[];
  tuning: Tuning | null;
  rows: TaskRow[];
  kept: KeptAnswers[];
  failures: Failure[];
}
