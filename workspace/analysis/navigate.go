package analysis

import (
	"context"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
)

// Definition returns where the kind, field or name under a cursor is declared.
func Definition(s *workspace.Snapshot, f *workspace.File, offset int) (Location, bool) {
	sp, ok := spotAt(s, f, offset)
	if !ok {
		return Location{}, false
	}
	if kustomize.IsFile(f.Path) {
		return namedFile(s, sp)
	}
	if r := sp.reference; r != nil && r.Target != nil {
		place := sp.Find(r.Target)
		if place.Value.IsScalar() && place.Value.Text == sp.token.Text[r.Within.Start:r.Within.End] {
			return sp.location(place.Value.Span), true
		}
		return sp.location(place.Name().Span), true
	}
	sc, field := sp.subject()
	if sc.Entry != nil {
		at, _ := declaration(sc.Choice, field)
		return at, true
	}
	if culprit := sp.view.Lookup(schema.GVKOf(sc.object)).Culprit; culprit != nil {
		return locate(culprit, culprit.Claims[0].Path), true
	}
	return Location{}, false
}

// namedFile returns the file, or the kustomization of the folder, that a kustomization names at a spot.
func namedFile(s *workspace.Snapshot, sp spot) (Location, bool) {
	for _, named := range kustomize.PathsIn(sp.Value) {
		if !named.Path.Equal(sp.token.Path) {
			continue
		}
		target := filepath.Join(filepath.Dir(sp.path), named.Target)
		for _, name := range append(konfig.RecognizedKustomizationFileNames(), "") {
			if path := filepath.Join(target, name); s.Exists(path) {
				return Location{Path: path}, true
			}
		}
	}
	return Location{}, false
}

// References returns the uses of the kind or field under a cursor.
func References(ctx context.Context, s *workspace.Snapshot, f *workspace.File, offset int, withDeclaration bool) ([]Location, error) {
	sp, ok := spotAt(s, f, offset)
	if !ok {
		return nil, nil
	}
	sym, ok := symbolAt(s, f, sp)
	if !ok {
		return nil, nil
	}
	var found []Location
	if withDeclaration {
		found = append(found, locate(sym.entry, sym.declared))
	}
	err := sym.pages(ctx, s, func(p page) error {
		uses, _ := sym.usesIn(p)
		for _, u := range uses {
			found = append(found, p.location(u.span))
		}
		return nil
	})
	return slices.Compact(found), err
}
