package analysis

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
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
	SymbolObject SymbolSort = iota
	SymbolKind
	SymbolField
)

const (
	outlineDepth = 6
	maxSymbols   = 500
)

// Outline returns the objects of a manifest file, with their fields.
func Outline(s *workspace.Snapshot, f *workspace.File) []Symbol {
	var symbols []Symbol
	for _, p := range pagesOf(s, f, func(c syntax.Chunk) bool { return role.MayBeManifest(c.Text) }) {
		for _, item := range role.Items(p.Value) {
			if gvk := schema.GVKOf(item.Value); gvk.Kind != "" && role.IsManifest(item.Value) {
				place := p.Find(item.Path)
				symbol := p.symbol(label(gvk.Kind, schema.Get[string](item.Value, "metadata", "name")), place.Name(), place.Value, 0)
				symbol.Sort, symbol.Detail = SymbolObject, gvk.GroupVersion().String()
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

func label(kind, name string) string { return strings.TrimSpace(kind + " " + name) }

func (p page) symbol(name string, key, value *syntax.Node, depth int) Symbol {
	whole := text.Span{Start: min(key.Span.Start, value.Span.Start), End: max(key.Span.End, value.Span.End)}
	symbol := Symbol{Name: cmp.Or(strings.TrimSpace(name), `""`), Sort: SymbolField, Location: p.location(whole), Selection: p.rangeOf(key.Span)}
	if depth == outlineDepth {
		return symbol
	}
	for _, entry := range value.Entries {
		symbol.Children = append(symbol.Children, p.symbol(entry.Name, entry.Key, entry.Value, depth+1))
	}
	for i, item := range value.Items {
		if len(item.Entries) > 0 {
			symbol.Children = append(symbol.Children, p.symbol(itemName(i, item), item.Entries[0].Key, item, depth+1))
		}
	}
	return symbol
}

func itemName(index int, item *syntax.Node) string {
	for _, entry := range item.Entries {
		if (entry.Name == "name" || entry.Name == "id") && entry.Value.Text != "" {
			return entry.Value.Text
		}
	}
	return fmt.Sprint(index)
}

// Symbols returns the workspace's kinds and objects that match a query, up to a bound.
func (a *Analyzer) Symbols(ctx context.Context, s *workspace.Snapshot, query string) []Symbol {
	query = strings.ToLower(query)
	var symbols []Symbol
	matches := func(name string) bool {
		return len(symbols) < maxSymbols && isSubsequence(query, strings.ToLower(name))
	}
	for _, e := range s.Registry().Entries() {
		for _, claim := range e.Claims {
			if !e.Imported && matches(claim.Kind) {
				symbols = append(symbols, Symbol{Name: claim.Kind, Detail: claim.Group, Sort: SymbolKind, Location: locate(e, claim.Path)})
			}
		}
	}
	for _, report := range a.DiagnoseAll(ctx, s, s.Files()) {
		for _, object := range report.Objects {
			if name := label(object.Kind, object.Name); object.Kind != "" && matches(name) {
				symbols = append(symbols, Symbol{Name: name, Detail: object.GroupVersion().String(), Location: lineLocation(report.Path, object.Line)})
			}
		}
	}
	return symbols
}

func lineLocation(path string, line int) Location {
	return Location{path, text.Range{Start: text.Position{Line: line}, End: text.Position{Line: line}}}
}
