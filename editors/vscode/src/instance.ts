import * as vscode from "vscode";
import type { Client } from "./client.ts";
import { type KindName, knownKindsRequest, skeletonRequest } from "./protocol.ts";
import type { KindItem } from "./tree.ts";

/** Adds an instance of a kind to the active YAML file, or to a new one. */
export async function newInstance(client: Client, row?: KindItem): Promise<void> {
  const name = await pickKind(client, row);
  if (!name) return;
  // From the tree, the active file is likely to be the template, and no place for an instance.
  const editor = (row ? undefined : activeYAMLEditor()) ?? (await newYAMLEditor());
  const { document } = editor;
  const { snippet } = await client.sendRequest(skeletonRequest, {
    apiVersion: name.apiVersion,
    kind: name.kind,
    uri: row?.kind.location.uri ?? document.uri.toString(),
  });
  // A snippet takes on the indentation of its line, so it must start on an empty one.
  const lastLine = () => document.lineAt(document.lineCount - 1);
  if (lastLine().text !== "") {
    await editor.edit((edit) => {
      edit.insert(lastLine().range.end, "\n");
    });
  }
  const separator = /(^|^---|\n---)\s*$/.test(document.getText()) ? "" : "---\n";
  await editor.insertSnippet(new vscode.SnippetString(separator + snippet), lastLine().range.end);
}

async function pickKind(client: Client, row?: KindItem): Promise<KindName | undefined> {
  if (row) {
    const { group, kind, versions } = row.kind;
    const names = versions.map((version) => ({ apiVersion: `${group}/${version}`, kind }));
    return names.length === 1 ? names[0] : pick(names);
  }
  return pick(await client.sendRequest(knownKindsRequest, {}));
}

function pick(names: KindName[]): Thenable<KindName | undefined> {
  return vscode.window
    .showQuickPick(
      names.map((name) => ({ label: name.kind, description: name.apiVersion, name })),
      { placeHolder: "The kind of the new instance", matchOnDescription: true },
    )
    .then((item) => item?.name);
}

function activeYAMLEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  const writable = editor?.document.uri.scheme === "file" || editor?.document.isUntitled;
  return writable && editor.document.languageId === "yaml" ? editor : undefined;
}

async function newYAMLEditor(): Promise<vscode.TextEditor> {
  return vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "yaml" }));
}
