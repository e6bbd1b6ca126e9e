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
  width: number;
}

export interface LearnParams {
  uri?: string;
  good?: string[];
  bad?: string[];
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
  note?: string | null;
}

export interface Examples {
  examples: { label: string; plot: Plot; csv: string }[];
  note?: string | null;
}

export interface Comparison<Edit> {
  question: string;
  plot: Plot;
  csv: string;
  choices: { formula: string; english: string; verdict: string; edit: Edit }[];
}
