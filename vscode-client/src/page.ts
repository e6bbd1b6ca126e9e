/** What the extension and its plot view say to each other. */
import type { Plot, PlotQuery } from "./protocol";

/** Functions cannot cross to the view, so there a button's action is a number, which it sends back when pressed. */
export interface Button<Action = number> {
  label: string;
  action: Action;
  /** A letter that presses it. */
  key?: string;
}

/** One of several results, with a button. Selecting it shows its plot, if it has one. */
export interface Card<Action = number> {
  formula?: string;
  text: string;
  facts?: string;
  /** Shown when the facts are unfolded. */
  details?: string;
  plot?: Plot;
  button: Button<Action>;
}

export interface Field {
  label: string;
  text: string;
  style?: "formula" | "doubt";
}

export interface Page<Action = number> {
  heading?: string;
  note?: string | null;
  fields?: Field[];
  /** Buttons that the keyboard also presses. */
  keys?: Button<Action>[];
  /** Small plots that are all on show at once. */
  figures?: Plot[];
  cards?: Card<Action>[];
  plot?: Plot;
  /** A button under the cards. */
  button?: Button<Action>;
  /** Whether the server holds more detail, to be asked for on zooming. */
  live?: boolean;
}

export type ViewMessage =
  { type: "ready"; width: number } | { type: "query"; query: PlotQuery } | { type: "press"; action: number };
