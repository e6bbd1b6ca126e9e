/** What is drawn by hand on a chart's canvas. */
import type uPlot from "uplot";
import type { Series, Span, Threshold } from "../src/protocol";
import { clamp } from "./spans";

/** Holds each value until the next sample. uPlot's own steps would clip a spike that stands next to a gap. */
export function heldValues({ time, values }: Pick<Series, "time" | "values">): uPlot.Series.PathBuilder {
  return (chart) => {
    const stroke = new Path2D();
    const x = (moment: number) => clamp(chart.valToPos(moment, "x", true), 0, chart.ctx.canvas.width);
    time.forEach((moment, index) => {
      const value = values[index];
      if (value == null) return;
      const y = chart.valToPos(value, "y", true);
      const afterGap = values[index - 1] == null;
      if (afterGap) stroke.moveTo(x(moment) - devicePixelRatio, y);
      stroke.lineTo(x(moment), y);
      stroke.lineTo(x(time[index + 1] ?? moment), y);
    });
    return { stroke };
  };
}

/** Fills a span of time, at least two pixels wide so that an instant shows. */
export function fill(
  chart: uPlot,
  span: Span,
  tint: string,
  alpha: number,
  [top, extent]: readonly [number, number] = [0, 1],
): void {
  const { ctx, bbox } = chart;
  const left = Math.max(chart.valToPos(span[0], "x", true), bbox.left);
  const right = Math.min(chart.valToPos(span[1], "x", true), bbox.left + bbox.width);
  if (right < left) return;
  const width = Math.max(right - left, 2 * devicePixelRatio);
  ctx.save();
  Object.assign(ctx, { fillStyle: tint, globalAlpha: alpha });
  ctx.fillRect((left + right - width) / 2, bbox.top + top * bbox.height, width, extent * bbox.height);
  ctx.restore();
}

export function drawThreshold(chart: uPlot, { value, label }: Threshold): void {
  const { ctx, bbox } = chart;
  const [y, right, tint] = [chart.valToPos(value, "y", true), bbox.left + bbox.width, colour("threshold")];
  ctx.save();
  Object.assign(ctx, { strokeStyle: tint, fillStyle: tint, lineWidth: devicePixelRatio, font: font(devicePixelRatio) });
  Object.assign(ctx, { textAlign: "right", textBaseline: "bottom" });
  ctx.setLineDash([6 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  ctx.moveTo(bbox.left, y);
  ctx.lineTo(right, y);
  ctx.stroke();
  ctx.setLineDash([]);
  Object.assign(ctx, { strokeStyle: colour("background"), lineWidth: 4 * devicePixelRatio, lineJoin: "round" });
  ctx.strokeText(label, right - 4, y - 1); // a halo, to be legible over the signals
  ctx.fillText(label, right - 4, y - 1);
  ctx.restore();
}

export function font(scale: number): string {
  return `${11 * scale}px ${getComputedStyle(document.body).fontFamily}`;
}

/** A colour of view.css, for drawing on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}
