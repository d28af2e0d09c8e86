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
	if !s.client.symbolTree {
		return each(symbols, flatSymbol), nil
	}
	return each(symbols, treeSymbol), nil
}

func (s *server) workspaceSymbol(r request, params *protocol.WorkspaceSymbolParams) (any, error) {
	r.release()
	sessions, err := s.allSessions(r)
	var symbols []analysis.Symbol
	for _, ses := range sessions {
		symbols = append(symbols, ses.analyzer.Symbols(r, ses.Snapshot(), params.Query)...)
	}
	return each(symbols, flatSymbol), err
}

func treeSymbol(symbol analysis.Symbol) protocol.DocumentSymbol {
	return protocol.DocumentSymbol{
		Name: symbol.Name, Detail: &symbol.Detail, Kind: symbolKinds[symbol.Sort],
		Range: rangeOf(symbol.Range), SelectionRange: rangeOf(symbol.Selection), Children: each(symbol.Children, treeSymbol),
	}
}

func flatSymbol(symbol analysis.Symbol) protocol.SymbolInformation {
	return protocol.SymbolInformation{
		BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbolKinds[symbol.Sort], ContainerName: &symbol.Detail},
		Location:              locationOf(symbol.Location),
	}
}
