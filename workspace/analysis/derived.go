package analysis

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
)

// A Derived is a template and what the cluster would make of it.
type Derived struct {
	// Location is where the template names its first kind.
	Location
	System string
	Claims []schema.Claim
	CRDs   []*schema.CRD
	// Err says why there are no CRDs.
	Err error
}

// Derive returns what the templates in a file give, in their order.
func Derive(s *workspace.Snapshot, f *workspace.File) []Derived {
	var all []Derived
	for _, e := range s.Templates(f) {
		derivation := s.Registry().Derive(e)
		d := Derived{Location: locate(e, e.Claims[0].Path), System: e.System.Name(), Claims: e.Claims, Err: derivation.Err}
		for _, definition := range derivation.Definitions {
			if d.Err == nil {
				d.CRDs = append(d.CRDs, definition.CRD)
			}
		}
		all = append(all, d)
	}
	return all
}

// Manifest returns a CRD as a manifest, without what a cluster adds to a stored one.
func Manifest(crd *schema.CRD) schema.Object {
	return schema.Object{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       "CustomResourceDefinition",
		"metadata":   schema.Object{"name": crd.Name},
		"spec":       crd.Spec,
	}
}
