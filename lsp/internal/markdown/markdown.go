// Package markdown writes text from users' files for an editor to render.
//
// Invariant: of the markup in such text only code counts. It never makes a link, an image or HTML.
package markdown

import (
	"regexp"
	"strings"
)

var (
	// Only what could make a link, an image, HTML, emphasis, a heading or a table is
	// escaped, because Neovim shows the backslashes.
	escapes    = strings.NewReplacer(`\`, `\\`, "`", "\\`", `*`, `\*`, `[`, `\[`, `]`, `\]`, `<`, `\<`, `~`, `\~`, `|`, `\|`, `&#`, `\&#`)
	emphasis   = regexp.MustCompile(`\b_`)
	opener     = regexp.MustCompile(`^(?:#|>|=+\s*$|:?-+:?\s*$)`)
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Escape keeps all of a text text.
func Escape(s string) string { return escapeOpeners(escapeInline(lineBreaks.Replace(s))) }

func escapeInline(s string) string {
	// The pattern is slow, and a completion has kilobytes of descriptions.
	if s = escapes.Replace(s); !strings.Contains(s, "_") {
		return s
	}
	return emphasis.ReplaceAllLiteralString(s, `\_`)
}

// escapeOpeners is for the signs that count only at the start of a line.
func escapeOpeners(s string) string {
	var escaped strings.Builder
	for line := range strings.Lines(s) {
		if start := strings.TrimLeft(line, " \t"); opener.MatchString(start) {
			line = `\` + start
		}
		escaped.WriteString(line)
	}
	return escaped.String()
}

// Code returns a code span.
func Code(code string) string {
	fence := fenceFor(code, "`")
	if code = strings.Join(strings.FieldsFunc(code, func(r rune) bool { return r == '\n' || r == '\r' }), " "); len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

// fenceFor returns backticks that some code does not hold, and at least the shortest.
func fenceFor(code, shortest string) string {
	longest := 0
	for _, run := range backticks.FindAllString(code, -1) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", max(longest+1, len(shortest)))
}

// Prose is [Escape] for a description, whose code spans and blocks of code stay what they are.
func Prose(s string) string {
	var out strings.Builder
	for _, b := range blocksOf(s) {
		if !b.isCode {
			out.WriteString(escapeOpeners(withSpans(dedented(b.text), escapeInline, Code)))
			continue
		}
		// A fence counts only at the start of a line, and the text may follow a label.
		fence := fenceFor(b.text, "```")
		out.WriteString("\n" + fence + "\n" + strings.TrimRight(b.text, "\n") + "\n" + fence + "\n")
	}
	return out.String()
}

// Plain returns a description without the backticks that mark its code.
func Plain(s string) string {
	var out strings.Builder
	same := func(s string) string { return s }
	for _, b := range blocksOf(s) {
		if !b.isCode {
			b.text = withSpans(b.text, same, same)
		}
		out.WriteString(b.text)
	}
	return out.String()
}
