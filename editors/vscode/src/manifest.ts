import path from "node:path";
import type * as vscode from "vscode";

const identityKey = /^(apiVersion|kind):/m;
const manifestLikeNames = /^(kustomization\.ya?ml|\.crd-ls\.yaml)$/;

/**
 * Whether typing in a document gets the extension's help. It cannot ask the
 * server, since the answer is needed before the next key.
 */
export function isManifest(document: vscode.TextDocument): boolean {
  return (
    document.languageId === "yaml" &&
    (manifestLikeNames.test(path.posix.basename(document.uri.path)) || identityKey.test(document.getText()))
  );
}
