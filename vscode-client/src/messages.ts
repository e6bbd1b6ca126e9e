import * as vscode from "vscode";

/** VS Code turns `[text](command:…)` in a notification into a link; a file or column name must stay text. */
export function plain(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}

/** In a list or the status bar, VS Code would draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return plain(text).replaceAll("$(", "$\u200b(");
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Wraps something that the user asked for, so that a failure is shown and a cancellation is not. */
export function reportingErrors<Args extends unknown[]>(action: (...args: Args) => unknown) {
  return async (...args: Args): Promise<void> => {
    try {
      await action(...args);
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) void vscode.window.showErrorMessage(plain(reason(error)));
    }
  };
}
