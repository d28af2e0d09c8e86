// Read-only documents: the CRDs that templates give, and what builds apply. Each one's URI says what it shows.
import path from "node:path";
import * as vscode from "vscode";
import { derivedCRDRequest, renderRequest, type Templates } from "./protocol.ts";
import type { Server } from "./server.ts";
import { KindItem } from "./tree.ts";

const scheme = "crd-ls";
const rendered = ".rendered.yaml";

export function registerViews(server: Server): vscode.Disposable {
  const stale = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    stale,
    server.onDidChange(() => {
      if (server.state.name !== "running") return;
      for (const { uri } of vscode.workspace.textDocuments) {
        if (uri.scheme === scheme) stale.fire(uri);
      }
    }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: stale.event,
      async provideTextDocumentContent(uri, token) {
        const client = await server.client();
        const request = uri.path.endsWith(rendered) ? renderRequest : derivedCRDRequest;
        const { text } = await client.sendRequest(request, JSON.parse(uri.query) as Templates, token);
        return text;
      },
    }),
  );
}

/** Opens the CRD of a code lens, of a row of the tree, or else of the active file. */
export async function showDerivedCRD(source?: Templates | KindItem): Promise<void> {
  const templates =
    source instanceof KindItem ? { uri: source.kind.location.uri, kind: source.kind.kind } : (source ?? activeFile());
  const name = templates.kind ?? path.posix.parse(vscode.Uri.parse(templates.uri).path).name;
  await show(`${name}.crd.yaml`, templates);
}

/** Opens what is applied from the active file, or from the builds that use it. */
export async function showRendered(): Promise<void> {
  const file = activeFile();
  await show(path.posix.parse(vscode.Uri.parse(file.uri).path).name + rendered, file);
}

async function show(name: string, source: Templates): Promise<void> {
  const uri = vscode.Uri.from({ scheme, path: name, query: JSON.stringify(source, ["uri", "kind"]) });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
}

function activeFile(): Templates {
  const uri = vscode.window.activeTextEditor?.document.uri;
  if (!uri || uri.scheme === scheme) {
    throw new Error("Open a file of the workspace first.");
  }
  return { uri: uri.toString() };
}
