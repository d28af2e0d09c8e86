package lsp

import (
	"cmp"
	"errors"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func (s *server) render(r request, params *protocol.TextDocumentIdentifier) (any, error) {
	q := s.query(r, params.URI)
	if q == nil {
		return nil, failed(errors.New("this file is in no workspace"))
	}
	var text strings.Builder
	for _, rendering := range analysis.Render(r, q.Snapshot, q.file.Path) {
		text.WriteString(rendering.Text)
	}
	return map[string]string{"text": cmp.Or(text.String(), "# No overlay or application applies anything from this file.\n")}, r.Err()
}
