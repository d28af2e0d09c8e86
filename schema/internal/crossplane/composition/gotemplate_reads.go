package composition

import (
	"slices"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
)

// inComposite returns the rest of a path that leads into the composite resource.
func inComposite(path schema.Path) (field schema.Path, ok bool) {
	if path.HasPrefix(observedComposite...) || path.HasPrefix(desiredComposite...) {
		return path[len(observedComposite):], !slices.Contains(path[:len(observedComposite)], schema.Any)
	}
	return nil, false
}

// shared returns the names that are untraced, or also stand for a path that does not count.
// That happens in a define whose callers pass different values.
func (t *goTemplate) shared(counts func(schema.Path) bool) map[schema.Range]bool {
	names := map[schema.Range]bool{}
	for _, name := range t.analysis.Untraced {
		names[name.Range] = true
	}
	for _, r := range t.analysis.References {
		names[r.Range] = names[r.Range] || !counts(r.Path)
	}
	return names
}

func (t *goTemplate) isChanged(path schema.Path) bool {
	return slices.ContainsFunc(t.analysis.Changed, path.Equal)
}

func (t *goTemplate) reads() (reads []read) {
	taken := map[string]bool{}
	for _, use := range t.analysis.Uses {
		taken[use.Path.String()] = true
		if observedComposite.HasPrefix(use.Path...) {
			reads = append(reads, wholeResource)
		}
	}
	shared := t.shared(func(path schema.Path) bool {
		_, ok := inComposite(path)
		return ok
	})
	for _, r := range t.analysis.References {
		if field, ok := inComposite(r.Path); ok && r.Text != "" && len(field) > 0 {
			at, within := t.place(r.Range)
			reads = append(reads, read{
				at: at, within: within, field: field,
				escapes: taken[r.Path.String()] || taken[r.Path.Child(schema.Any).String()],
				unsure:  r.Unsure || shared[r.Range] || t.isChanged(r.Path.Parent()),
			})
		}
	}
	return reads
}

var bareRequest = sync.OnceValue(func() *schema.Field { return requestFields(nil) })

// requestHolder returns the fields beside the end of a path in the request, if it is a slip on the way to the composite resource.
func requestHolder(path schema.Path) (names []string, isSlip bool) {
	if len(path) > len(observedComposite) || path.Key() == "" {
		return nil, false
	}
	names = bareRequest().At(path.Parent()).Names()
	switch {
	case len(names) == 0 || slices.Contains(names, path.Key()):
		return nil, false
	case slices.Contains([]string{"spec", "status", "metadata"}, path.Key()):
		return names, true
	}
	// A later release may add fields.
	return names, schema.Closest(path.Key(), names) != "" && path.Key() != "requiredResources"
}

// requestProblems warns of reads that miss the composite resource.
func (t *goTemplate) requestProblems() (problems []schema.Problem) {
	settled := t.shared(func(path schema.Path) bool {
		_, isSlip := requestHolder(path)
		return isSlip
	})
	for _, r := range t.analysis.References {
		if names, isSlip := requestHolder(r.Path); isSlip && !settled[r.Range] && !r.Unsure && !t.isChanged(r.Path.Parent()) {
			settled[r.Range] = true
			problem := schema.Warningf(schema.CodeUnresolvedReference, nil, "the request has no field %s; the composite resource is at .%s", schema.Shorten(r.Path.String(), 120), observedComposite)
			problems = append(problems, t.at(r.Range, problem.Suggest(r.Text, names)))
		}
	}
	return problems
}

func (t *goTemplate) references(kinds schema.Resolver) (found []schema.Reference) {
	seen := map[schema.Range]bool{}
	add := func(r schema.Range, kind *schema.Kind, field schema.Path) {
		if at, within := t.place(r); !seen[r] {
			seen[r], found = true, append(found, schema.Reference{Path: at, Within: within, Kind: kind.GVK, Field: field})
		}
	}
	for _, m := range t.manifests() {
		for _, root := range slices.Backward(m.objects()) { // the innermost kind describes a key
			kind, _ := resolve(schema.GVKOf(schema.Get[any](m.value, root...)), kinds)
			if kind == nil {
				continue
			}
			add(m.scalars[root.Child("kind").String()], kind, nil)
			for _, path := range m.paths {
				if len(path) > len(root) && path.HasPrefix(root...) && kind.Fields().At(path[len(root):]) != nil {
					add(m.keys[path.String()], kind, path[len(root):])
				}
			}
		}
	}
	return found
}
