package kro

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

// A result is what compiling a string tells.
type result struct {
	// typ is nil if the string has a fault.
	typ       *cel.Type
	variables []string
	// approximate means that a variable's type is partly a stand-in.
	approximate bool
}

// unknown reports whether nothing can be said against the type.
func (r result) unknown() bool { return r.typ == nil || r.approximate && holdsDyn(r.typ) }

func holdsDyn(t *cel.Type) bool {
	return t.Kind() == cel.DynKind || slices.ContainsFunc(t.Parameters(), holdsDyn)
}

// compile type-checks a string as kro does, in one piece. Only if that fails does
// it ask about each expression, to place the faults.
func (c *checker) compile(s celString, env *cel.Env) result {
	if s.nested != none {
		c.report(s.fault(schema.Range{Start: s.nested, End: s.nested + len(opening)}, "an expression cannot hold another ${…}; write the inner one without it"))
		return result{}
	}
	if c.usesMisnamed(s) || cost.Context(c.kinds).Err() != nil {
		return result{}
	}
	whole, faults := c.try(s, s.source(), s.extent(), env)
	c.checkCycles(s, whole.variables)
	if whole.typ != nil {
		return whole
	}
	var placed []schema.Problem
	excused := false
	for _, body := range s.bodies {
		part, partFaults := c.try(s, s.slice(body), body, env)
		placed = append(placed, partFaults...)
		excused = excused || part.typ == nil
		if part.typ != nil && !s.standalone() && part.typ.Kind() != cel.StringKind && part.typ.Kind() != cel.DynKind {
			placed = append(placed, notAString(s, body, part.typ))
		}
	}
	if len(placed) == 0 && !excused && len(faults) > 0 {
		placed = append(placed, s.fault(s.extent(), "%s", faults[0].Message))
	}
	c.report(placed...)
	return whole
}

// try compiles source, which stands for a range of the string. The faults' places
// are right if source is that range's text.
func (c *checker) try(s celString, source string, body schema.Range, env *cel.Env) (result, []schema.Problem) {
	e := expression{checker: c, celString: s, body: body, placed: source == s.slice(body)}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return result{}, []schema.Problem{e.syntaxFault(issues.Errors()[0])}
	}
	uses, err := c.inspector.Inspect(source)
	if err != nil {
		return result{}, []schema.Problem{s.fault(body, "%s", oneLine(err.Error()))}
	}
	var r result
	for _, variable := range uses.UnknownResources { // the inspector was told of no variable
		if !slices.Contains(r.variables, variable.ID) {
			r.variables = append(r.variables, variable.ID)
			r.approximate = r.approximate || c.approximate[variable.ID]
		}
	}
	if faults, inScope := e.scopeFaults(r.variables); !inScope {
		return r, faults
	}
	if uses.UsesOmit() {
		return r, []schema.Problem{s.fault(e.word("omit"), "omit() needs kro's CELOmitFunction feature gate, which is off by default")}
	}
	if len(uses.UnknownFunctions) > 0 {
		return r, []schema.Problem{e.unknownFunction(uses.UnknownFunctions[0].Name)}
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return r, e.typeFaults(issues.Errors())
	}
	if _, err := env.Program(checked); err != nil {
		return r, []schema.Problem{s.fault(body, "%s", oneLine(err.Error()))}
	}
	r.typ = checked.OutputType()
	return r, nil
}

// usesMisnamed reports whether a string uses a name whose declaration is already
// reported. Such a name need not be one word to CEL, so this goes by the text.
func (c *checker) usesMisnamed(s celString) bool {
	return slices.ContainsFunc(c.misnamed, func(name string) bool {
		if name == "" || !strings.Contains(s.text, name) {
			return false
		}
		use, err := regexp.Compile(`(^|[^\w.])` + regexp.QuoteMeta(name) + `($|\W)`)
		return err == nil && slices.ContainsFunc(s.bodies, func(body schema.Range) bool { return use.MatchString(s.slice(body)) })
	})
}

// checkCycles records what a resource waits for, and reports the use that closes a circle.
func (c *checker) checkCycles(s celString, variables []string) {
	if s.resource == nil || s.role == inReadyWhen {
		return
	}
	for _, id := range variables {
		if c.byID[id] == nil || id == s.resource.id {
			continue
		}
		cycle := c.dependencies.add(s.resource.id, id)
		if p := invalid(s.at, "these resources wait for each other: %s", cycle); cycle != "" && !c.reported(p.Message) {
			within := s.extent()
			if i := slices.IndexFunc(s.bodies, func(body schema.Range) bool { return strings.Contains(s.slice(body), id) }); i >= 0 {
				within = expression{checker: c, celString: s, body: s.bodies[i], placed: true}.word(id)
			}
			c.report(p.In(within.Start, within.End))
		}
	}
}

func (c *checker) reported(message string) bool {
	return slices.ContainsFunc(c.problems, func(p schema.Problem) bool { return p.Message == message })
}
