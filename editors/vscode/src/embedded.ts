// Finds the Rego in ConstraintTemplates and the CEL in ResourceGraphDefinitions, and splits it into tokens.
// An injected TextMate grammar cannot know a document's kind, and would colour every YAML file.

export const tokenTypes = ["comment", "string", "number", "keyword", "function", "variable", "operator"] as const;

export interface Token {
  line: number;
  column: number;
  length: number;
  type: (typeof tokenTypes)[number];
}

type Lexeme = Omit<Token, "line">;

/** Returns a pattern with one group for each token type. */
function lexicon(patterns: { comment: string; string: string; keywords: string }): RegExp {
  const byType: Record<Token["type"], string> = {
    comment: patterns.comment,
    string: patterns.string,
    number: String.raw`\d[\w.]*`,
    keyword: String.raw`(?<!\.)(?:${patterns.keywords.replaceAll(" ", "|")})\b`,
    function: String.raw`\w+(?=\()`,
    variable: String.raw`\w+`,
    operator: String.raw`\S`,
  };
  return new RegExp(tokenTypes.map((type) => `(?<${type}>${byType[type]})`).join("|"), "gu");
}

const rego = lexicon({
  comment: "#.*",
  string: String.raw`"(?:\\.|[^"\\])*"|` + "`[^`]*`",
  keywords: "as contains default else every false if import in not null package some true with",
});

const cel = lexicon({
  comment: "//.*",
  // In quoted YAML, the quotes of a CEL string are escaped or doubled.
  string: String.raw`\\".*?\\"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`,
  keywords: "false in null true",
});

function* lex(language: RegExp, text: string, from: number): Generator<Lexeme> {
  for (const { 0: lexeme, index, groups } of text.slice(from).matchAll(language)) {
    const type = tokenTypes.find((name) => groups?.[name] !== undefined) ?? "operator";
    yield { column: from + index, length: lexeme.length, type };
  }
}

/** Returns the tokens of the code in a YAML file, in order. */
export function* embeddedTokens(text: string): Generator<Token> {
  let firstLine = 0;
  for (const document of text.split(/^(?=---(?:\s|$))/m)) {
    const lines = document.split(/\r?\n/);
    const kind = /^kind:\s*["']?(\w+)/m.exec(document)?.[1];
    if (kind === "ConstraintTemplate") yield* regoTokens(lines, firstLine);
    if (kind === "ResourceGraphDefinition") yield* celTokens(lines, firstLine);
    firstLine += lines.length - 1;
  }
}

/** Rego is the block scalar of `rego`, and each one listed under `libs`. */
function* regoTokens(lines: string[], firstLine: number): Generator<Token> {
  let key: string | undefined;
  let block: { indent: number; isRego: boolean } | undefined;
  for (const [index, text] of lines.entries()) {
    const indent = text.search(/\S/);
    if (indent < 0) continue;
    if (block && indent > block.indent) {
      if (!block.isRego) continue;
      for (const lexeme of lex(rego, text, indent)) yield { line: firstLine + index, ...lexeme };
      continue;
    }
    const entry = /^([\s-]*)(\w+):/.exec(text);
    key = entry?.[2] ?? key;
    const opensBlock = /[:-]\s+[|>][-+\d]*\s*(#.*)?$/.test(text);
    block = opensBlock ? { indent: entry?.[1]?.length ?? indent, isRego: key === "rego" || key === "libs" } : undefined;
  }
}

/** An expression may go on over the lines that are indented at least as far as its first. */
function* celTokens(lines: string[], firstLine: number): Generator<Token> {
  let depth = 0;
  let openedAtIndent = 0;
  for (const [index, text] of lines.entries()) {
    const line = firstLine + index;
    const indent = text.search(/\S/);
    if (indent < 0 || text[indent] === "#") continue;
    if (indent < openedAtIndent || /^[\s-]*[\w./-]+:(\s|$)/.test(text)) depth = 0;
    let column = 0;
    do {
      if (depth === 0) {
        column = text.indexOf("${", column);
        if (column < 0) break;
        yield { line, column, length: 2, type: "keyword" };
        [column, depth, openedAtIndent] = [column + 2, 1, indent];
      }
      for (const lexeme of lex(cel, text, column)) {
        if (text[lexeme.column] === "{") depth++;
        if (text[lexeme.column] === "}") depth--;
        yield { line, ...lexeme, type: depth === 0 ? "keyword" : lexeme.type };
        column = lexeme.column + lexeme.length;
        if (depth === 0) break;
      }
    } while (depth === 0);
  }
}
