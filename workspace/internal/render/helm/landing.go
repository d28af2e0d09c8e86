package helm

import (
	"cmp"
	"maps"
	"path/filepath"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
)

// withLandings adds to each value what Kubernetes says of the field that it is printed into.
func withLandings(c *query.Ctx, dir string, known *schema.Field) *schema.Field {
	r, done := readings.Get(c, dir), map[string]bool{}
	l := newLander(c, dir, r)
	for _, use := range r.Uses {
		if !use.Printed || !use.Path.HasPrefix("Values", schema.Any) || done[use.Path.String()] {
			continue
		}
		landing := l.landings(use.Source).Of(use.Action)
		kind, above := l.placeOf(use.Source, r.Templates[use.Source].Actions[use.Action].Start, 0)
		field := kind.Fields().At(above.Child(landing.Path...))
		// A scalar that nothing declares may be a name that is being typed.
		isValue := field.Is("object") || field.Is("array") || gotemplate.FieldAt(declaredValues.Get(c, dir), use.Path[1:]) != nil
		if field != nil && isValue && landing.Whole && len(above)+len(landing.Path) > 0 {
			done[use.Path.String()], known = true, grafted(known, use.Path[1:], field)
		}
	}
	return known
}

// grafted returns a copy of a field in which another is united with the one at a path.
func grafted(f *schema.Field, at schema.Path, landing *schema.Field) *schema.Field {
	changed := *cmp.Or(f, new(schema.Field))
	if len(at) == 0 {
		plain := *landing
		plain.Words, plain.Complete, plain.Default = nil, nil, nil // these are about an object
		if changed.Types != nil {
			plain.Types = changed.Types
		}
		return united(&plain, shallow(&changed, maxValuesDepth))
	}
	if key, isKey := at[0].(string); isKey {
		changed.Properties = map[string]*schema.Field{}
		maps.Copy(changed.Properties, cmp.Or(f, &changed).Properties)
		changed.Properties[key] = grafted(f.Child(key), at[1:], landing)
	} else {
		changed.Items = grafted(changed.Items, at[1:], landing)
		changed.Values = changed.Items
	}
	return &changed
}

// A lander says which object the text of a chart's templates goes into. It belongs to one goroutine.
type lander struct {
	reading
	view   *schema.View
	masked map[int]gotemplate.Landings
}

func newLander(c *query.Ctx, dir string, r reading) lander {
	return lander{r, registry.View(c, filepath.Join(dir, ChartName)), map[int]gotemplate.Landings{}}
}

func (l lander) landings(source int) gotemplate.Landings {
	if _, isMasked := l.masked[source]; !isMasked {
		l.masked[source] = l.Templates[source].Landings()
	}
	return l.masked[source]
}

// placeOf returns the kind of the document at an offset and, in a define, the path at which its first caller prints it.
func (l lander) placeOf(source, offset, depth int) (kind scope.Scope, above schema.Path) {
	const deepest = 8
	t := l.Templates[source]
	if document := l.landings(source).Document(offset); document.Kind != "" {
		return scope.Scope{Choice: scope.FirstChoice(l.view, l.versionOf(document))}, nil
	}
	define := t.DefineAt(offset)
	for _, call := range l.Calls {
		if define == gotemplate.None || depth == deepest || call.Text != t.Actions[define].Name {
			continue
		}
		landing := l.landings(call.Source).Of(call.Action)
		if kind, above = l.placeOf(call.Source, call.Start, depth+1); kind.Kind != nil && landing.Whole {
			return kind, above.Child(landing.Path...)
		}
		depth = max(depth, deepest-2) // a chart's calls may multiply
	}
	return scope.Scope{}, nil
}

// versionOf takes the preferred version of a kind whose apiVersion is not literal.
func (l lander) versionOf(document gotemplate.Landing) (gvk schema.GVK) {
	if document.APIVersion != "" {
		return schema.ParseGVK(document.APIVersion, document.Kind)
	}
	for _, listing := range l.view.Listings() {
		if listing.Kind == document.Kind && !listing.Deprecated && (gvk.Empty() || listing.Version == "v1" && !listing.Derived) {
			gvk = listing.GVK
		}
	}
	return gvk
}
