package ide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
)

// Explain tells about KIND[.FIELD...] as hover would in a file at from, and
// about the fields below it. The kind may be a plural or a short name, and may
// be followed by its group. If apiVersions are given, it must be in one of them.
func Explain(c *query.Ctx, from, name string, apiVersions []string) (doc *Doc, children []*Doc, err error) {
	view := registry.View(c, from)
	gvk, steps, err := findKind(preferred(view.Listings(), apiVersions), name)
	if err != nil {
		return nil, nil, err
	}
	if len(apiVersions) > 0 && !slices.Contains(apiVersions, gvk.GroupVersion().String()) {
		return nil, nil, fmt.Errorf("%s is not in %s; it is in %s", gvk.Kind, strings.Join(apiVersions, " or "), gvk.GroupVersion())
	}
	found := view.Lookup(gvk)
	if len(found.Choices) == 0 {
		return nil, nil, errors.New(found.Problems[0].Message)
	}
	sc := scope.Scope{Choice: found.Choices[0]}
	var path schema.Path
	for _, step := range steps {
		path = throughCollections(sc.Fields(), path)
		parent := sc.Fields().At(path)
		if parent == nil || parent.Properties[step] == nil {
			problem := schema.Errorf(schema.CodeUnknownField, nil, "%s has no field %s", gvk.Kind, schema.Quote(path.Child(step).String()))
			return nil, nil, errors.New(problem.Suggest(step, parent.Names()).Message)
		}
		path = path.Child(step)
	}
	holder := sc.Fields().At(throughCollections(sc.Fields(), path))
	for _, child := range holder.Names() {
		children = append(children, docOf(child, holder.Properties[child], holder.Requires(child)))
	}
	return describe(c, sc, path), children, nil
}

// throughCollections steps into lists and maps, which a dotted name does not mention.
func throughCollections(root *schema.Field, path schema.Path) schema.Path {
	for range 8 { // a field may hold itself
		switch f := root.At(path); {
		case f != nil && f.Items != nil:
			path = path.Child(0)
		case f != nil && f.Values != nil && len(f.Properties) == 0:
			path = path.Child("*")
		}
	}
	return path
}

// preferred keeps one version of each kind: one of the wanted, else the most stable.
func preferred(listings []schema.Listing, wanted []string) []schema.Listing {
	rank := func(l schema.Listing) int {
		switch {
		case slices.Contains(wanted, l.GroupVersion().String()):
			return 2
		case l.Deprecated:
			return 0
		}
		return 1
	}
	var kept []schema.Listing
	index := map[schema.GroupKind]int{}
	for _, l := range listings {
		i, seen := index[l.GroupKind()]
		switch {
		case !seen:
			index[l.GroupKind()], kept = len(kept), append(kept, l)
		case rank(l) > rank(kept[i]), rank(l) == rank(kept[i]) && version.CompareKubeAwareVersionStrings(l.Version, kept[i].Version) > 0:
			kept[i] = l
		}
	}
	slices.SortStableFunc(kept, func(a, b schema.Listing) int { return rank(b) - rank(a) })
	return kept
}

func findKind(listings []schema.Listing, name string) (gvk schema.GVK, fields []string, err error) {
	kind, rest, _ := strings.Cut(name, ".")
	var names []string
	var matches []schema.Listing
	for _, l := range listings {
		names = append(names, l.Kind)
		if strings.EqualFold(l.Kind, kind) || strings.EqualFold(l.Plural, kind) || slices.Contains(l.ShortNames, kind) {
			matches = append(matches, l)
		}
	}
	if len(matches) == 0 {
		return gvk, nil, fmt.Errorf("unknown kind %s%s", schema.Quote(kind), schema.Problem{}.Suggest(kind, names).Message)
	}
	gvk = matches[0].GVK
	for _, l := range matches {
		if after, ok := strings.CutPrefix(rest+".", l.Group+"."); ok && l.Group != "" {
			gvk, rest = l.GVK, after
			break
		}
	}
	return gvk, strings.FieldsFunc(rest, func(r rune) bool { return r == '.' }), nil
}
