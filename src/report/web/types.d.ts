// The views, as src/report/views/ writes them. Scores and totals are text, since a script would
// round a long number. The scripts only format these figures. A `step` is a place in `Header.steps`.

type Formula = "relative" | "sum" | "rank" | "points";
type Verdict = "accepted" | "over_time" | "invalid" | "over_memory" | "crashed" | "unjudged";

interface Views {
  overview: Overview;
  runs: { page: number; pages: number; items: Item[] };
  compare: CompareView;
  tasks: { gainsFrom: number; latest: number[]; rows: TaskRow[] };
  task: TaskView;
  trial: TrialView;
  tuning: TuningView;
}

/** A view as a report holds it. Exactly one of the fields is set. */
interface Held {
  view?: unknown;
  error?: string;
  sameAs?: string;
}

interface ReportData {
  header: Header;
  views: Record<string, Held>;
  /** By task: the address of the script that has its views. */
  scripts: Record<string, string>;
}

interface Header {
  title: string;
  folder: string;
  tasks: number;
  filter: string;
  against: string | null;
  made: string;
  /** Warnings that apply to every page, such as a judge that cannot start. */
  notices: string[];
  /** The pages open with the first kind. */
  kinds: string[];
  steps: Step[];
}

/** A run, or the shards of one. */
interface Step {
  id: string;
  label: string;
  started: string;
  state: "finished" | "stopped" | "unfinished" | "running";
  part: [tasks: number, usual: number] | null;
  filter: string;
  warning: string | null;
}

interface Counts {
  new: number;
  improved: number;
  failed: number;
}

interface Total {
  total: string;
  formula: Formula;
  sum: string | null;
  failed: number;
  void: boolean;
}

/** A ratio of 1 is no gain. An end is null where there is no bound. */
interface Estimate {
  ratio: number | null;
  interval: [number | null, number | null] | null;
}

/** As the `pair` line of `runner compare --json`. */
interface Versus {
  against: number;
  tasks: number;
  wins: number;
  ties: number;
  losses: number;
  mean: Estimate | null;
  totals: [baseline: Total, side: Total];
  verdict: "better" | "worse" | "unclear";
  basis: "tasks" | "seeds" | "failures";
  /** Such as "unequal budgets on 8 of 8 tasks, …". */
  warnings: string[];
}

/** It names its runs by their ids. */
interface Race extends Estimate {
  verdict: "better" | "worse" | "same" | "unclear" | null;
  by_failure: boolean;
  run: string;
  against: string;
  pairs: number;
}

/** As the `tuned` line of `runner tune --json`. */
interface Tuned {
  params: Record<string, string | number>;
  set: string;
  runs: number;
  gain_shown: boolean;
  race: { pairs: number; gain: number; interval: number[] | null; confidence: number } | null;
  importance: Record<string, number>;
}

interface RunRow extends Counts {
  step: number;
  params: Record<string, string>;
  /** Its note, if it is pinned. */
  pin: string | null;
  tasks: number;
  /** Null unless it has results of its own. */
  total: Total | null;
  verdicts: Record<Verdict, number> | null;
  slowest: number | null;
  unscored: string | null;
  versus: Versus | null;
}

/** What one command did. */
interface Item {
  type: "run" | "try" | "sweep" | "race" | "tuning";
  command: string;
  seconds: number | null;
  /** The counts of all its runs together. */
  counts: Counts;
  /** The best first. */
  runs: RunRow[];
  race: Race | null;
  tuned: Tuned | null;
  /** Whether `race` or `tuned` is withheld because `goal` has changed since. */
  hadOtherGoal: boolean;
}

/** The kept answers after one command, or after what happened before it. */
interface Point extends Counts {
  cause: "start" | "judge" | "loss" | "withdrawal" | "arrival" | "run";
  /** The command's first step, how many it has, and what it is. */
  step: number;
  runs: number;
  type: Item["type"] | null;
  total: string;
  points: number | null;
  answered: number;
  /** By how much the replaced answers moved the total, and that as a part of the total before. */
  change: string;
  part: number | null;
}

/** Of one kind, or of all kinds if they have a grand total. */
interface KeptAnswers {
  kind: string;
  tasks: number;
  answered: number;
  /** Null where scores cannot be added, so that only answers are counted. */
  total: string | null;
  highestIsBest: boolean;
  unchecked: boolean;
  points: number | null;
  gaps: { tasks: number; matched: number; mean: number | null } | null;
  /** The geometric mean ratio to `--against`, the tasks that it covers, and those at 0. */
  rival: { ratio: number | null; tasks: number; lacking: number } | null;
  history: Point[];
}

interface SolverShare {
  kind: string;
  solver: string;
  trials: number;
  failed: number;
  seconds: number;
  gains: number;
  points: number;
  share: number;
  pointsPerHour: number;
  /** Null in a live run. */
  bests: number | null;
  failing: boolean;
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
  rate: number | null;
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

interface Overview {
  headline: Item | null;
  tuning: Item | null;
  latest: Item[];
  kept: KeptAnswers[];
  solvers: SolverShare[];
  failures: Failure[];
  purse: Purse | null;
}

/** A run's own result on one task. */
interface TaskScore {
  score: string | null;
  /** The share of the best score. */
  share: number;
  verdict: Verdict;
  seconds: number;
  seeds: number;
}

interface TaskPair {
  task: string;
  features: Record<string, string>;
  best: string | null;
  /** For each side; null where it did not try the task. */
  results: (TaskScore | null)[];
  /** 0 for a failure, and null if there is nothing to measure by. */
  ratio: number | null;
  /** 1, 0 or -1; null unless both tried it. */
  order: number | null;
}

interface Means {
  share: number;
  score: number | null;
  seconds: number;
}

/** A group is as a row of `compare --by`. */
interface Feature {
  name: string;
  groups: { name: string; tasks: number[]; gain: number | null; means: (Means | null)[] }[];
}

/** As `runner diff --json`: the baseline's value comes first. */
interface RunDiff {
  settings: Record<string, (string | null)[]>;
  params: Record<string, (string | null)[]>;
  files: { path: string; change: string; patch: string | null }[];
  has_sources: [boolean, boolean];
  programs_differ: boolean;
}

interface CompareView {
  choices: number[];
  /** The run, and then its baseline if it has one. */
  runs: RunRow[];
  versus: Versus | null;
  race: Race | null;
  leftOut: number;
  warnings: string[];
  changes: RunDiff | null;
  data: Record<string, (number | null)[]>;
  tasks: TaskPair[];
  /** First the one that best explains the gains and failures. */
  features: Feature[];
  worst: number[];
}

interface AnswerLinks {
  thumbnail: string | null;
  replay: string | null;
  picture: string | null;
  text: string | null;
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

interface TaskRow extends AnswerLinks {
  task: string;
  kind: string;
  highestIsBest: boolean;
  size: [width: number, height: number] | null;
  state: string;
  score: string | null;
  unchecked: boolean;
  purchases: string;
  solver: string | null;
  points: number | null;
  reference: string | null;
  gap: number | null;
  /** By `--against`. The ratio is above 1 where the kept answer is better, and 0 without one. */
  rival: string | null;
  ratio: number | null;
  latest: TaskScore | null;
  /** Oldest first. */
  gains: Gain[];
}

interface Attempt {
  step: number;
  status: string;
  result: TaskScore | null;
  isOutdated: boolean;
  /** The new best that it left. */
  gained: string | null;
  /** The kept score after it. */
  kept: string | null;
  isNewBest: boolean;
  failure: string | null;
  solver: string | null;
  host: string | null;
}

interface TaskView {
  kept: TaskRow;
  reason: string | null;
  best: string | null;
  features: Record<string, string>;
  neighbours: (string | null)[];
  input: string | null;
  visualiser: string | null;
  /** Oldest first. */
  attempts: Attempt[];
  omitted: number;
  /** The step that is shown unless the reader chooses. */
  opening: number | null;
}

interface Excerpt {
  text: string;
  isCut: boolean;
  address: string | null;
  command: string;
}

interface TrialView {
  curves: [seconds: number, score: number][][];
  choices: { round: number | null; score: string | null; verdict: Verdict | null }[];
  which: number;
  seed: string;
  solver: string | null;
  host: string | null;
  memory: number | null;
  data: Record<string, string>;
  params: Record<string, string>;
  failure: string | null;
  repeat: string | null;
  log: Excerpt | null;
  answer: Excerpt | null;
  isTheKeptAnswer: boolean;
  links: AnswerLinks;
}

/** A range, or else a choice of `values`, of which each is given by its place. */
interface Searched {
  name: string;
  default: string;
  defaultAt: number | null;
  min?: number;
  max?: number;
  log?: boolean;
  values?: string[];
  trend: [at: number, gain: number][];
}

interface TuningView {
  step: number;
  parameters: Searched[];
  runs: number;
  /** The gain is over the task's median, and null for a failure. */
  trials: { task: string; setting: (number | null)[]; gain: number | null }[];
  tuned: Tuned | null;
  hadOtherGoal: boolean;
}

interface Host {
  name: string;
  slots: number | null;
  running: number;
  trials: number;
  /** Why it cannot be used now. */
  lost: string | null;
}

/** As `runner status --json`. */
interface Status extends Counts {
  updated: string;
  expected_end: string | null;
  /** The counts have each task once for each of the command's runs. */
  runs: number;
  tasks: number;
  reached: number;
  trials: number;
  planned_trials: number | null;
  working: { task: string; since: string; host: string | null }[];
  hosts: Host[];
  results: { task: string; own: string }[];
  gains: { task: string; before: string | null; after: string }[];
  failures: { task: string; failure: string }[];
  race: Race | null;
}

interface LiveRun {
  id: string;
  label: string;
  command: string;
  started: string;
  night: number | null;
  status: Status | null;
  solvers: SolverShare[];
}

interface Live {
  version: number;
  /** The revision of the task that was asked about. It changes with each new result on it. */
  revision: string | null;
  now: string;
  runs: LiveRun[];
}
