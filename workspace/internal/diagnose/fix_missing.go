package diagnose

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
)

// additionsTo returns the fix that all the missing fields of one mapping share.
func (pl *placer) additionsTo(parent schema.Path, item document.Item, all []schema.Problem) []spanFix {
	if pl.additions == nil {
		pl.additions = map[string][]spanFix{}
	}
	if _, known := pl.additions[parent.String()]; !known {
		pl.additions[parent.String()] = pl.addMissing(parent, item, all)
	}
	return pl.additions[parent.String()]
}

// addMissing writes all the required fields that one mapping of an item lacks.
func (pl *placer) addMissing(parent schema.Path, item document.Item, all []schema.Problem) []spanFix {
	place := pl.Find(parent)
	sc, ok := pl.scopeOf(parent)
	if place.Via != nil || !ok || len(parent) < len(item.Path) {
		return nil
	}
	inItem := parent[len(item.Path):]
	var names []string
	lacks := map[string]*schema.Field{}
	for _, p := range all {
		if p.Code != schema.CodeMissingField || len(p.Path) <= len(inItem) || !p.Path.HasPrefix(inItem...) {
			continue
		}
		missing := item.Path.Child(p.Path...)
		if name := missing[:len(parent)+1].Key(); name != "" && lacks[name] == nil && missing.Existing(pl.Value).Equal(parent) {
			names = append(names, name)
			lacks[name] = requiring(sc.Fields().At(missing[len(sc.Root):len(parent)+1]), missing[len(parent)+1:])
			if len(missing) == len(parent)+1 && p.Allowed != nil { // a Job takes fewer restart policies than a pod
				lacks[name].Enum, lacks[name].Default = p.Allowed, nil
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	added := pl.editor.Append(parent, func(indent int) string {
		var d draft.Draft
		for _, name := range names {
			d.NewLine(indent)
			d.Entry(name, lacks[name], indent)
		}
		return d.Plain()
	})
	return onlyFix("Add "+schema.Shorten(strings.Join(names, ", "), 80), added...)
}

// requiring returns a field that also requires the first step of a path below it.
func requiring(f *schema.Field, below schema.Path) *schema.Field {
	copied := schema.Field{}
	if f != nil {
		copied = *f
	}
	if len(below) > 0 && below[:1].Key() != "" {
		copied.Required = append(slices.Clip(copied.Required), below[:1].Key())
	}
	return &copied
}
