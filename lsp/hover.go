package lsp

import (
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/lsp/internal/markdown"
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
	return protocol.Hover{Contents: render(doc, s.client.markdownHover), Range: new(rangeOf(at))}, nil
}

// markup renders the doc of a completion, without what the item's detail says right above it.
func markup(doc *analysis.Doc, asMarkdown bool) *protocol.MarkupContent {
	rest := *doc
	rest.Type, rest.Required = "", false
	return render(&rest, asMarkdown)
}

var linkEscapes = strings.NewReplacer("(", "%28", ")", "%29")

func render(doc *analysis.Doc, asMarkdown bool) *protocol.MarkupContent {
	if !asMarkdown {
		plain := analysis.PlainText
		plain.Text = markdown.Plain
		return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: doc.Render(plain)}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: doc.Render(analysis.Markup{
		Text:   markdown.Prose,
		Strong: func(s string) string { return "**" + markdown.Escape(s) + "**" },
		Code:   markdown.Code,
		Link: func(name string, to analysis.Location) string {
			return fmt.Sprintf("[%s](%s#L%d)", markdown.Escape(name), linkEscapes.Replace(string(uriOf(to.Path))), to.Range.Start.Line+1)
		},
	})}
}
