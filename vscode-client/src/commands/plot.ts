import * as vscode from "vscode";
import { reason } from "../messages";
import type { Page } from "../page";
import type { Action, PlotPanel } from "../panel";
import type { Plot, PlotQuery, RequirementParams } from "../protocol";
import type { Server } from "../server";

export type PlotTarget = RequirementParams & { trace?: string };

/** Plots a requirement on a log, and asks again whenever the view zooms or the formula or log changes. */
export function showPlot(server: Server, panel: PlotPanel, requirement: PlotTarget): void {
  let post: (page: Page<Action>) => void;
  let latest: PlotQuery | undefined;
  let pending: vscode.CancellationTokenSource | undefined;

  async function query(wanted: PlotQuery): Promise<void> {
    latest = wanted;
    pending?.cancel();
    pending = new vscode.CancellationTokenSource();
    const { token } = pending;
    const page = await server.request<Plot>("stlsmith/plot", { ...requirement, ...wanted }, token).then(
      (plot): Page<Action> => ({ plot, live: true }),
      // The old plot goes too: it would show a formula or a log that is no longer there.
      (error): Page<Action> => ({ heading: requirement.id, note: reason(error) }),
    );
    if (!token.isCancellationRequested) post(page);
  }

  const changes = server.onPlotChanged((uri) => {
    if (latest && uri === requirement.uri) void query(latest);
  });
  panel.show({
    title: `Plot: ${requirement.id}`,
    query,
    open(postPage, width) {
      post = postPage;
      void query({ width });
    },
    dispose() {
      changes.dispose();
      pending?.cancel();
    },
  });
}
