package unknown

import (
	"math"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// An outcome says whether some values of the unknowns make a problem go away.
type outcome int

const (
	unsolvable outcome = iota
	solvable
	undecided
)

// These bound the checks of one object: those that try one value, and all.
const (
	maxSingleChecks = 400
	maxChecks       = 2000
)

// A candidate is an unknown and the values to try for it.
type candidate struct {
	at     schema.Path
	values []any
}

// search tries other values for the unknowns: one at a time, the nearest first, and past its budget all at once.
func (t *trial) search(p schema.Problem) outcome {
	switch {
	case isOfShape(p):
		return unsolvable
	case p.Code == schema.CodeDuplicateValue && !t.withNumbersApart()[identityOf(p)]:
		return solvable
	case t.checks >= maxChecks:
		return undecided
	}
	if agreed, ok := t.agreeing(p); ok && !t.persists(p, agreed) {
		return solvable
	}
	candidates := t.candidates(p)
	for i, c := range candidates {
		if t.checks >= maxSingleChecks {
			return t.searchTogether(p, candidates[i:])
		}
		if slices.ContainsFunc(c.values, func(value any) bool { return t.solves(p, c.at, value) }) {
			return solvable
		}
	}
	return unsolvable
}

func (t *trial) candidates(p schema.Problem) []candidate {
	var all []candidate
	for _, u := range t.unknowns {
		if f := t.root.At(u.at); !u.onKey && !u.isProgram() && !isOpaque(f, u.at, p) {
			all = append(all, candidate{u.at, u.alternatives(f, t.object, p)})
		}
	}
	shared := func(c candidate) (steps int) {
		for steps < min(len(c.at), len(p.Path)) && c.at[steps] == p.Path[steps] {
			steps++
		}
		return steps
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return shared(b) - shared(a) })
	return all
}

// searchTogether gives all candidates their first value, then their second, and so on. A problem that
// stays throughout has nothing to do with them. One that goes may only be hidden by another.
func (t *trial) searchTogether(p schema.Problem, candidates []candidate) outcome {
	for round := 0; ; round++ {
		object, changed := t.object, false
		for _, c := range candidates {
			if round < len(c.values) {
				object, changed = with(object, c.at, c.values[round]).(schema.Object), true
			}
		}
		if !changed {
			return unsolvable
		}
		if !t.persists(p, object) {
			return undecided
		}
	}
}

func (t *trial) persists(p schema.Problem, object schema.Object) bool {
	t.checks++
	return slices.ContainsFunc(t.check(object), same(p))
}

// withNumbersApart returns the problems that stay when each unknown number has a value of its own. Their stand-ins are all alike.
func (t *trial) withNumbersApart() map[identity]bool {
	if t.apart != nil {
		return t.apart
	}
	object, numbers := t.object, map[string]int64{}
	for _, u := range t.unknowns {
		if value, _ := u.at.Find(object); !u.onKey && schema.TypeOf(value) == "integer" {
			if numbers[u.text] == 0 {
				numbers[u.text] = 30_000 + int64(len(numbers)) // fits every sort of port
			}
			object = with(object, u.at, numbers[u.text]).(schema.Object)
		}
	}
	t.apart = identities(t.check(object))
	return t.apart
}

// isOpaque reports whether a value is data that no rule compares with a distant
// field. Objects have such values by the hundred.
func isOpaque(f *schema.Field, at schema.Path, p schema.Problem) bool {
	if at.HasPrefix(p.Path.Parent()...) && len(p.Path) > 2 {
		return false
	}
	return f == nil || at.HasPrefix("data") || at.HasPrefix("stringData") || at.Key() == "value" ||
		slices.Contains([]string{"args", "command"}, at.Parent().Key())
}

// solves tries one value. One that is wrong itself proves nothing: it may have cut the check short.
func (t *trial) solves(p schema.Problem, at schema.Path, value any) bool {
	t.checks++
	problems := t.check(with(t.object, at, value).(schema.Object))
	return !slices.ContainsFunc(problems, func(q schema.Problem) bool {
		isNew := q.Severity == schema.Error && !slices.ContainsFunc(t.problems, same(q))
		return same(p)(q) || isNew && q.Path.HasPrefix(at...)
	})
}

// agreeing gives the unknowns in a problem's places the values that their keys
// have in its other places, all at once: several labels may have to match a selector.
func (t *trial) agreeing(p schema.Problem) (agreed schema.Object, changed bool) {
	agreed, places := t.object, placesOf(p)
	isAt := func(at schema.Path) func(unknown) bool { return func(u unknown) bool { return u.at.Equal(at) } }
	for _, u := range t.unknowns {
		if u.onKey || !slices.ContainsFunc(places, func(place schema.Path) bool { return u.at.HasPrefix(place...) }) {
			continue
		}
		for _, place := range places {
			root, _ := place.Find(t.object)
			schema.Walk(root, func(below schema.Path, value any) {
				at := place.Child(below...)
				text, isText := value.(string)
				if isText && at.Key() == u.at.Key() && !u.at.HasPrefix(place...) && u.couldBe(text) {
					agreed, changed = with(agreed, u.at, text).(schema.Object), true
					if slices.ContainsFunc(t.unknowns, isAt(at)) { // two unknowns meet at one value
						agreed = with(agreed, at, text).(schema.Object)
					}
				}
			})
		}
	}
	return agreed, changed
}

// alternatives returns other values that the unknown could have, and that might solve a problem.
func (u unknown) alternatives(f *schema.Field, object schema.Object, p schema.Problem) []any {
	var values []any
	if f != nil {
		values = slices.Clone(f.Enum)
	}
	if len(values) == 0 {
		blamed := valuesIn(object, p)
		values = append(blamed, true, false, int64(0), int64(2), int64(math.MaxInt16), "", "None")
		if name, ok := p.Path.Find(object); ok && f.Child(0).Child("name") != nil {
			values = append(values, []any{schema.Object{"name": name}})
		} else if ok && f.Child("name") != nil {
			values = append(values, schema.Object{"name": name})
		}
	}
	values = slices.DeleteFunc(values, func(value any) bool {
		text, isText := value.(string)
		return !f.Fits(value) || !u.isWhole() && (!isText || !u.couldBe(text))
	})
	if u.isWhole() {
		values = append(values, absent{})
	}
	return values
}

// valuesIn returns the first few values at and below the places that a problem names.
func valuesIn(object schema.Object, p schema.Problem) []any {
	const few = 8
	var values []any
	for i, place := range placesOf(p) {
		if root, ok := place.Find(object); ok {
			schema.Walk(root, func(_ schema.Path, value any) {
				if len(values) < few*(i+1) && value != nil {
					values = append(values, value)
				}
			})
		}
	}
	return values
}

func placesOf(p schema.Problem) []schema.Path {
	places := []schema.Path{p.Path}
	for _, related := range p.Related {
		places = append(places, related.Path)
	}
	return places
}
