/** The Testing view: files, headings, requirements and logs, with the worst first at each level. */
import * as vscode from "vscode";
import type { PlotTarget } from "../commands/plot";
import { withoutIcons } from "../messages";
import type { RequirementResult, Verdict } from "../protocol";
import { plotAddress } from "./plotEditor";
import { type ResultStore, type Results, rangeOf } from "./store";

const REPORT_DELAY_MS = 100;
const WORST_FIRST: (Verdict | undefined)[] = ["fail", "error", "inconclusive"];

interface Node {
  id: string;
  label: string;
  description?: string;
  uri?: vscode.Uri;
  range?: vscode.Range;
  target?: PlotTarget;
  verdict?: Verdict;
  message?: vscode.TestMessage;
  children: Node[];
}

export class TestingView implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("stlsmith", "Requirements");
  private readonly nodes = new WeakMap<vscode.TestItem, Node>();
  private readonly reported = new Map<string, string>();
  private readonly subscription: vscode.Disposable;
  private reportTimer: NodeJS.Timeout | undefined;

  constructor(private readonly store: ResultStore) {
    this.controller.resolveHandler = this.controller.refreshHandler = () => store.discover();
    this.controller.createRunProfile("Check", vscode.TestRunProfileKind.Run, async (request) => {
      const files = new Set(request.include?.map((item) => rootOf(item).id));
      await (request.include ? Promise.all([...files].map((uri) => store.refresh(uri))) : store.discover());
      this.report(request, request.include ?? itemsOf(this.controller.items));
    });
    this.subscription = store.onChanged((uri) => this.update(uri));
  }

  /** What a menu's command was asked of, in the form that a lens gives. */
  targetOf<Given>(given: Given | vscode.TestItem): Given | PlotTarget | vscode.Uri | undefined {
    const node = this.nodes.get(given as vscode.TestItem);
    return node ? (node.target ?? rootOf(given as vscode.TestItem).uri) : (given as Given);
  }

  dispose(): void {
    clearTimeout(this.reportTimer);
    this.subscription.dispose();
    this.controller.dispose();
  }

  private update(uri: string): void {
    const results = this.store.files.get(uri);
    if (!results) {
      if (this.reported.delete(uri)) this.reportSoon();
      this.controller.items.delete(uri);
      return;
    }
    const item = this.place(this.controller.items, fileNode(uri, results), 0);
    item.error = results.error && withoutIcons(results.error);
    const states = JSON.stringify(results.requirements, (key, value) => (key === "range" ? undefined : value));
    if (states === this.reported.get(uri)) return;
    this.reported.set(uri, states);
    this.reportSoon();
  }

  /** On every file, since the view's summary is that of the latest run and must not be green while another fails. */
  private reportSoon(): void {
    this.reportTimer ??= setTimeout(() => {
      this.reportTimer = undefined;
      const items = itemsOf(this.controller.items);
      if (items.length) this.report(new vscode.TestRunRequest(items, undefined, undefined, true, true), items);
    }, REPORT_DELAY_MS);
  }

  /** Items are kept where they can be, so that what the user has unfolded stays so. */
  private place(siblings: vscode.TestItemCollection, node: Node, position: number): vscode.TestItem {
    let item = siblings.get(node.id);
    if (!item) {
      item = this.controller.createTestItem(node.id, "", node.uri);
      siblings.add(item);
    }
    item.label = withoutIcons(node.label);
    item.description = node.description && withoutIcons(node.description);
    item.range = node.range;
    item.sortText = `${rank(node)} ${String(position).padStart(7, "0")} ${node.label}`;
    this.nodes.set(item, node);
    const wanted = new Set(node.children.map(({ id }) => id));
    for (const { id } of itemsOf(item.children)) if (!wanted.has(id)) item.children.delete(id);
    for (const [index, child] of node.children.entries()) this.place(item.children, child, index);
    return item;
  }

  private report(request: vscode.TestRunRequest, items: readonly vscode.TestItem[]): void {
    const run = this.controller.createTestRun(request, undefined, false);
    const visit = (item: vscode.TestItem) => {
      const { verdict, message = [] } = this.nodes.get(item) ?? {};
      if (item.children.size) item.children.forEach(visit);
      else if (verdict === "pass") run.passed(item);
      else if (verdict === "fail") run.failed(item, message);
      else if (verdict === "error" || verdict === "inconclusive") run.errored(item, message);
      else run.skipped(item);
    };
    items.forEach(visit);
    run.end();
  }
}

function fileNode(uri: string, { requirements }: Results): Node {
  const file = vscode.Uri.parse(uri);
  const root: Node = { id: uri, label: vscode.workspace.asRelativePath(file), uri: file, children: [] };
  for (const requirement of requirements) {
    let parent = root;
    for (const label of requirement.headings) {
      const id = `#${encodeURIComponent(label)}`;
      const heading = parent.children.findLast((child) => child.id === id) ?? { id, label, children: [] };
      if (!parent.children.includes(heading)) parent.children.push(heading);
      parent = heading;
    }
    parent.children.push(requirementNode(file, requirement));
  }
  return root;
}

function requirementNode(file: vscode.Uri, requirement: RequirementResult): Node {
  const { id, place, english, summary, verdict, problem, runs } = requirement;
  const [target, range] = [{ uri: file.toString(), id, place }, rangeOf(requirement)];
  const children = runs.map(({ name, verdict, counts, summary, explanation }) => ({
    // An item's address cannot change, and this one holds the requirement's ID.
    id: JSON.stringify([id, name]),
    label: name,
    description: summary,
    uri: plotAddress({ ...target, trace: name }),
    target: { ...target, trace: name },
    verdict: counts ? verdict : undefined,
    message: new vscode.TestMessage(explanation),
    children: [],
  }));
  const message = Object.assign(new vscode.TestMessage(problem), { location: new vscode.Location(file, range) });
  // VS Code orders items with one address by line, whatever their `sortText`; a fragment lets failures come first.
  const uri = file.with({ fragment: place });
  const description = [summary, english].filter(Boolean).join(" · ");
  return { id: place, label: id, description, uri, range, target, verdict, message, children };
}

function rank({ verdict, children }: Node): number {
  const own = WORST_FIRST.includes(verdict) ? WORST_FIRST.indexOf(verdict) : WORST_FIRST.length;
  return children.reduce((worst, child) => Math.min(worst, rank(child)), own);
}

function itemsOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return [...collection].map(([, item]) => item);
}

function rootOf(item: vscode.TestItem): vscode.TestItem {
  return item.parent ? rootOf(item.parent) : item;
}
