package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

var symbolKinds = map[analysis.SymbolSort]protocol.SymbolKind{
	analysis.SymbolObject: protocol.SymbolKindObject,
	analysis.SymbolKind:   protocol.SymbolKindClass,
	analysis.SymbolField:  protocol.SymbolKindProperty,
}

func (s *server) documentSymbol(r request, params *protocol.DocumentSymbolParams) (any, error) {
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return nil, nil
	}
	symbols := analysis.Outline(q.Snapshot, q.file)
	writer := symbolWriter{s.client.outlineObjects}
	if !s.client.symbolTree {
		return each(symbols, writer.flat), nil
	}
	return each(symbols, writer.tree), nil
}

func (s *server) workspaceSymbol(r request, params *protocol.WorkspaceSymbolParams) (any, error) {
	r.release()
	sessions, err := s.allSessions(r)
	var symbols []analysis.Symbol
	for _, ses := range sessions {
		symbols = append(symbols, ses.analyzer.Symbols(r, ses.Snapshot(), params.Query)...)
	}
	return each(symbols, symbolWriter{s.client.workspaceObjects}.flat), err
}

type symbolWriter struct{ hasObjects bool }

func (w symbolWriter) kind(symbol analysis.Symbol) protocol.SymbolKind {
	if symbol.Sort == analysis.SymbolObject && !w.hasObjects {
		return protocol.SymbolKindVariable
	}
	return symbolKinds[symbol.Sort]
}

func (w symbolWriter) tree(symbol analysis.Symbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name: symbol.Name, Detail: &symbol.Detail, Kind: w.kind(symbol),
		Range: rangeOf(symbol.Range), SelectionRange: rangeOf(symbol.Selection), Children: each(symbol.Children, w.tree),
	}
}

func (w symbolWriter) flat(symbol analysis.Symbol) protocol.SymbolInformation {
	return protocol.SymbolInformation{
		BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: w.kind(symbol), ContainerName: &symbol.Detail},
		Location:              locationOf(symbol.Location),
	}
}
