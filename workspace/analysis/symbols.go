package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/ide"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Symbol is an entry in an outline.
type Symbol struct {
	Name, Detail string
	Sort         SymbolSort
	// Location is all of it, and Selection its name.
	Location
	Selection text.Range
	Children  []Symbol
}

// SymbolSort says what a symbol is.
type SymbolSort int

// The sorts of symbol.
const (
	SymbolObject = SymbolSort(ide.SymbolObject)
	SymbolKind   = SymbolSort(ide.SymbolKind)
	SymbolField  = SymbolSort(ide.SymbolField)
)

// Outline returns the objects of a manifest file, with their fields.
func Outline(s *workspace.Snapshot, f *workspace.File) []Symbol {
	return each(ide.Outline(ask(context.Background(), s), f.Path), publicSymbol)
}

// Symbols returns the workspace's kinds and objects that match a query, up to a bound.
func (a *Analyzer) Symbols(ctx context.Context, s *workspace.Snapshot, query string) []Symbol {
	return each(ide.Symbols(ask(ctx, s), query), publicSymbol)
}

func publicSymbol(s ide.Symbol) Symbol {
	return Symbol{s.Name, s.Detail, SymbolSort(s.Sort), Location(s.Location), s.Selection, each(s.Children, publicSymbol)}
}
