package unknown

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A Check finds the problems of an object of one kind.
type Check func(schema.Object) []schema.Problem

// Certain returns those of an object's problems that it has whatever its placeholders
// and encrypted values turn out to be. An object without problems costs nothing.
func (m Marks) Certain(kind *schema.Kind, object schema.Object, problems []schema.Problem, check Check) []schema.Problem {
	if len(problems) == 0 {
		return nil
	}
	unknowns := unknownsOf(object, m.dialectOf(kind))
	if len(unknowns) == 0 {
		return problems
	}
	t := trial{root: kind.Fields(), unknowns: unknowns, check: check}
	t.object = withStandIns(object, t.root, unknowns)
	t.problems = check(t.object)
	var certain []schema.Problem
	for _, p := range t.problems {
		if t.touches(p) || !isOfShape(p) && t.varies(p) {
			continue
		}
		switch t.search(p) {
		case unsolvable:
			certain = append(certain, p)
		case undecided:
			p.Severity = max(p.Severity, schema.Warning)
			p.Message += " (unless a placeholder mends it; there are too many to try)"
			certain = append(certain, p)
		}
	}
	return certain
}

// isOfShape reports whether a problem is about a key or a type, which no other value can mend.
func isOfShape(p schema.Problem) bool {
	return p.Code == schema.CodeUnknownField || p.Code == schema.CodeWrongType
}

// A trial is an object with stand-ins, and its problems.
type trial struct {
	root     *schema.Field
	unknowns []unknown
	check    Check
	object   schema.Object
	problems []schema.Problem
	// varied and apart have the problems with other stand-ins, once they are needed.
	varied, apart map[identity]bool
	checks        int
}

// touches reports whether a problem is plainly about an unknown.
func (t *trial) touches(p schema.Problem) bool {
	return slices.ContainsFunc(t.unknowns, func(u unknown) bool {
		switch {
		case u.onKey:
			return p.Path.HasPrefix(u.at...) || u.couldBeKeyFor(p)
		case p.Code == schema.CodeUnknownField && len(p.Path) <= len(u.at):
			return false // a key is wrong whatever its value
		case u.isProgram():
			return p.Path.Equal(u.at) && (p.Within == nil || u.sharesLine(*p.Within))
		case p.Path.HasPrefix(u.at...):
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

// varies reports whether a problem goes or changes when the unknowns get other stand-ins, and so is about one of them.
func (t *trial) varies(p schema.Problem) bool {
	if t.varied == nil {
		others := slices.Clone(t.unknowns)
		for i := range others {
			others[i].variant = 1
		}
		object := withStandIns(t.object, t.root, others)
		for _, u := range slices.Backward(others) { // inner keys first, while their paths still hold
			if u.onKey {
				value, _ := u.at.Find(object)
				object = with(with(object, u.at, absent{}), u.at.Parent().Child(u.text+u.token(0)), value).(schema.Object)
			}
		}
		t.varied = identities(t.check(object))
	}
	return !t.varied[identityOf(p)]
}

// An identity tells whether two checks have found the same problem.
type identity struct{ path, message string }

func identityOf(p schema.Problem) identity { return identity{p.Path.String(), p.Message} }

func identities(problems []schema.Problem) map[identity]bool {
	found := make(map[identity]bool, len(problems))
	for _, p := range problems {
		found[identityOf(p)] = true
	}
	return found
}

func same(a schema.Problem) func(schema.Problem) bool {
	return func(b schema.Problem) bool { return a.Message == b.Message && a.Path.Equal(b.Path) }
}

// Aligned returns an earlier state of an object, in which each value that was not known is the one that it has now.
func (m Marks) Aligned(kind *schema.Kind, old, now schema.Object) schema.Object {
	old = WithoutSOPS(old)
	for _, u := range unknownsOf(old, dialect{Marks: m, ownExpressions: Interpolates(kind)}) {
		switch value, stays := u.at.Find(now); {
		case u.onKey:
		case stays:
			old = with(old, u.at, value).(schema.Object)
		case u.at.Key() != "" && u.isWhole():
			old = with(old, u.at, absent{}).(schema.Object)
		}
	}
	return old
}
