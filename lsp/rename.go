package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func (s *server) prepareRename(r request, params *protocol.PrepareRenameParams) (any, error) {
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return nil, nil
	}
	at, name, err := analysis.PrepareRename(q.Snapshot, q.file, q.offset(params.Position))
	if err != nil {
		return nil, failed(err)
	}
	return protocol.PrepareRenamePlaceholder{Range: rangeOf(at), Placeholder: name}, nil
}

func (s *server) rename(r request, params *protocol.RenameParams) (any, error) {
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return nil, nil
	}
	edits, err := analysis.Rename(r, q.Snapshot, q.file, q.offset(params.Position), params.NewName)
	if err != nil {
		return nil, failed(err)
	}
	return s.workspaceEdit(q, edits), nil
}
