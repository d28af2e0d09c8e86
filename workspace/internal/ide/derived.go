package ide

import (
	"errors"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
)

// A Derived is a template and what the cluster would make of it.
type Derived struct {
	// Location is where the template names its first kind.
	document.Location
	System string
	Claims []schema.Claim
	// Definitions is empty if Err says why the cluster would create no CRD.
	Definitions []*schema.Definition
	Err         error
}

// Derive returns what the templates in some files give, in their order. One that is half-typed gives what it last did.
func Derive(c *query.Ctx, paths []string) []Derived {
	var entries []*schema.Entry
	var nameless []Derived
	for _, path := range paths {
		found := registry.InEffect(c, path)
		entries = append(entries, found.Entries...)
		for _, source := range found.Nameless {
			// In a chart, in test data and in old patches a part of a template is no mistake.
			if class := classify.Of.Get(c, path); !class.InChart && !class.Fixture && class.Role != classify.UnusedPatch {
				at, _ := source.Locate(schema.Path{"kind"})
				nameless = append(nameless, Derived{Location: at, Err: errNameless})
			}
		}
	}
	all := make([]Derived, len(entries))
	c.Each(len(entries), func(i int) {
		e := entries[i]
		derivation := registry.Whole(c).Derive(e)
		switch d := (Derived{Location: locateTemplate(c, e), System: e.System.Name(), Claims: e.Claims, Err: derivation.Err}); {
		case d.Err == nil:
			d.Definitions = derivation.Definitions
			all[i] = d
		case !classify.InChart(c, d.Path): // there, what is wrong may only be what is not rendered
			all[i] = d
		}
	})
	return append(slices.DeleteFunc(all, func(d Derived) bool { return d.Claims == nil }), nameless...)
}

// locateTemplate goes by the present text where that still names the kind, since the entry's own may be older.
func locateTemplate(c *query.Ctx, e *schema.Entry) document.Location {
	written := registry.In(c, registry.SourceOf(e).File.Path).Entries
	if !slices.Contains(written, e) {
		for _, now := range written {
			if claim, same := now.Claim(e.Claims[0].GroupKind); same {
				return registry.Locate(now, claim.Path)
			}
		}
	}
	return registry.Locate(e, e.Claims[0].Path)
}

var errNameless = errors.New("it does not parse, or names no group and kind")
