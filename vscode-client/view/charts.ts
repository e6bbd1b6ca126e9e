/** The rows of a plot, each a uPlot chart: signals, truth bands and the time axis. */
import uPlot from "uplot";
import type { Band, Panel, Plot, Series, Span } from "../src/protocol";
import { colour, element } from "./dom";

const AXIS_WIDTH = 76;
const HEIGHTS = { real: 130, onlyReal: 240, bool: 52, perLabel: 22, band: 16, time: 34 };
const SIGNAL_COLOURS = 4;
/** True sits high and false low, so a band reads without its colours. As fractions of the height: top, extent. */
const LEVELS = { true: [0, 0.6], false: [0.4, 0.6], unknown: [0.3, 0.4] } as const;

export interface Frame {
  plot: Plot;
  width: number;
  view(): Span;
  zoom(span: Span): void;
}

interface Row {
  row: HTMLElement;
  chart: uPlot;
}

export function panelChart(frame: Frame, panel: Panel): Row {
  const labels = panel.kind === "real" ? undefined : (panel.labels?.length && panel.labels) || ["false", "true"];
  const valueText = (value: number) => labels?.[value] ?? `${Number(value.toPrecision(7))}`;
  const stroke = ({ role }: Series, index: number) => (role === "signal" ? `signal-${index % SIGNAL_COLOURS}` : role);
  const realHeight = frame.plot.panels.length === 1 ? HEIGHTS.onlyReal : HEIGHTS.real;
  const signals = panel.series.filter(({ role }) => role === "signal");
  const keys = new Map(
    panel.series.map((each, i) => [each.role === "signal" ? each.name : each.role, stroke(each, i)]),
  );
  const legend = keys.size > 1 ? [...keys].map(([name, tint]) => element("span", `key ${tint}`, name)) : [];

  return row(frame, {
    label: [element("span", "name", panel.unit ? `${panel.label} [${panel.unit}]` : panel.label), ...legend],
    height: labels ? Math.min(300, Math.max(HEIGHTS.bool, labels.length * HEIGHTS.perLabel)) : realHeight,
    range: labels ? [-0.35, labels.length - 0.65] : valueRange(panel),
    yAxis: labels
      ? { splits: () => labels.map((_, value) => value), values: () => labels.map(shorten) }
      : { values: (_, ticks) => ticks.map(valueText) },
    series: panel.series.map((each, index) => ({
      data: each,
      stroke: colour(stroke(each, index)),
      width: each.role === "signal" ? 1.75 : 1,
      dash: each.role === "bad" ? [5, 2] : undefined,
    })),
    behind(chart) {
      for (const span of panel.windows) fill(chart, span, colour("window"), 0.15);
      for (const span of frame.plot.violations) fill(chart, span, colour("false"), 0.25);
    },
    above: (chart) => panel.thresholds.forEach((threshold) => void drawThreshold(chart, threshold)),
    readout: (time) =>
      signals
        .map((series) => series.values[series.time.findLastIndex((moment) => moment <= time)])
        .map((value) => (value == null ? "unknown" : valueText(value)))
        .join(", "),
  });
}

export function bandChart(frame: Frame, band: Band): Row {
  const longestFirst = band.segments.toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]));
  return row(frame, {
    label: [element("code", "band", band.label)],
    height: HEIGHTS.band,
    // An instant is drawn last, and so is never covered by its neighbours.
    above(chart) {
      for (const [from, to, truth] of longestFirst)
        fill(chart, [from, to], colour(truth), truth === "false" ? 0.6 : 1, LEVELS[truth]);
    },
    readout: (time) => band.segments.findLast(([from, to]) => from <= time && time <= to)?.[2] ?? "",
  });
}

export function timeAxis(frame: Frame): Row {
  const truths = frame.plot.bands.length ? Object.keys(LEVELS) : [];
  const legend = truths.map((truth) => element("span", `key ${truth}`, truth));
  const axis = row(frame, {
    label: [element("span", "name", `time [${frame.plot.timeUnit}]`), ...legend],
    height: HEIGHTS.time,
    xAxis: { size: HEIGHTS.time - 6, values: (_, ticks) => ticks.map((tick) => formatTime(tick, frame.view())) },
    readout: (time) => formatTime(time, frame.view()),
  });
  axis.row.classList.add("time");
  return axis;
}

/** With as many decimals as the view's width calls for. */
export function formatTime(time: number, [from, to]: Span): string {
  const decimals = Math.min(15, Math.max(0, 3 - Math.floor(Math.log10(to - from || 1))));
  return `${Number(time.toFixed(decimals))}`;
}

interface RowOptions {
  label: HTMLElement[];
  height: number;
  range?: Span;
  xAxis?: uPlot.Axis;
  yAxis?: uPlot.Axis;
  series?: (uPlot.Series & { data: Series })[];
  behind?(chart: uPlot): void;
  above?(chart: uPlot): void;
  /** The text beside the label while the pointer is at `time`. */
  readout(time: number): string;
}

function row(frame: Frame, { series = [], range = [0, 1], ...options }: RowOptions): Row {
  const readout = element("span", "readout");
  const container = element("figure", "", element("figcaption", "", ...options.label, readout));
  const axis = {
    stroke: colour("text"),
    font: font(1),
    grid: { stroke: colour("grid"), width: 1 },
    ticks: { show: false },
  };
  const facets = [{ scale: "x" }, { scale: "y" }];
  // uPlot needs at least one series, even for a row that is drawn by hand.
  const lines = series.length ? series : [{ data: { time: [], values: [] } }];
  const chart = new uPlot(
    {
      // In mode 2 each series has its own times. Aligning them would merge rows that share a timestamp.
      mode: 2,
      width: frame.width,
      height: options.height,
      padding: [options.yAxis ? 4 : 0, 20, options.yAxis ? 4 : 0, 0],
      legend: { show: false },
      scales: { x: { time: false, range: () => visible(frame.view()) }, y: { range: () => range } },
      axes: [
        { ...axis, space: 80, size: 0, values: () => [], ...options.xAxis },
        { ...axis, space: 24, size: AXIS_WIDTH, splits: options.yAxis ? undefined : () => [], ...options.yAxis },
      ],
      series: [
        {},
        ...lines.map(({ data, ...style }) => ({ ...style, facets, paths: heldValues(data), points: { show: false } })),
      ],
      cursor: {
        y: false,
        points: { show: false },
        dataIdx: () => null,
        drag: { x: true, y: false, setScale: false, dist: 4 },
        bind: { dblclick: () => null },
        sync: { key: "time", scales: ["x", null], filters: { pub: (type) => type === "mousemove" } },
      },
      hooks: {
        drawAxes: [(chart) => options.behind?.(chart)],
        draw: [(chart) => options.above?.(chart)],
        setCursor: [
          (chart) => {
            const left = chart.cursor.left ?? -1;
            readout.textContent = left < 0 ? "" : options.readout(chart.posToVal(left, "x"));
          },
        ],
        setSelect: [
          (chart) => {
            const { left, width } = chart.select;
            if (width > 0) frame.zoom([chart.posToVal(left, "x"), chart.posToVal(left + width, "x")]);
            chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          },
        ],
      },
    },
    [null, ...lines.map(({ data }) => [data.time, data.values])] as unknown as uPlot.AlignedData,
    container,
  );
  return { row: container, chart };
}

/** A little wider than the view, so that its first and last moments are not cut in half. */
export function visible([from, to]: Span): Span {
  const margin = (to - from) / 200 || 0.5;
  return [from - margin, to + margin];
}

/** Holds each value until the next sample. uPlot's own steps would clip a spike that stands next to a gap. */
function heldValues({ time, values }: Pick<Series, "time" | "values">): uPlot.Series.PathBuilder {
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

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

function valueRange({ series, thresholds }: Panel): Span {
  const values = [...series.flatMap((each) => each.values), ...thresholds.map(({ value }) => value)].filter(
    (value) => value !== null,
  );
  if (!values.length) return [0, 1];
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = (high - low || Math.abs(high) || 1) * 0.15;
  return [low - margin, high + margin];
}

/** Fills a span of time, at least two pixels wide so that an instant shows. */
function fill(
  chart: uPlot,
  span: Span,
  tint: string,
  alpha: number,
  [top, extent]: readonly [number, number] = [0, 1],
) {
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

function drawThreshold(chart: uPlot, { value, label }: Panel["thresholds"][number]): void {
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

function font(scale: number): string {
  return `${11 * scale}px ${getComputedStyle(document.body).fontFamily}`;
}

function shorten(label: string): string {
  return label.length > 10 ? `${label.slice(0, 9)}…` : label;
}
