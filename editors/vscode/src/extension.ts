import * as vscode from "vscode";
import { ExecuteCommandRequest, type Location, type Position } from "vscode-languageclient/node";
import { registerHighlighting } from "./highlighting.ts";
import { registerIndentation } from "./indentation.ts";
import { newInstance } from "./instance.ts";
import { toLocation, toPosition } from "./locations.ts";
import { importCommand } from "./protocol.ts";
import { Server } from "./server.ts";
import { registerStatusItem } from "./status.ts";
import { suggest } from "./suggestions.ts";
import { type KindItem, registerKindsTree } from "./tree.ts";
import { registerViews, showDerivedCRD, showRendered } from "./views.ts";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("crd-ls", { log: true });
  const server = new Server(context.extensionPath, log);
  const { registerCommand } = vscode.commands;
  context.subscriptions.push(
    log,
    registerStatusItem(server),
    registerKindsTree(server),
    registerViews(server),
    registerHighlighting(),
    registerIndentation(),
    registerCommand("crd-ls.suggest", suggest),
    registerCommand("crd-ls.showDerivedCRD", showDerivedCRD),
    registerCommand("crd-ls.showRendered", showRendered),
    registerCommand("crd-ls.showInstances", showInstances),
    registerCommand("crd-ls.newInstance", async (row?: KindItem) => newInstance(await server.client(), row)),
    registerCommand("crd-ls.importSchemas", () => importSchemas(server)),
    registerCommand("crd-ls.restart", () => {
      server.restart();
    }),
    registerCommand("crd-ls.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("crd-ls.path")) server.restart();
      else if (change.affectsConfiguration("crd-ls")) void server.announceSettings();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (server.state.name === "stopped") server.restart();
    }),
  );
  void vscode.commands.executeCommand("setContext", "crd-ls.active", true);
  running = server;
  server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function showInstances(lens: { uri: string; position: Position; locations: Location[] }): Promise<void> {
  await vscode.commands.executeCommand(
    "editor.action.showReferences",
    vscode.Uri.parse(lens.uri),
    toPosition(lens.position),
    lens.locations.map(toLocation),
  );
}

/** The server reports progress and the outcome itself. */
async function importSchemas(server: Server): Promise<void> {
  const client = await server.client();
  await client.sendRequest(ExecuteCommandRequest.type, { command: importCommand, arguments: [{}] });
}
