/** The walk through what is unformalised, unreviewed or changed since its review. */
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { openRequirements, requirementFiles, showSource } from "../files";
import { reason } from "../messages";
import type { Button, Page } from "../page";
import type { Action, PlotPanel } from "../panel";
import type { Drafts, Examples, RequirementParams, ReviewStep } from "../protocol";
import { answered, choose } from "../questions";
import type { Server } from "../server";

const METHODS = ["inspection", "analysis", "demonstration", "test"];

/** The Testing view passes one requirement, the import a file, and the palette nothing. */
export async function review(server: Server, panel: PlotPanel, given?: vscode.Uri | RequirementParams): Promise<void> {
  const file = given instanceof vscode.Uri ? given : given ? vscode.Uri.parse(given.uri) : await chooseFile();
  const uri = file.toString();
  await showSource(file);
  const queue =
    given && !(given instanceof vscode.Uri)
      ? [given]
      : (await server.request<RequirementParams[]>("stlsmith/review/waiting", { uri })).map((to) => ({ ...to, uri }));
  if (queue.length) new Walk(server, panel, file, queue).start();
  else void vscode.window.showInformationMessage("No requirement in this file is waiting for a review.");
}

async function chooseFile(): Promise<vscode.Uri> {
  return (
    openRequirements()?.uri ??
    choose("Review which file?", await requirementFiles(), (uri) => vscode.workspace.asRelativePath(uri))
  );
}

class Walk {
  private at = 0;
  /** Which of the requirement's readings is on show. What is written, if anything, is the first. */
  private reading = 0;
  private readonly decided = new Set<number>();
  private showing = new vscode.CancellationTokenSource();
  private isWriting = false;
  private onShow: { params: object; step: ReviewStep } | undefined;
  private post: (page: Page<Action>) => void = () => {};

  constructor(
    private readonly server: Server,
    private readonly panel: PlotPanel,
    private readonly file: vscode.Uri,
    private readonly queue: RequirementParams[],
  ) {}

  start(): void {
    const changes = this.server.onPlotChanged((uri) => {
      if (uri === this.file.toString() && !this.isWriting) void this.follow();
    });
    this.panel.show({
      title: "Review",
      takesFocus: true,
      open: (post) => {
        this.post = post;
        void this.show(true);
      },
      dispose: () => {
        changes.dispose();
        this.showing.cancel();
      },
    });
  }

  private go(at: number, reading = 0): Promise<void> {
    [this.at, this.reading] = [at, reading];
    return this.show(true);
  }

  /** Most changes to the file are elsewhere, and leave the page as it is. */
  private async follow(): Promise<void> {
    const before = this.onShow;
    const now = before && (await this.server.request("stlsmith/review/step", before.params).catch(reason));
    const isSame = before && isDeepStrictEqual(now, before.step);
    if (!isSame && before === this.onShow && !this.isWriting && !this.showing.token.isCancellationRequested) {
      await this.show(false);
    }
  }

  /** `isNew` unless only the file has changed, in which case the page stays until its successor is ready. */
  private async show(isNew: boolean): Promise<void> {
    this.showing.cancel();
    this.showing = new vscode.CancellationTokenSource();
    this.onShow = undefined;
    const { token } = this.showing;
    const post = (page: Page<Action>) => token.isCancellationRequested || this.post(page);
    const requirement = this.queue[this.at];
    if (!requirement) return void post(this.ending());
    const heading = `${requirement.id} · ${this.at + 1} of ${this.queue.length}`;
    try {
      if (isNew) post({ heading, note: "Reading…", keys: this.moves() });
      const drafts = await this.server.request<Drafts>("stlsmith/review/drafts", requirement, token);
      const readings = [...(drafts.isWritten ? [undefined] : []), ...drafts.drafts];
      const draft = readings[this.reading % readings.length];
      const params = { ...requirement, formula: draft?.formula };
      const step = await this.server.request<ReviewStep>("stlsmith/review/step", params, token);
      if (token.isCancellationRequested) return;
      this.onShow = { params, step };
      this.reveal(drafts);
      const page: Page<Action> = {
        heading: `${heading} · ${step.state}`,
        fields: [
          { label: "Sentence", text: step.english },
          { label: draft ? `Draft, ${draft.likelihood}` : "Formula", text: step.formula, style: "formula" },
          { label: "It says", text: step.readBack },
          ...[...step.doubts, (draft || !drafts.isWritten) && drafts.hint].map((text) => ({
            label: "Check",
            text: text || "",
            style: "doubt" as const,
          })),
        ],
        keys: this.decisions(requirement, params, step, drafts, readings.length),
      };
      if (!step.canAccept || !step.formula) return void post(page);
      post({ ...page, note: "Finding examples…" });
      const { examples, note } = await this.server
        .request<Examples>("stlsmith/review/examples", params, token)
        .catch((error): Examples => ({ examples: [], note: reason(error) }));
      post({ ...page, note, figures: examples.map(({ label, plot }) => ({ ...plot, title: `${label} example` })) });
    } catch (error) {
      post({ heading, note: reason(error), keys: this.moves() });
    }
  }

  private decisions(
    requirement: RequirementParams,
    shown: RequirementParams & { formula?: string },
    step: ReviewStep,
    drafts: Drafts,
    readings: number,
  ): Button<Action>[] {
    const decide = async (params: object) => {
      await this.server.request("stlsmith/review/decide", params);
      this.decided.add(this.at);
      [this.at, this.reading] = [this.at + 1, 0];
    };
    const accept = () => decide({ ...shown, fingerprint: step.fingerprint });
    const mend = async () => {
      const options = { title: `Formula of ${step.id}`, prompt: "Enter writes it, unreviewed.", value: step.formula };
      const formula = await answered(vscode.window.showInputBox({ ...options, ignoreFocusOut: true }));
      await this.server.request("stlsmith/review/mend", { ...requirement, formula });
      this.reading = 0;
    };
    const verify = async () => {
      const method = await choose(`How is ${step.id} verified?`, METHODS, String);
      await decide({ ...shown, fingerprint: step.fingerprint, verify: method });
    };
    const edit = async () => {
      const now = await this.server.request<Drafts>("stlsmith/review/drafts", requirement);
      await showSource(this.file, { selection: this.rangeOf(now) });
    };
    const next = () => this.go(this.at, this.reading + 1);
    return [
      ...(step.canAccept ? [{ key: "a", label: "Accept", action: this.writing(accept, false) }] : []),
      { key: "m", label: "Mend", action: this.writing(mend) },
      ...(readings > 1 ? [{ key: "n", label: "Next reading", action: next }] : []),
      ...(drafts.canVerify ? [{ key: "v", label: "Verified another way", action: this.writing(verify) }] : []),
      { key: "e", label: "Edit in the file", action: edit },
      ...this.moves(),
    ];
  }

  /** It counts once, and only for the requirement and the reading that were on show when it was offered. */
  private writing(write: () => Promise<void>, asks = true): Action {
    const { at, reading } = this;
    return async () => {
      if (this.isWriting || at !== this.at || reading !== this.reading) return;
      this.isWriting = true;
      try {
        await write();
      } finally {
        this.isWriting = false;
        if (!this.showing.token.isCancellationRequested) {
          // A key that is pressed while the focus moves is lost, so it moves only after a question took it.
          if (asks) this.panel.focus();
          void this.show(true);
        }
      }
    };
  }

  private moves(): Button<Action>[] {
    const to = (at: number) => () => this.isWriting || this.go(at);
    return [
      ...(this.at < this.queue.length ? [{ key: "s", label: "Skip", action: to(this.at + 1) }] : []),
      ...(this.at > 0 ? [{ key: "b", label: "Back", action: to(this.at - 1) }] : []),
      { key: "q", label: "Quit", action: () => this.quit() },
    ];
  }

  private ending(): Page<Action> {
    const note = `${this.decided.size} decided, ${this.queue.length - this.decided.size} skipped.`;
    return { heading: "The review is finished", note: `${note} Save the file to keep them.`, keys: this.moves() };
  }

  private async quit(): Promise<void> {
    this.panel.dispose();
    await showSource(this.file);
  }

  private reveal(drafts: Drafts): void {
    for (const editor of vscode.window.visibleTextEditors) {
      // An editor that is being typed in must not jump.
      if (editor.document.uri.toString() !== this.file.toString() || editor === vscode.window.activeTextEditor)
        continue;
      editor.revealRange(this.rangeOf(drafts), vscode.TextEditorRevealType.InCenter);
    }
  }

  private rangeOf({ range: { end } }: Drafts): vscode.Range {
    return new vscode.Range(end.line, end.character, end.line, end.character);
  }
}
