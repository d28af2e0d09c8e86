import * as vscode from "vscode";
import { embeddedTokens, tokenTypes } from "./embedded.ts";

/** Colours the code that YAML's own grammar takes for strings. */
export function registerHighlighting(): vscode.Disposable {
  const provider: vscode.DocumentSemanticTokensProvider = {
    provideDocumentSemanticTokens(document) {
      const builder = new vscode.SemanticTokensBuilder();
      for (const { line, column, length, type } of embeddedTokens(document.getText())) {
        builder.push(line, column, length, tokenTypes.indexOf(type));
      }
      return builder.build();
    },
  };
  const legend = new vscode.SemanticTokensLegend([...tokenTypes]);
  return vscode.languages.registerDocumentSemanticTokensProvider("yaml", provider, legend);
}
