package analysis

import (
	"context"
	"errors"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
)

// A Derived is a template and what the cluster would make of it.
type Derived struct {
	// Location is where the template names its first kind.
	Location
	System string
	Claims []schema.Claim
	// Definitions is empty if Err says why the cluster would create no CRD.
	Definitions []*schema.Definition
	Err         error
}

// Derive returns what the templates in some files give, in their order.
func Derive(ctx context.Context, s *workspace.Snapshot, files ...*workspace.File) []Derived {
	registry := s.Registry()
	var entries []*schema.Entry
	var nameless []Derived
	for _, f := range files {
		if s.IsChartTemplate(f.Path) {
			continue
		}
		entries = append(entries, s.Templates(f)...)
		for _, source := range s.Nameless(f) {
			// In test data and old patches a part of a template is no mistake.
			if situation := contextOf(s, f); !situation.Fixture && situation.Role != kustomize.UnusedPatch {
				at, _ := source.Locate(schema.Path{"kind"})
				nameless = append(nameless, Derived{Location: Location{f.Path, at}, Err: errNameless})
			}
		}
	}
	all := make([]Derived, len(entries))
	parallel.For(ctx, len(entries), func(i int) {
		e := entries[i]
		derivation := registry.Derive(e)
		all[i] = Derived{Location: locate(e, e.Claims[0].Path), System: e.System.Name(), Claims: e.Claims, Err: derivation.Err}
		if derivation.Err == nil {
			all[i].Definitions = derivation.Definitions
		}
	})
	return append(all, nameless...)
}

var errNameless = errors.New("it does not parse, or names no group and kind")

// Manifest returns a CRD as a manifest, without what a cluster adds to a stored one.
func Manifest(crd *schema.CRD) schema.Object {
	return schema.Object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   schema.Object{"name": crd.Name},
		"spec":       crd.Spec,
	}
}
