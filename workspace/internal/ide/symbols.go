package ide

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Symbol is an entry in an outline.
type Symbol struct {
	Name, Detail string
	Sort         SymbolSort
	// Location is all of it, and Selection its name.
	document.Location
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
func Outline(c *query.Ctx, path string) []Symbol {
	var symbols []Symbol
	for _, d := range documentsOf(c, path, classify.MayBeManifest) {
		for _, item := range document.Items(d.Value) {
			if gvk := schema.GVKOf(item.Value); gvk.Kind != "" && classify.IsManifest(item.Value) {
				place := d.Find(item.Path)
				symbol := d.symbol(label(gvk.Kind, schema.Get[string](item.Value, "metadata", "name")), place.Name(), place.Value, 0)
				symbol.Sort, symbol.Detail = SymbolObject, gvk.GroupVersion().String()
				symbol.hide(secret.Of(item.Value).Distinctive())
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols
}

// hide takes secrets out of the names of fields: without a space after its colon, a whole entry is a key.
func (s *Symbol) hide(secrets *secret.Texts) {
	for i := range s.Children {
		s.Children[i].Name = secrets.HideQuoted(s.Children[i].Name)
		s.Children[i].hide(secrets)
	}
}

func label(kind, name string) string { return strings.TrimSpace(kind + " " + name) }

func (d typedDocument) symbol(name string, key, value *syntax.Node, depth int) Symbol {
	whole := text.Span{Start: min(key.Span.Start, value.Span.Start), End: max(key.Span.End, value.Span.End)}
	symbol := Symbol{Name: cmp.Or(strings.TrimSpace(name), `""`), Sort: SymbolField, Location: d.Location(whole), Selection: d.Range(key.Span)}
	if depth == outlineDepth {
		return symbol
	}
	for _, entry := range value.Entries {
		symbol.Children = append(symbol.Children, d.symbol(entry.Name, entry.Key, entry.Value, depth+1))
	}
	for i, item := range value.Items {
		if len(item.Entries) > 0 {
			symbol.Children = append(symbol.Children, d.symbol(itemName(i, item), item.Entries[0].Key, item, depth+1))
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

// Symbols returns the workspace's kinds and objects that match what was typed, up to a bound.
func Symbols(c *query.Ctx, typed string) []Symbol {
	typed = strings.ToLower(typed)
	var symbols []Symbol
	matches := func(name string) bool {
		return len(symbols) < maxSymbols && isSubsequence(typed, strings.ToLower(name))
	}
	for _, e := range registry.Whole(c).Entries() {
		for _, claim := range e.Claims {
			if !e.Imported && matches(claim.Kind) {
				symbols = append(symbols, Symbol{Name: claim.Kind, Detail: claim.Group, Sort: SymbolKind, Location: registry.Locate(e, claim.Path)})
			}
		}
	}
	for _, o := range index.Objects(c) {
		if name := label(o.Kind, o.Name); matches(name) {
			symbols = append(symbols, Symbol{Name: name, Detail: o.GroupVersion().String(), Location: document.LineLocation(o.Origin.File, o.Line)})
		}
	}
	return symbols
}
