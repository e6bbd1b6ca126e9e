/** The plot view's entry point: lays out each page that the extension sends. */
import type { Button, Card, Field, Page, ViewMessage } from "../src/page";
import { button, element, optional } from "./dom";
import { PlotView } from "./plot";

declare function acquireVsCodeApi(): { postMessage(message: ViewMessage): void };

const extension = acquireVsCodeApi();
const header = element("header", "", element("p", "note", "Loading…"));
const plotView = new PlotView((query) => extension.postMessage({ type: "query", query }));
const figures = element("section", "figures");
let figureViews: PlotView[] = [];
let shortcuts: Button[] = [];
document.body.append(header, plotView.root, figures);

window.addEventListener("message", ({ data }: MessageEvent<Page>) => show(data));
// VS Code applies a theme by setting variables on the root element.
new MutationObserver(() => {
  for (const view of [plotView, ...figureViews]) view.draw();
}).observe(document.documentElement, { attributeFilter: ["style"] });
window.addEventListener("keydown", ({ key, repeat, ctrlKey, altKey, metaKey }) => {
  // A key that is held down must not sign for one requirement after another.
  const pressed = !(repeat || ctrlKey || altKey || metaKey) && shortcuts.find((each) => each.key === key.toLowerCase());
  if (pressed) extension.postMessage({ type: "press", action: pressed.action });
});
extension.postMessage({ type: "ready", width: plotView.pixels() });

function show(page: Page): void {
  const { heading, note, fields = [], keys = [], cards = [], plot, button: underCards, live = false } = page;
  shortcuts = keys;
  header.replaceChildren(
    ...optional("h1", "", heading),
    ...(fields.length ? [element("dl", "", ...fields.flatMap(fieldElements))] : []),
    ...(keys.length ? [element("div", "toolbar", ...keys.map(keyButton))] : []),
    ...optional("p", "note", note),
    element("div", "cards", ...cards.map(cardElement)),
    ...(underCards ? [actionButton(underCards, "secondary")] : []),
  );
  plotView.show(plot ?? cards[0]?.plot, live);

  for (const view of figureViews) view.dispose();
  figureViews = (page.figures ?? []).map((figure) => {
    const view = new PlotView();
    figures.append(view.root);
    view.show(figure, false);
    return view;
  });
}

function fieldElements({ label, text, style }: Field): HTMLElement[] {
  const value = style === "formula" ? element("code", "", text) : text;
  return text ? [element("dt", style ?? "", label), element("dd", style ?? "", value)] : [];
}

function keyButton(own: Button): HTMLElement {
  const node = actionButton(own, own.key === "a" ? "" : "secondary");
  node.append(element("kbd", "", own.key?.toUpperCase() ?? ""));
  return node;
}

function cardElement(
  { formula, text, facts = "", details, plot, button: ownButton }: Card,
  index: number,
): HTMLElement {
  const footnote = details
    ? element("details", "note", element("summary", "", facts), details)
    : element("p", "note", facts);
  const body = [...optional("code", "", formula), element("p", "", text), footnote];
  const card = element(plot ? "label" : "div", "card", element("div", "", ...body), actionButton(ownButton, ""));
  if (plot) {
    const radio = Object.assign(element("input", ""), { type: "radio", name: "card" });
    radio.checked = index === 0;
    radio.addEventListener("change", () => plotView.show(plot, false));
    card.prepend(radio);
  }
  return card;
}

function actionButton({ label, action }: Button, className: string): HTMLElement {
  return button(label, className, () => extension.postMessage({ type: "press", action }));
}
