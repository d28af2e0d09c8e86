import * as vscode from "vscode";
import { count } from "./count.ts";
import type { Inventory } from "./protocol.ts";
import type { Server } from "./server.ts";

/** Shows the number of kinds and the Kubernetes version, or why there are none. */
export function registerStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "crd-ls";
  const listener = server.onDidChange(() => {
    const { state } = server;
    item.backgroundColor =
      state.name === "stopped" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    item.command = state.name === "running" ? "crd-ls.kinds.focus" : "crd-ls.showLog";
    switch (state.name) {
      case "starting":
        item.text = "$(loading~spin) crd-ls";
        item.tooltip = "The crd-ls server is starting.";
        break;
      case "running":
        item.text = `$(symbol-class) ${summary(state.inventory)}`;
        item.tooltip = "crd-ls: show the kinds that the workspace defines.";
        break;
      case "stopped":
        item.text = "$(error) crd-ls stopped";
        item.tooltip = state.why;
        break;
    }
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}

/** There is no version until a folder or a file is open. */
function summary({ kinds, kubernetesVersion }: Inventory): string {
  return count(kinds.length, "kind") + (kubernetesVersion && ` · Kubernetes ${kubernetesVersion}`);
}
