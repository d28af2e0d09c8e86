// VS Code takes the first suggestion on Enter or Tab. These keep it from replacing what was typed in a manifest.
import * as vscode from "vscode";
import type { CompletionMiddleware } from "vscode-languageclient/node";
import { isManifest } from "./manifest.ts";

/** A filter text that nothing typed can match. */
const unmatchable = "\0";

/** Opens suggestions as typing does: with nothing to offer, it shows nothing. */
export async function suggest(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
}

export const guardTypedText: CompletionMiddleware = {
  async provideCompletionItem(document, position, context, token, next) {
    const line = document.lineAt(position).text.slice(0, position.character);
    const answer = await next(document, position, context, token);
    const items = (Array.isArray(answer) ? answer : answer?.items) ?? [];
    if (!isManifest(document)) return answer;
    const offers = freeValuesLast(items, line, position);
    if (offers.some(isFree)) reopenAfterNextLetter();
    return [...offers, ...noWords(line, position)];
  },
};

function isFree({ kind }: vscode.CompletionItem): boolean {
  return kind === vscode.CompletionItemKind.Value;
}

/** A letter closes a list of free values, which fits only the text before it. */
function reopenAfterNextLetter(): void {
  const listener = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
    if (!change || document !== vscode.window.activeTextEditor?.document) return;
    listener.dispose();
    if (change.rangeLength === 0 && /^[\w./-]$/.test(change.text)) void suggest();
  });
}

/** VS Code offers the words of the file when no extension has an item, even one that it cannot show. */
function noWords(line: string, position: vscode.Position): vscode.CompletionItem[] {
  if (line.trim() === "") return []; // there it would be shown
  const hidden = new vscode.CompletionItem(" ");
  hidden.insertText = line;
  hidden.filterText = unmatchable;
  hidden.range = new vscode.Range(position.with({ character: 0 }), position);
  return [hidden];
}

/**
 * Where any text is valid, the typed text itself is the first item, so another must be picked to be taken.
 * VS Code filters an open list without asking again, so these items match only the text that they were made for.
 */
function freeValuesLast(
  items: vscode.CompletionItem[],
  line: string,
  position: vscode.Position,
): vscode.CompletionItem[] {
  const free = items.filter(isFree);
  const span = free[0]?.range;
  if (!span) return items;
  const range = new vscode.Range("start" in span ? span.start : span.inserting.start, position);
  const typed = line.slice(range.start.character);
  const others = items.filter((item) => !free.includes(item));
  const matching = free.filter(({ filterText }) => filterText !== typed && filterText?.startsWith(typed));
  for (const item of matching) item.filterText = typed || unmatchable;
  if (typed === "" || matching.length === 0) return [...others, ...matching];
  const asTyped = new vscode.CompletionItem({ label: typed, description: "as typed" }, vscode.CompletionItemKind.Text);
  asTyped.range = range;
  asTyped.sortText = "!";
  asTyped.preselect = true;
  asTyped.command = { title: "Next", command: "jumpToNextSnippetPlaceholder" }; // what Tab would have done
  return [asTyped, ...others, ...matching];
}
