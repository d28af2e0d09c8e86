package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// A locator places the server's answers in the object as it is written. The
// server's paths are those of the internal type, after defaulting, and some
// leave out list indices.
type locator struct {
	*validator
	object schema.Object
}

func (v *validator) locator(object schema.Object) locator { return locator{v, object} }

// problems returns the problems of the errors, and whether it got to the last of them.
func (l locator) problems(errs field.ErrorList) (_ []schema.Problem, complete bool) {
	for _, err := range errs {
		err.Field = l.renumberVolume(err.Field)
	}
	// Upstream ranges over maps, so its order varies.
	slices.SortStableFunc(errs, func(a, b *field.Error) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(spell(a.BadValue), spell(b.BadValue)))
	})
	var faults []fault
	for _, err := range errs {
		err.BadValue = plainValue(err.BadValue)
		for _, at := range l.places(err) {
			if len(faults) == maxProblems {
				return l.withoutConsequences(faults), false
			}
			problem := l.describe(at, *err)
			if since := refusedSince(l.gvk.Kind, err); since > l.release.minor {
				problem.Code, problem.Severity = schema.CodeServerWarning, schema.Warning
				problem.Message += fmt.Sprintf(" (refused from Kubernetes 1.%d)", since)
			}
			faults = append(faults, fault{err, problem})
		}
	}
	return l.withoutConsequences(faults), true
}

func (l locator) warning(text string) schema.Problem {
	problem := verdict.Warning(l.object, text)
	if lead, _, _ := strings.Cut(text, " "); !problem.Path.Equal(kindPath) && !l.written(problem.Path) {
		problem.Path = l.places(&field.Error{Field: strings.TrimSuffix(lead, ":")})[0]
	}
	return problem
}

func (l locator) written(at schema.Path) bool {
	_, ok := at.Find(l.object)
	return ok
}

// places returns the paths that an error is about, at least one. The server
// gives equal errors once, so one without an index may stand for several.
func (l locator) places(err *field.Error) []schema.Path {
	narrow(err)
	var readings [][]schema.Path
	for _, spelling := range spellings(err.Field) {
		readings = append(readings, l.withIndices(verdict.Path(l.object, spelling)))
	}
	if found := l.byValue(readings, err); found != nil {
		return found
	}
	// Failing that, the error is about what is written, or else about what is absent.
	candidates := slices.Concat(readings...)
	declared := slices.DeleteFunc(slices.Clone(candidates), l.undeclared)
	if len(declared) == 0 {
		return []schema.Path{candidates[0].Existing(l.object)}
	}
	aboutWritten := err.Type != field.ErrorTypeRequired && err.BadValue != ""
	distance := func(at schema.Path) int {
		steps := len(at) - len(at.Existing(l.object))
		if value, _ := at.Find(l.object); aboutWritten == (value == nil || value == "") {
			return steps + len(candidates[0])
		}
		return steps
	}
	return []schema.Path{slices.MinFunc(declared, func(a, b schema.Path) int { return distance(a) - distance(b) })}
}

// byValue returns the places where the error's value is written, under the first reading that has any.
func (l locator) byValue(readings [][]schema.Path, err *field.Error) []schema.Path {
	if spell(err.BadValue) == "" || err.Type == field.ErrorTypeRequired {
		return nil
	}
	for _, find := range []func(schema.Path, *field.Error) []schema.Path{l.holding, l.holdingBelow} {
		for _, reading := range readings {
			var found []schema.Path
			for _, at := range reading {
				found = append(found, find(at, err)...)
			}
			if len(found) > 1 && err.Type == field.ErrorTypeDuplicate {
				return found[1:]
			}
			if found != nil {
				return found
			}
		}
	}
	// A Job's name reaches validation as a label of its pods.
	if strings.HasSuffix(err.Field, ".labels") {
		return l.holding(schema.Path{"metadata", "name"}, err)
	}
	return nil
}

// undeclared reports whether no manifest can have a path.
func (l locator) undeclared(at schema.Path) bool { return !l.written(at) && l.fields().At(at) == nil }

// withIndices returns the paths that result from giving every index that a path leaves out.
func (l locator) withIndices(at schema.Path) []schema.Path {
	existing := at.Existing(l.object)
	rest := at[len(existing):]
	list := schema.Get[[]any](l.object, existing...)
	if len(list) == 0 || len(rest) == 0 || rest[:1].Key() == "" {
		return []schema.Path{at}
	}
	var paths []schema.Path
	for i := range list {
		paths = append(paths, l.withIndices(existing.Child(i).Child(rest...))...)
	}
	return paths
}

// holding returns the path if the error's value is written there, as its value or its key.
func (l locator) holding(at schema.Path, err *field.Error) []schema.Path {
	if value, ok := at.Find(l.object); ok && (same(value, err.BadValue) || l.isKeyOf(at, err)) {
		return []schema.Path{at}
	}
	return nil
}

// isKeyOf reports whether an error's value is the key of the map entry at a path.
func (l locator) isKeyOf(at schema.Path, err *field.Error) bool {
	if at.Key() == "" || err.BadValue != at.Key() {
		return false
	}
	parent := l.fields().At(at.Parent())
	return parent != nil && parent.Values != nil
}

// holdingBelow searches for the error's value below a path, or near one that cannot be written.
func (l locator) holdingBelow(at schema.Path, err *field.Error) []schema.Path {
	if !l.written(at) && (!l.undeclared(at) || len(at.Existing(l.object)) == 0) {
		return nil
	}
	root := at.Existing(l.object)
	value, _ := root.Find(l.object)
	var found []schema.Path
	schema.Walk(value, func(below schema.Path, _ any) {
		found = append(found, l.holding(root.Child(below...), err)...)
	})
	if len(found) < 2 {
		return found
	}
	// "must be less than or equal to cpu limit" tells equal quantities apart.
	if i := slices.IndexFunc(found, func(p schema.Path) bool { return strings.Contains(err.Detail, " "+p.Key()+ofLimit) }); i >= 0 {
		return found[i : i+1]
	}
	// One rule holds for a map's or list's values, or for one field of each. Other equal text may be chance.
	alike := func(p schema.Path) bool {
		entry := len(p) == len(root)+1 && len(l.fields().At(root).Names()) == 0
		return !l.isKeyOf(p, err) && (entry || p.Key() == found[0].Key())
	}
	for _, p := range found {
		if !alike(p) {
			return []schema.Path{root}
		}
	}
	return found
}
