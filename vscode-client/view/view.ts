/** The plot view's entry point: lays out each page that the extension sends. */
import type { Button, Card, Page, ViewMessage } from "../src/page";
import { button, element, optional } from "./dom";
import { PlotView } from "./plot";

declare function acquireVsCodeApi(): { postMessage(message: ViewMessage): void };

const extension = acquireVsCodeApi();
const header = element("header", "", element("p", "note", "Loading…"));
const plotView = new PlotView((query) => extension.postMessage({ type: "query", query }));
document.body.append(header, plotView.root);

window.addEventListener("message", ({ data }: MessageEvent<Page>) => show(data));
// VS Code applies a theme by setting variables on the root element.
new MutationObserver(() => plotView.draw()).observe(document.documentElement, { attributeFilter: ["style"] });
extension.postMessage({ type: "ready", width: plotView.pixels() });

function show({ heading, note, cards = [], plot, button: underCards, live = false }: Page): void {
  header.replaceChildren(
    ...optional("h1", "", heading),
    ...optional("p", "note", note),
    element("div", "cards", ...cards.map(cardElement)),
    ...(underCards ? [actionButton(underCards, "secondary")] : []),
  );
  plotView.show(plot ?? cards[0]?.plot, live);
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
