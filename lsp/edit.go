package lsp

import (
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// workspaceEdit converts edits, by file. With their versions a client can refuse them if the user has typed on.
func (s *server) workspaceEdit(q *query, edits map[string][]text.Edit) *protocol.WorkspaceEdit {
	address := func(path string) uri.URI {
		if path == q.file.Path { // as the client spells it
			return q.address
		}
		return uriOf(path)
	}
	if !s.client.versionedEdits {
		changes := map[uri.URI][]protocol.TextEdit{}
		for path, inFile := range edits {
			changes[address(path)] = each(inFile, editOf)
		}
		return &protocol.WorkspaceEdit{Changes: changes}
	}
	return &protocol.WorkspaceEdit{DocumentChanges: each(schema.SortedKeys(edits), func(path string) protocol.DocumentChange {
		change := &protocol.TextDocumentEdit{Edits: each(edits[path], func(e text.Edit) protocol.TextDocumentEditElement { return new(editOf(e)) })}
		change.TextDocument.URI = address(path)
		if f := q.File(path); f != nil && f.Open {
			change.TextDocument.Version = new(f.Version)
		}
		return change
	})}
}
