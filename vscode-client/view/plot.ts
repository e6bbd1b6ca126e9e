/** A stack of charts on one time axis, with its controls. */
import type uPlot from "uplot";
import type { Plot, PlotQuery, Span } from "../src/protocol";
import { bandChart, type Frame, panelChart, timeAxis } from "./charts";
import { button, element, optional } from "./dom";
import { clamp, formatTime, withMargin } from "./spans";

const QUERY_DELAY_MS = 80;
const WHOLE_LOG: Span = [-Infinity, Infinity];

export class PlotView {
  private readonly caption = element("div", "");
  private readonly traces = element("select", "");
  private readonly range = element("span", "range note");
  private readonly stack = element("div", "stack");
  private readonly steps = element("div", "toolbar");
  private readonly zooms = element("span", "zooms", ...this.zoomButtons(), this.range);
  private readonly toolbar = element("div", "toolbar", this.traces, this.zooms);
  readonly root = element("main", "", this.caption, this.toolbar, this.steps, this.stack);
  private readonly resizing: ResizeObserver;
  private charts: uPlot[] = [];
  private plot: Plot | undefined;
  private live = false;
  private view: Span = [0, 1];
  private queryTimer: number | undefined;

  /** Without `ask` it is a small figure, which has no controls. */
  constructor(private readonly ask?: (query: PlotQuery) => void) {
    this.root.hidden = true;
    this.toolbar.hidden = !ask;
    this.traces.ariaLabel = "Log";
    this.traces.addEventListener("change", () => this.query(this.traces.value));
    this.stack.addEventListener("dblclick", () => this.zoom(WHOLE_LOG));
    this.stack.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    // The body, and not the window, also narrows when a scroll bar appears.
    let width = 0;
    this.resizing = new ResizeObserver(() => {
      if (width === document.body.clientWidth) return;
      width = document.body.clientWidth;
      this.draw();
    });
    this.resizing.observe(document.body);
  }

  dispose(): void {
    this.resizing.disconnect();
    for (const chart of this.charts) chart.destroy();
    this.root.remove();
  }

  pixels(): number {
    return Math.max(600, Math.round(document.body.clientWidth * devicePixelRatio));
  }

  show(plot: Plot | undefined, live: boolean): void {
    [this.plot, this.live] = [plot, live];
    this.root.hidden = !plot;
    if (!plot) return;
    // An answer to an earlier zoom must not undo a later one that is about to be asked.
    if (this.queryTimer === undefined) this.view = plot.view;
    this.caption.replaceChildren(
      ...optional("h2", "", plot.title),
      ...optional("p", "explanation", plot.explanation),
      ...optional("p", "note", plot.summary),
    );
    this.traces.replaceChildren(
      ...plot.traces.map(({ name, verdict }) => new Option(`${name} (${verdict})`, name, false, name === plot.trace)),
    );
    this.traces.hidden = !live || !plot.traces.length;
    // A log that could not be checked has only its message.
    this.zooms.hidden = this.stack.hidden = !plot.panels.length && !plot.bands.length;
    this.showSteps(plot);
    this.draw();
  }

  draw(): void {
    const plot = this.plot;
    if (!plot || this.stack.hidden) return;
    const frame: Frame = {
      plot,
      width: this.stack.clientWidth,
      isSmall: !this.ask,
      view: () => this.view,
      zoom: (span) => this.zoom(span),
    };
    for (const chart of this.charts) chart.destroy();
    const rows = [
      ...plot.panels.map((panel) => panelChart(frame, panel)),
      ...plot.bands.map((band) => bandChart(frame, band)),
      timeAxis(frame),
    ];
    this.charts = rows.map(({ chart }) => chart);
    this.stack.replaceChildren(...rows.map(({ figure }) => figure));
    this.showView();
  }

  private showSteps({ stepping, trace, timeUnit }: Plot): void {
    this.steps.hidden = !this.live || !stepping;
    if (!stepping) return;
    const { index, count, worst, stretch, startInLog } = stepping;
    const focused = this.steps.contains(document.activeElement) && document.activeElement?.textContent;
    const goTo = (label: string, violation: number) =>
      button(label, "secondary", () => this.query(trace, undefined, violation));
    const others = [
      goTo("Previous", (index + count - 1) % count),
      goTo("Next", (index + 1) % count),
      goTo("Worst", worst),
    ];
    const buttons = [goTo("First violation", 0), ...(count > 1 ? others : [])];
    const times = [...new Set(stretch.map((time) => formatTime(time, this.view)))].join(" to ");
    const own = startInLog ? ` (from ${startInLog} in the log)` : "";
    const here = count > 1 ? `Violation ${index + 1} of ${count}: ${times} ${timeUnit}${own}` : "";
    this.steps.replaceChildren(...buttons, ...optional("span", "step", here));
    buttons.find(({ textContent }) => textContent === focused)?.focus();
  }

  /** About the violation, if the view shows it, so that it stays in sight. */
  private zoomIn(): void {
    const [from, to] = this.view;
    const moment = (this.plot?.stepping?.stretch ?? this.plot?.violations[0])?.[0];
    this.scale(0.5, moment !== undefined && from <= moment && moment <= to ? (moment - from) / (to - from) : 0.5);
  }

  private zoomButtons(): HTMLElement[] {
    return [
      button("Zoom in", "secondary", () => this.zoomIn()),
      button("Zoom out", "secondary", () => this.scale(2, 0.5)),
      button("Whole log", "secondary", () => this.zoom(WHOLE_LOG)),
    ];
  }

  /** Ctrl+wheel (or a pinch) zooms about the pointer; Shift+wheel (or a sideways swipe) pans. */
  private wheel(event: WheelEvent): void {
    const area = this.charts[0]?.over.getBoundingClientRect();
    const sideways = event.shiftKey
      ? event.deltaX || event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (!area || !this.plot || !(event.ctrlKey || sideways)) return;
    event.preventDefault();
    const [from, to] = this.view;
    if (sideways) {
      const shift = clamp((sideways / area.width) * (to - from), this.plot.start - from, this.plot.end - to);
      this.zoom([from + shift, to + shift]);
    } else {
      this.scale(Math.exp(event.deltaY / 300), clamp((event.clientX - area.left) / area.width, 0, 1));
    }
  }

  private scale(factor: number, anchor: number): void {
    const [from, to] = this.view;
    const growth = (to - from) * (factor - 1);
    this.zoom([from - growth * anchor, to + growth * (1 - anchor)]);
  }

  /** Redraws at once from what is here, then asks the server for the detail. */
  private zoom([from, to]: Span): void {
    if (!this.plot) return;
    const { start, end, trace } = this.plot;
    const view: Span = [Math.max(from, start), Math.min(to, end)];
    if (view[1] - view[0] <= (end - start) * 1e-10) return;
    this.view = view;
    this.showView();
    if (!this.live) return;
    clearTimeout(this.queryTimer);
    // The whole log stays whole when it grows.
    const asked: Span = view[0] === start && view[1] === end ? [start, Number.MAX_VALUE] : view;
    this.queryTimer = setTimeout(() => this.query(trace, asked, this.plot?.stepping?.index), QUERY_DELAY_MS);
  }

  /** With no span, the server chooses one that shows that violation, or the first. */
  private query(trace?: string | null, span?: Span, violation?: number): void {
    clearTimeout(this.queryTimer);
    this.queryTimer = undefined;
    this.ask?.({ trace: trace ?? undefined, violation, start: span?.[0], end: span?.[1], width: this.pixels() });
  }

  private showView(): void {
    const [min, max] = withMargin(this.view);
    for (const chart of this.charts) chart.setScale("x", { min, max });
    this.range.textContent = `${this.view.map((time) => formatTime(time, this.view)).join(" to ")} ${this.plot?.timeUnit}`;
  }
}
