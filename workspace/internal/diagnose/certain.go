package diagnose

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// mayChangeUnasked reports whether a problem's fix, however plain its meaning, can harm nothing else.
func (pl *placer) mayChangeUnasked(p schema.Problem, item document.Item, all []schema.Problem) bool {
	if p.Severity != schema.Error || unknown.HasSOPS(item.Value) || pl.isShared(p.Path) || pl.isContested(p, item, all) {
		return false
	}
	sc, ok := pl.scopeOf(p.Path.Parent())
	switch {
	case !ok:
		return true
	case p.Homes != nil: // in the cluster's CRD, which may be newer, the key may be right where it is
		return sc.Kind == nil || sc.Definition == nil
	case p.Code == schema.CodeWrongType: // 1234 in quotes is base64, but of other bytes
		f := sc.Fields().At(p.Path[len(sc.Root):])
		return f == nil || f.Format != "byte"
	}
	return true
}

// scopeOf returns the innermost scope around a path.
func (pl *placer) scopeOf(path schema.Path) (scope.Scope, bool) {
	if pl.scopes == nil {
		pl.scopes = scope.All(pl.view, pl.format, pl.Value)
	}
	if scopes := scope.Enclosing(pl.scopes, path); len(scopes) > 0 {
		return scopes[len(scopes)-1], true
	}
	return scope.Scope{}, false
}

// isShared is [syntax.Document.IsShared], which walks the whole tree, for a document that has an alias at all.
func (pl *placer) isShared(path schema.Path) bool {
	if pl.hasAlias == nil {
		pl.hasAlias = new(pl.HasAlias())
	}
	return *pl.hasAlias && pl.IsShared(path)
}

// isContested reports whether another key of an item seems to be meant for the same place as a problem's.
func (pl *placer) isContested(p schema.Problem, item document.Item, all []schema.Problem) bool {
	meant := meantPath(p)
	if meant == nil {
		return false
	}
	if pl.claims == nil || !pl.claimsIn.Equal(item.Path) {
		pl.claims, pl.claimsIn = map[string]int{}, item.Path
		for _, other := range all {
			pl.claims[meantPath(other).String()]++
		}
	}
	return pl.claims[meant[len(item.Path):].String()] > 1
}

// meantPath returns where a misspelt or misplaced key was most likely meant to be, or nil.
func meantPath(p schema.Problem) schema.Path {
	switch {
	case p.OnKey && p.Suggestion != "":
		return p.Path.Parent().Child(p.Suggestion)
	case len(p.Homes) > 0:
		return p.Homes[0]
	}
	return nil
}
