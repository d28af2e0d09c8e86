package lsp

import (
	"fmt"
	"regexp"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func (s *server) hover(r request, params *protocol.HoverParams) (any, error) {
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return nil, nil
	}
	doc, at := analysis.Hover(q.Snapshot, q.file, q.offset(params.Position))
	if doc == nil {
		return nil, nil
	}
	return protocol.Hover{Contents: markup(doc, s.client.markdownHover), Range: new(rangeOf(at))}, nil
}

func markup(doc *analysis.Doc, markdown bool) *protocol.MarkupContent {
	if !markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: doc.Render(analysis.PlainText)}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: doc.Render(analysis.Markup{
		Text:   escapeMarkdown,
		Strong: func(s string) string { return "**" + escapeMarkdown(s) + "**" },
		Code:   codeSpan,
		Link: func(name string, to analysis.Location) string {
			return fmt.Sprintf("[%s](%s#L%d)", escapeMarkdown(name), linkEscapes.Replace(string(uriOf(to.Path))), to.Range.Start.Line+1)
		},
	})}
}

var (
	// Only what could make a link, an image, HTML, emphasis or a heading is
	// escaped, because Neovim shows the backslashes.
	markdownEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`", `*`, `\*`, `[`, `\[`, `]`, `\]`, `<`, `\<`, `~`, `\~`, `|`, `\|`, `&#`, `\&#`)
	markdownOpeners = regexp.MustCompile(`(?m)^[ \t]*(#|>|=+[ \t]*$|-+[ \t]*$)|\b_`)
	linkEscapes     = strings.NewReplacer("(", "%28", ")", "%29")
)

// escapeMarkdown keeps text from users' files text.
func escapeMarkdown(s string) string {
	var escaped strings.Builder
	for line := range strings.Lines(markdownEscapes.Replace(s)) {
		// The pattern is slow, and a completion has kilobytes of descriptions.
		if start := strings.TrimLeft(line, " \t"); strings.Contains(line, "_") || strings.IndexAny(start, "#>=-") == 0 {
			line = markdownOpeners.ReplaceAllStringFunc(line, func(opener string) string { return `\` + strings.TrimLeft(opener, " \t") })
		}
		escaped.WriteString(line)
	}
	return escaped.String()
}

func codeSpan(code string) string {
	fence := "`"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	if code = strings.Join(strings.FieldsFunc(code, func(r rune) bool { return r == '\n' || r == '\r' }), " "); len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

// inert keeps a message from holding a link: VS Code would make a command of one.
func inert(message string) string { return strings.ReplaceAll(message, "](", "] (") }
