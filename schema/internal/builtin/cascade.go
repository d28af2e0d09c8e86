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

// withoutConsequences returns one problem for each mistake. The server often gives several:
// for each rule that a value breaks, and for what follows from it elsewhere.
func (l locator) withoutConsequences(faults []fault) []schema.Problem {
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
	return l.foldMissing(problems)
}

// foldMissing reports a missing mapping once, and not for each field that it needs.
func (l locator) foldMissing(problems []schema.Problem) []schema.Problem {
	var folded []schema.Problem
	first := map[string]int{}
	for _, p := range problems {
		if existing := len(p.Path.Existing(l.object)); p.Code == schema.CodeMissingField && existing < len(p.Path) {
			root := p.Path[:existing+1]
			if i, ok := first[root.String()]; ok && root.Key() != "" {
				folded[i] = schema.MissingField(root)
				continue
			}
			first[root.String()] = len(folded)
		}
		folded = append(folded, p)
	}
	return folded
}

func rank(f fault) int {
	switch {
	case f.Severity != schema.Error:
		return 2
	case f.err.Type != field.ErrorTypeRequired:
		return 1
	}
	return 0
}

func hasEntries(value any) bool {
	mapping, _ := value.(map[string]any)
	list, _ := value.([]any)
	return len(mapping)+len(list) > 0
}

// follows reports whether a fault is only a consequence of another.
func (l locator) follows(f fault, all []fault) bool {
	another := func(matches func(other fault) bool) bool {
		return slices.ContainsFunc(all, func(other fault) bool { return other.err != f.err && other.Severity <= f.Severity && matches(other) })
	}
	switch n := len(f.Path); {
	case volumesOf(f.Path, f.err) != nil:
		// The server forgets a volume that has any fault, and then misses it.
		volumes := volumesOf(f.Path, f.err)
		written, _ := volumes.Find(l.object)
		_, isList := written.([]any)
		return written != nil && !isList ||
			slices.ContainsFunc(l.volumeNames(volumes), func(name string) bool { return name == "" || name == f.err.BadValue })
	case isSelectorMismatch(f.err):
		return another(func(other fault) bool {
			return other.Path.HasPrefix("spec", "selector") || len(other.Path) > n && other.Path.HasPrefix(f.Path...)
		})
	case f.Path.Key() == "selector" && (f.err.Detail == "" || f.err.Detail == invalidSelector):
		return another(func(other fault) bool { return len(other.Path) > n && other.Path.HasPrefix(f.Path...) })
	case f.Code == schema.CodeMissingField && strings.Contains(f.err.Detail, eitherField):
		// Either of two fields would do, and each is reported.
		return another(func(other fault) bool {
			return other.err.Detail == f.err.Detail && other.Path.Parent().Equal(f.Path.Parent()) && other.Path.Key() > f.Path.Key()
		})
	case !l.written(f.Path) && f.err.Type != field.ErrorTypeRequired:
		// A default that is copied from a faulty neighbour, as targetPort is from port.
		return another(func(other fault) bool {
			return other.Path.Parent().Equal(f.Path.Parent()) && !other.Path.Equal(f.Path) &&
				spell(other.err.BadValue) == spell(f.err.BadValue) && (l.written(other.Path) || other.err.Field < f.err.Field)
		})
	}
	// A rule that rests on a faulty neighbour: "may not be 0 when `maxSurge` is 0".
	restsOn := func(a, b fault) bool {
		return strings.Contains(a.err.Detail, "`"+b.Path.Key()+"`") && a.Path.HasPrefix(b.Path.Parent()...)
	}
	return another(func(other fault) bool { return restsOn(f, other) && !restsOn(other, f) && !other.Path.Equal(f.Path) })
}
