package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func (s *server) definition(r request, params *protocol.DefinitionParams) (any, error) {
	if q := s.query(r, params.TextDocument.URI); q != nil {
		if at, ok := analysis.Definition(q.Snapshot, q.file, q.offset(params.Position)); ok {
			return []protocol.Location{locationOf(at)}, nil
		}
	}
	return nil, nil
}

func (s *server) references(r request, params *protocol.ReferenceParams) (any, error) {
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return nil, nil
	}
	found, err := analysis.References(r, q.Snapshot, q.file, q.offset(params.Position), params.Context.IncludeDeclaration)
	return each(found, locationOf), err
}
