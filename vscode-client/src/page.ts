/** What the extension and its plot view say to each other. */
import type { Plot, PlotQuery } from "./protocol";

/** One of several results, with a button. Selecting it shows its plot, if it has one. */
export interface Card {
  formula?: string;
  text: string;
  facts?: string;
  /** Shown when the facts are unfolded. */
  details?: string;
  plot?: Plot;
  button: string;
}

export interface Page {
  heading?: string;
  note?: string | null;
  cards?: Card[];
  plot?: Plot;
  /** A button under the cards, which counts as the one after theirs. */
  button?: string;
  /** Whether the server holds more detail, to be asked for on zooming. */
  live?: boolean;
}

export type ViewMessage =
  { type: "ready"; width: number } | { type: "query"; query: PlotQuery } | { type: "press"; button: number };
