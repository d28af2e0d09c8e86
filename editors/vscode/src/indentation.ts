// VS Code's own rules for YAML only copy the indentation of the line above.
import * as vscode from "vscode";
import { isManifest } from "./manifest.ts";

const key = String.raw`(?:"[^"]*"|'[^']*'|[^\s"'#{[-](?:[^\s]|\s(?!#))*?) *:`;
const anchorsAndTags = String.raw`(?: +[&!]\S+)*`;
const textHeader = String.raw` +[|>][-+\d]*`;
const lineEnd = String.raw`(?: +#.*)?\s*$`;
const opensBlock = `${anchorsAndTags}(?:${textHeader})?${lineEnd}`;

/** The rules for a key that stands so many columns right of its line's indentation, because of dashes. */
function rulesFor(hang: number): vscode.OnEnterRule[] {
  const start = hang === 0 ? String.raw`^\s*` : String.raw`^\s*-[- ]{${hang - 2}} `;
  const appendText = " ".repeat(hang);
  const { Indent, None } = vscode.IndentAction;
  return [
    { beforeText: new RegExp(start + key + opensBlock), action: { indentAction: Indent, appendText } },
    { beforeText: new RegExp(`${start}${key} `), action: { indentAction: None, appendText } },
  ];
}

const itemOpensText: vscode.OnEnterRule = {
  beforeText: new RegExp(String.raw`^\s*-${anchorsAndTags}${textHeader}${lineEnd}`),
  action: { indentAction: vscode.IndentAction.Indent },
};

const onEnterRules = [itemOpensText, ...[0, 2, 3, 4].flatMap(rulesFor)];

/** Makes Enter go where the next key belongs. Rules are for a whole language, so they hold only while a manifest is active. */
export function registerIndentation(): vscode.Disposable {
  let rules: vscode.Disposable | undefined;
  const update = () => {
    const document = vscode.window.activeTextEditor?.document;
    if (document && isManifest(document)) {
      rules ??= vscode.languages.setLanguageConfiguration("yaml", { onEnterRules });
    } else {
      rules?.dispose();
      rules = undefined;
    }
  };
  update();
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeTextDocument(update),
    vscode.workspace.onDidOpenTextDocument(update), // also when the language is changed
    { dispose: () => void rules?.dispose() },
  );
}
