/** Arithmetic on spans of time. */
import type { Span } from "../src/protocol";

/** A little wider than the view, so that its first and last moments are not cut in half. */
export function withMargin([from, to]: Span): Span {
  const margin = (to - from) / 200 || 0.5;
  return [from - margin, to + margin];
}

/** With as many decimals as the view's width calls for. */
export function formatTime(time: number, [from, to]: Span): string {
  const decimals = Math.min(15, Math.max(0, 3 - Math.floor(Math.log10(to - from || 1))));
  return `${Number(time.toFixed(decimals))}`;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
