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
