package role

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A Check finds the problems of an object of one kind.
type Check func(schema.Object) []schema.Problem

// Certain returns those of an object's problems that it has whatever its placeholders
// and encrypted values turn out to be. An object without problems costs nothing.
func Certain(kind *schema.Kind, object schema.Object, problems []schema.Problem, check Check) []schema.Problem {
	if len(problems) == 0 {
		return nil
	}
	unknowns := unknownsOf(object, dialect{ownExpressions: interpolates(kind)})
	if len(unknowns) == 0 {
		return problems
	}
	t := trial{root: kind.Fields(), unknowns: unknowns, check: check}
	t.object = withStandIns(object, t.root, unknowns)
	t.problems = check(t.object)
	return slices.DeleteFunc(slices.Clone(t.problems), func(p schema.Problem) bool { return t.touches(p) || t.canSolve(p) })
}

// A trial is an object with stand-ins, and its problems.
type trial struct {
	root     *schema.Field
	unknowns []unknown
	check    Check
	object   schema.Object
	problems []schema.Problem
	checks   int
}

// touches reports whether a problem is plainly about an unknown.
func (t *trial) touches(p schema.Problem) bool {
	return slices.ContainsFunc(t.unknowns, func(u unknown) bool {
		switch {
		case u.onKey:
			return p.Path.HasPrefix(u.at...) || strings.Contains(p.Message, u.text) || u.couldBeKeyFor(p)
		case p.Code == schema.CodeUnknownField && len(p.Path) <= len(u.at):
			return false // a key is wrong whatever its value
		case u.isProgram():
			return p.Path.Equal(u.at) && (p.Within == nil || u.sharesLine(*p.Within))
		case p.Path.HasPrefix(u.at...) || u.isQuotedIn(p.Message):
			return true
		case p.Code == schema.CodeRuleFailed:
			return t.ruleReads(p, u.at)
		}
		isRelated := func(r schema.Related) bool { return r.Path.HasPrefix(u.at...) }
		return p.Code != schema.CodeUnknownField && slices.ContainsFunc(p.Related, isRelated)
	})
}

// couldBeKeyFor reports whether an unknown key might be the one that a problem misses.
func (u unknown) couldBeKeyFor(p schema.Problem) bool {
	parent := u.at.Parent()
	switch p.Code {
	case schema.CodeUnknownField, schema.CodeWrongType:
		return false
	case schema.CodeMissingField:
		if p.Path.Parent().Equal(parent) {
			return u.couldBe(p.Path.Key())
		}
	}
	isBeside := func(r schema.Related) bool { return r.Path.Equal(parent) || r.Path.Parent().Equal(parent) }
	return p.Path.Equal(parent) || slices.ContainsFunc(p.Related, isBeside)
}

func (u unknown) isQuotedIn(message string) bool {
	for i := range u.marks {
		if strings.Contains(message, u.token(i)) {
			return true
		}
	}
	return false
}

// ruleReads reports whether the CEL rule that failed may have read the value at a path.
func (t *trial) ruleReads(p schema.Problem, at schema.Path) bool {
	for depth := min(len(p.Path), len(at)); depth >= 0; depth-- {
		scope := t.root.At(p.Path[:depth])
		if scope == nil || !at.HasPrefix(p.Path[:depth]...) {
			continue
		}
		for _, rule := range scope.Rules {
			if mayHaveFailed(rule, scope.Rules, p.Message) && reads(rule.Expression, scope, at[depth:]) {
				return true
			}
		}
	}
	return false
}

// mayHaveFailed tells a field's rules apart by their messages, where it can.
func mayHaveFailed(rule schema.Rule, all []schema.Rule, message string) bool {
	says := func(r schema.Rule) bool {
		words := strings.Join(strings.Fields(r.Message), " ")
		if words == "" {
			words = strings.Join(strings.Fields(r.Expression), " ")
		}
		return strings.Contains(strings.Join(strings.Fields(message), " "), words)
	}
	return says(rule) || !slices.ContainsFunc(all, says)
}

// reads follows a path through the names in an expression. It stops at a value
// that is used whole, and so reads all that is below it.
func reads(expression string, f *schema.Field, path schema.Path) bool {
	for _, step := range path {
		key, _ := step.(string)
		if f == nil {
			break
		}
		// A key that CEL has to escape cannot be found by its name.
		if f.Properties[key] != nil && !strings.ContainsAny(key, "./-") && !strings.Contains(expression, key) {
			return !slices.ContainsFunc(f.Names(), func(name string) bool { return strings.Contains(expression, name) })
		}
		f = f.Child(step)
	}
	return true
}

// maxChecks bounds the search for one object. What is left undecided is not reported.
const maxChecks = 400

// canSolve reports whether another value for some unknown makes a problem go away.
func (t *trial) canSolve(p schema.Problem) bool {
	if p.Code == schema.CodeUnknownField || p.Code == schema.CodeWrongType {
		return false
	}
	if agreed, ok := t.agreeing(p); ok && !slices.ContainsFunc(t.check(agreed), same(p)) {
		return true
	}
	if p.Code == schema.CodeDuplicateValue && !slices.ContainsFunc(t.check(t.numbersApart()), same(p)) {
		return true
	}
	for _, u := range t.unknowns {
		f := t.root.At(u.at)
		if u.onKey || u.isProgram() || isOpaque(f, u.at, p) {
			continue
		}
		for _, value := range u.alternatives(f, t.object, p) {
			if t.checks++; t.checks > maxChecks || t.solves(p, u.at, value) {
				return true
			}
		}
	}
	return false
}

// numbersApart gives each unknown number a value of its own, where their stand-ins are all alike.
func (t *trial) numbersApart() schema.Object {
	apart := t.object
	for _, u := range t.unknowns {
		if value, _ := u.at.Find(apart); !u.onKey && schema.TypeOf(value) == "integer" {
			apart = with(apart, u.at, int64(30_000+u.hash(0)%2_000)).(schema.Object) // fits every sort of port
		}
	}
	return apart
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
	problems := t.check(with(t.object, at, value).(schema.Object))
	return !slices.ContainsFunc(problems, func(q schema.Problem) bool {
		isNew := q.Severity == schema.Error && !slices.ContainsFunc(t.problems, same(q))
		return same(p)(q) || isNew && q.Path.HasPrefix(at...)
	})
}

func same(a schema.Problem) func(schema.Problem) bool {
	return func(b schema.Problem) bool { return a.Message == b.Message && a.Path.Equal(b.Path) }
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
