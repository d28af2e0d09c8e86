import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";

/** Returns the program to run: the one that `crd-ls.path` names, or else the extension's own. */
export function serverBinary(extensionPath: string): string {
  const setting = vscode.workspace.getConfiguration("crd-ls").get<string | null>("path")?.trim();
  if (!setting) {
    return path.join(extensionPath, process.platform === "win32" ? "crd-ls.exe" : "crd-ls");
  }
  if (/^~[\\/]/.test(setting)) {
    return path.join(homedir(), setting.slice(2));
  }
  if (path.isAbsolute(setting) || path.basename(setting) === setting) {
    return setting;
  }
  // Even a user's own relative path would let an untrusted folder supply the program.
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) {
    throw new Error(`the relative path ${setting} needs a trusted folder`);
  }
  return path.join(folder.uri.fsPath, setting);
}
