package builtin

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

// A fault is an error of the server and the problem made of it.
type fault struct {
	err *field.Error
	schema.Problem
}

// causes returns one problem for each mistake. The server often gives several:
// for each rule that a value breaks, and for what follows from it elsewhere.
func (l locator) causes(faults []fault) []schema.Problem {
	// A value that is absent breaks other rules too, but its absence says it best.
	slices.SortStableFunc(faults, func(a, b fault) int { return rank(a) - rank(b) })
	type place struct {
		path, message string
		onKey         bool
	}
	seen := map[place]bool{}
	var problems []schema.Problem
	for _, f := range faults {
		id := place{path: f.Path.String(), onKey: f.OnKey}
		// Different errors on a whole mapping or list are different mistakes.
		if value, _ := f.Path.Find(l.object); hasEntries(value) {
			id.message = f.Message
		}
		if !seen[id] && !l.follows(f, faults) {
			seen[id] = true
			problems = append(problems, f.Problem)
		}
	}
	if len(problems) == 0 {
		return []schema.Problem{faults[0].Problem}
	}
	return problems
}

func rank(f fault) int {
	if f.err.Type == field.ErrorTypeRequired {
		return 0
	}
	return 1
}

func hasEntries(value any) bool {
	mapping, _ := value.(map[string]any)
	list, _ := value.([]any)
	return len(mapping)+len(list) > 0
}

// follows reports whether a fault is only a consequence of another.
func (l locator) follows(f fault, all []fault) bool {
	another := func(matches func(other fault) bool) bool {
		return slices.ContainsFunc(all, func(other fault) bool { return other.err != f.err && matches(other) })
	}
	switch n := len(f.Path); {
	case f.err.Type == field.ErrorTypeNotFound && n > 5 && strings.HasPrefix(f.Path[:n-2].Key(), "volume"):
		// The server forgets a volume that has any fault, and then misses it.
		volumes := f.Path[:n-5].Child("volumes")
		written, _ := volumes.Find(l.object)
		list, isList := written.([]any)
		return written != nil && !isList || slices.ContainsFunc(list, func(volume any) bool {
			name := schema.Get[string](volume, "name")
			return name == "" || name == f.err.BadValue
		})
	case strings.Contains(f.err.Detail, "`selector` does not match"):
		return another(func(other fault) bool {
			return other.Path.HasPrefix("spec", "selector") || len(other.Path) > n && other.Path.HasPrefix(f.Path...)
		})
	case f.err.Detail == "invalid label selector":
		return another(func(other fault) bool { return len(other.Path) > n && other.Path.HasPrefix(f.Path...) })
	case !l.written(f.Path) && f.err.Type != field.ErrorTypeRequired:
		// A default that is copied from a faulty neighbour, as targetPort is from port.
		return another(func(other fault) bool {
			return other.Path.Parent().Equal(f.Path.Parent()) && !other.Path.Equal(f.Path) &&
				spell(other.err.BadValue) == spell(f.err.BadValue) && (l.written(other.Path) || other.err.Field < f.err.Field)
		})
	}
	return false
}
