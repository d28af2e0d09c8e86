package kro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

// The variables that kro itself declares.
const (
	schemaVariable  = "schema"
	eachVariable    = "each"
	runtimeVariable = "runtime"
)

// A role is what an expression is for, named after its key. It decides what the expression can see.
type role string

const (
	inTemplate    role = "template"
	inForEach     role = "forEach"
	inIncludeWhen role = "includeWhen"
	inReadyWhen   role = "readyWhen"
	inStatus      role = "status"
	inConditions  role = "conditions"
)

// A celString is a string in which kro looks for expressions.
type celString struct {
	scanned
	at   schema.Path
	role role
	// resource is nil in the status.
	resource *resource
}

// celStringAt returns the string at a path, if kro looks there.
func (g *graph) celStringAt(at schema.Path) (celString, bool) {
	s := celString{at: slices.Clone(at)}
	switch {
	case at.HasPrefix(statusPath.Child("conditions")...):
		s.role = inConditions
	case at.HasPrefix(statusPath.Child(schema.Any)...):
		s.role = inStatus
	case at.HasPrefix(resourcesPath.Child(schema.Any, schema.Any, schema.Any)...):
		i, isIndex := at[len(resourcesPath)].(int)
		if !isIndex || i >= len(g.resources) {
			return s, false
		}
		s.resource = g.resources[i]
		key := role(at[:len(s.resource.at)+1].Key())
		if at.HasPrefix(s.resource.body...) {
			s.role = inTemplate
		} else if key == inForEach || key == inIncludeWhen || key == inReadyWhen {
			s.role = key
		}
	}
	s.scanned = scan(schema.Get[string](g.template, at...))
	return s, s.role != ""
}

// celStringsBelow returns the strings at or below a path, in order.
func (g *graph) celStringsBelow(root schema.Path) []celString {
	var celStrings []celString
	schema.Walk(schema.Get[any](g.template, root...), func(at schema.Path, value any) {
		if text, isText := value.(string); isText && strings.Contains(text, opening) {
			if s, ok := g.celStringAt(root.Child(at...)); ok {
				celStrings = append(celStrings, s)
			}
		}
	})
	return celStrings
}

func (g *graph) celStrings() []celString {
	return append(g.celStringsBelow(statusPath), g.celStringsBelow(resourcesPath)...)
}

// declares reports whether a variable exists anywhere near a string.
func (g *graph) declares(s celString, name string) bool {
	return g.byID[name] != nil || s.resource.iterates(name) ||
		name == schemaVariable || name == eachVariable || name == runtimeVariable
}

// forbids says why a declared variable cannot be used in a string, or is "".
func (s celString) forbids(name string) string {
	r := s.resource
	switch {
	case s.role == inReadyWhen && len(r.iterators) > 0:
		if name != eachVariable {
			return fmt.Sprintf("readyWhen of a forEach resource can use only %q, not %q", eachVariable, name)
		}
	case s.role == inReadyWhen:
		if name != r.id {
			return fmt.Sprintf("readyWhen can use only its own resource %q, not %q", r.id, name)
		}
	case name == eachVariable:
		return `"each" exists only in readyWhen of a forEach resource`
	case name == runtimeVariable && s.role != inConditions:
		return `"runtime" exists only in status.conditions`
	case r.iterates(name):
		if s.role != inTemplate {
			return fmt.Sprintf("the forEach variable %q can be used only in the template, not in %s", name, s.role)
		}
	case r != nil && name == r.id:
		return fmt.Sprintf("%q cannot use itself, except in readyWhen", name)
	}
	return ""
}

// fault is an error on a part of the string.
func (s celString) fault(within schema.Range, format string, args ...any) schema.Problem {
	return schema.Errorf(schema.CodeInvalidExpression, s.at, format, args...).In(within.Start, within.End)
}

// extent reaches from the first expression to the last.
func (s celString) extent() schema.Range {
	return schema.Range{Start: braced(s.bodies[0]).Start, End: braced(s.bodies[len(s.bodies)-1]).End}
}

// celCost estimates the work of compiling all of the graph's expressions.
func (g *graph) celCost() int {
	total := 0
	for _, s := range g.celStrings() {
		for _, body := range s.bodies {
			total += cost.CEL(s.slice(body))
		}
	}
	return total
}
