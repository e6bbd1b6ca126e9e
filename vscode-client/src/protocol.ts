/** What the server sends beyond standard LSP. Shared with the plot view, so it imports nothing. */

export type Span = [start: number, end: number];
export type Truth = "true" | "false" | "unknown";

export interface Series {
  name: string;
  role: "signal" | "good" | "bad";
  time: number[];
  values: (number | null)[];
}

export interface Threshold {
  value: number;
  label: string;
}

export interface Panel {
  label: string;
  unit?: string | null;
  kind: "real" | "bool" | "enum";
  labels?: string[] | null;
  series: Series[];
  thresholds: Threshold[];
  windows: Span[];
}

export interface Band {
  label: string;
  segments: [...Span, Truth][];
}

export interface Plot {
  title: string;
  explanation: string;
  timeUnit: string;
  start: number;
  end: number;
  view: Span;
  trace?: string | null;
  traces: { name: string; verdict: string }[];
  panels: Panel[];
  bands: Band[];
  violations: Span[];
  /** Where the view stands among the violations, which count from 0. */
  stepping?: { index: number; count: number; worst: number; stretch: Span; startInLog?: string };
  /** By the log's own clock, where that does not start at zero. */
  startInLog?: string;
  summary: string;
}

export interface RequirementParams {
  uri: string;
  id: string;
  /** Tells requirements with one ID apart, and follows this one through edits. */
  place?: string;
}

export interface PlotQuery {
  trace?: string;
  start?: number;
  end?: number;
  violation?: number;
  width: number;
}

export interface LearnParams {
  uri?: string;
  good?: string[];
  bad?: string[];
  tree?: boolean;
}

export interface Alternative {
  formula: string;
  english: string;
  size: number;
  loss: number;
  errors: number;
  minimal: boolean;
  misclassified: string[];
  plot: Plot;
  insertText: string;
}

export interface Learned {
  alternatives: Alternative[];
  /** In indented lines. */
  tree?: string;
  note?: string | null;
}

export interface Examples {
  examples: { label: string; plot: Plot; csv: string; fileName: string }[];
  note?: string | null;
}

export interface Comparison<Edit> {
  question: string;
  plot: Plot;
  csv: string;
  fileName: string;
  choices: { formula: string; english: string; verdict: string; edit: Edit }[];
}

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export type Verdict = "fail" | "error" | "inconclusive" | "pass" | "untriggered";

export interface RunResult {
  name: string;
  verdict: Verdict;
  /** False for a run that is marked bad. */
  counts: boolean;
  summary: string;
  explanation: string;
}

export interface RequirementResult {
  id: string;
  place: string;
  range: Range;
  english: string;
  headings: string[];
  review: "unformalised" | "unreviewed" | "changed" | "reviewed" | "verified-otherwise";
  awaitsReview: boolean;
  verdict?: Verdict;
  summary: string;
  problem: string;
  runs: RunResult[];
}

export interface FileResults {
  /** Of the text that they are about; null for a file that is not open. */
  version: number | null;
  requirements: RequirementResult[];
}

export interface Drafts {
  isWritten: boolean;
  canVerify: boolean;
  range: Range;
  drafts: { formula: string; likelihood: string }[];
  hint?: string | null;
}

export interface ReviewStep {
  id: string;
  english: string;
  state: string;
  formula: string;
  readBack: string;
  doubts: string[];
  canAccept: boolean;
  fingerprint: string;
}

export interface Imported {
  summary: string;
  notes: string[];
  question?: { text: string; option: string; columns: string[] };
}

export interface Signals {
  declares: boolean;
  position: Position;
  signals: { name: string; about: string; text: string }[];
}
