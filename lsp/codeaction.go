package lsp

import (
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func (s *server) codeAction(r request, params *protocol.CodeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	q := s.query(r, params.TextDocument.URI)
	if only := params.Context.Only; q == nil || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	for _, fix := range analysis.Fixes(q.Snapshot, q.file, spanOf(q.mapper(), params.Range)) {
		action := protocol.CodeAction{Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix)}
		for _, d := range params.Context.Diagnostics {
			if d.Range == rangeOf(fix.Range) && d.Code == protocol.String(fix.Code) {
				action.Diagnostics = append(action.Diagnostics, d)
			}
		}
		if gvk := fix.Import; gvk != nil {
			argument := importParams{URI: params.TextDocument.URI, Kinds: []string{gvk.GroupVersion().String() + "/" + gvk.Kind}}
			action.Command = protocol.Command{Title: fix.Title, Command: importCommand, Arguments: []protocol.LSPAny{anyOf(argument)}}
		} else {
			action.IsPreferred = new(true)
			action.Edit = &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{params.TextDocument.URI: each(fix.Edits, editOf)}}
		}
		actions = append(actions, action)
	}
	return actions, nil
}
