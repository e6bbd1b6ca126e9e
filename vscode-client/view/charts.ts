/** The rows of a plot, each a uPlot chart: signals, truth bands and the time axis. */
import uPlot from "uplot";
import type { Band, Panel, Plot, Series, Span } from "../src/protocol";
import { colour, drawThreshold, fill, font, heldValues } from "./canvas";
import { element, optional } from "./dom";
import { formatTime, withMargin } from "./spans";

const AXIS_WIDTH = 76;
const HEIGHTS = { real: 130, small: 80, onlyReal: 240, bool: 52, perLabel: 22, band: 16, time: 34 };
const SIGNAL_COLOURS = 4;
/** True sits high and false low, so a band reads without its colours. As fractions of the height: top, extent. */
const BAND_HEIGHTS = { true: [0, 0.6], false: [0.4, 0.6], unknown: [0.3, 0.4] } as const;

/** What the rows of one plot share. */
export interface Frame {
  plot: Plot;
  width: number;
  isSmall: boolean;
  view(): Span;
  zoom(span: Span): void;
}

interface Row {
  figure: HTMLElement;
  chart: uPlot;
}

export function panelChart(frame: Frame, panel: Panel): Row {
  const labels = levelLabels(panel);
  const valueText = (value: number) => labels?.[value] ?? `${Number(value.toPrecision(7))}`;
  const stroke = ({ role }: Series, index: number) => (role === "signal" ? `signal-${index % SIGNAL_COLOURS}` : role);
  const realHeight = frame.isSmall ? HEIGHTS.small : frame.plot.panels.length === 1 ? HEIGHTS.onlyReal : HEIGHTS.real;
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
    above(chart) {
      for (const threshold of panel.thresholds) drawThreshold(chart, threshold);
    },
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
        fill(chart, [from, to], colour(truth), truth === "false" ? 0.6 : 1, BAND_HEIGHTS[truth]);
    },
    readout: (time) => band.segments.findLast(([from, to]) => from <= time && time <= to)?.[2] ?? "",
  });
}

export function timeAxis(frame: Frame): Row {
  const truths = frame.plot.bands.length ? Object.keys(BAND_HEIGHTS) : [];
  const legend = truths.map((truth) => element("span", `key ${truth}`, truth));
  const { timeUnit, startInLog } = frame.plot;
  const origin = optional("span", "note", startInLog && `0 is ${startInLog} in the log`);
  const axis = row(frame, {
    label: [element("span", "name", `time [${timeUnit}]`), ...origin, ...legend],
    height: HEIGHTS.time,
    xAxis: { size: HEIGHTS.time - 6, values: (_, ticks) => ticks.map((tick) => formatTime(tick, frame.view())) },
    readout: (time) => formatTime(time, frame.view()),
  });
  axis.figure.classList.add("time");
  return axis;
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
  const figure = element("figure", "", element("figcaption", "", ...options.label, readout));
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
      scales: { x: { time: false, range: () => withMargin(frame.view()) }, y: { range: () => range } },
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
        sync: { key: frame.plot.title, scales: ["x", null], filters: { pub: (type) => type === "mousemove" } },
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
    figure,
  );
  return { figure, chart };
}

/** What the values 0, 1, … of a signal that is not a number stand for. */
function levelLabels({ kind, labels }: Panel): string[] | undefined {
  if (kind === "real") return undefined;
  return labels?.length ? labels : ["false", "true"];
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

function shorten(label: string): string {
  return label.length > 10 ? `${label.slice(0, 9)}…` : label;
}
