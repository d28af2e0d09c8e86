package kro

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"

	"github.com/crd-ls/crd-ls/internal/fieldchain"
	"github.com/crd-ls/crd-ls/schema"
)

// An expression turns CEL's errors about one ${…} into problems.
type expression struct {
	*checker
	celString celString
	body      schema.Range
	// placed means that CEL saw exactly the body's text, so its positions apply.
	placed bool
}

var shellVariable = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*|\d+)$|^[#!]?\w+(:?[-=+?]|[%#/]|\[[@*])`)

func (e expression) text() string { return e.celString.slice(e.body) }

// word returns the first place where the expression has a name, other than as a field.
func (e expression) word(name string) schema.Range {
	tokens := fieldchain.CEL.TokenizeRange(e.celString.text, e.body)
	place := e.body
	for i, t := range slices.Backward(tokens) {
		if isField := tokens.Match(i-1, ".") && !tokens.Match(i+1, "("); t.Text == name && !isField {
			place = t.Range
		}
	}
	return place
}

// line returns the line of the expression that an error is on: all of it, mostly.
func (e expression) line(err *cel.Error) schema.Range {
	if !e.placed {
		return e.body
	}
	if !strings.Contains(e.text(), "\n") {
		return braced(e.body)
	}
	start, number := e.body.Start, 1
	for line := range strings.Lines(e.text()) {
		if content := strings.TrimSpace(line); number == err.Location.Line() && content != "" {
			start += strings.Index(line, content)
			return schema.Range{Start: start, End: start + len(content)}
		}
		start, number = start+len(line), number+1
	}
	return braced(e.body)
}

// shellAdvice is for a ${…} that was probably meant for a shell.
func (e expression) shellAdvice() string {
	if !e.placed || !shellVariable.MatchString(e.text()) || strings.ContainsAny(e.text(), "\"\\\n") {
		return ""
	}
	return `; to pass it on as text, write ${"${` + schema.Shorten(e.text(), 40) + `}"}`
}

func (e expression) syntaxFault(err *cel.Error) schema.Problem {
	reason, _, _ := strings.Cut(strings.TrimPrefix(err.Message, syntaxError), expecting)
	switch {
	case strings.TrimSpace(e.text()) == "":
		reason = "it is empty"
	case strings.Count(e.text(), "'")%2 == 1 && strings.Contains(e.celString.text[e.body.End:], "'"):
		reason = `kro ends it at a "}" between single quotes; use double quotes`
	case strings.Contains(reason, endOfInput):
		reason = "it ends too soon"
	default:
		reason = strings.NewReplacer(badToken, "unexpected", mismatchedInput, "unexpected", extraneousInput, "unexpected").Replace(reason)
	}
	return e.celString.fault(e.line(err), "invalid expression: %s%s", oneLine(reason), e.shellAdvice())
}

// scopeFaults checks that the variables exist, and can be seen from the string.
func (e expression) scopeFaults(variables []string) (faults []schema.Problem, inScope bool) {
	inScope = true
	for _, name := range variables {
		if !e.declares(e.celString, name) {
			if inScope = false; !e.namesUncertain {
				faults = append(faults, e.unknownVariable(name))
			}
		} else if reason := e.celString.forbids(name); reason != "" {
			inScope = false
			if e.celString.role != inReadyWhen || !e.namesUncertain {
				faults = append(faults, e.celString.fault(e.word(name), "%s", reason))
			}
		}
	}
	if e.shellAdvice() != "" {
		faults = faults[:min(len(faults), 1)] // ${a-b} is one mistake
	}
	return faults, inScope
}

func (e expression) unknownVariable(name string) schema.Problem {
	p := e.celString.fault(e.word(name), "unknown name %s", schema.Quote(name))
	meant := ""
	switch {
	case e.instance().Child(name) != nil:
		meant = "schema." + name
	case e.instance().Child("spec").Child(name) != nil:
		meant = "schema.spec." + name
	}
	switch {
	case meant != "":
		p.Message, p.Suggestion = p.Message+`; did you mean "`+meant+`"?`, meant
	case slices.ContainsFunc(e.resources, func(r *resource) bool { return r.iterates(name) }):
		p.Message += "; a forEach variable exists only in the template of its own resource"
	case name == "math" || name == "sets":
		p.Message += "; kro does not have CEL's " + name + " functions"
	default:
		if p = p.Suggest(name, e.visible(e.celString)); p.Suggestion == "" {
			p.Message += cmp.Or(e.shellAdvice(), "; an expression can use schema and the ids of resources")
		}
	}
	return p
}

func (e expression) unknownFunction(name string) schema.Problem {
	return e.celString.fault(e.word(name), "unknown function %s", schema.Quote(name)).Suggest(name, schema.SortedKeys(e.env.Functions()))
}

func (e expression) typeFaults(errs []*cel.Error) []schema.Problem {
	var faults []schema.Problem
	for _, err := range errs {
		p := e.celString.fault(e.line(err), "%s", oneLine(plainTypes(err.Message)))
		if match := undefinedField.FindStringSubmatch(err.Message); match != nil {
			p = e.unknownField(match[1], p)
		} else if match := undeclared.FindStringSubmatch(err.Message); match != nil {
			p = e.unknownFunction(match[1])
		} else if match := noOverload.FindStringSubmatch(err.Message); match != nil {
			p.Message = overloadFault(match[1], plainTypes(match[2]))
		} else if match := noSelection.FindStringSubmatch(err.Message); match != nil {
			p.Message = "a value of type " + plainTypes(match[1]) + " has no fields"
			if strings.HasPrefix(match[1], "list(") {
				p.Message += "; pick an item with [0], or use map()"
			}
		}
		faults = append(faults, p)
	}
	return schema.Distinct(faults)
}

func overloadFault(function, arguments string) string {
	if function == operators.Conditional {
		return `"? :" needs a boolean and two values of one type, but has ` + arguments
	}
	return schema.Quote(strings.NewReplacer("_", "", "@", "").Replace(function)) + " cannot be applied to " + arguments
}

// unknownField places and rewords CEL's error about a field, which names no owner.
func (e expression) unknownField(name string, p schema.Problem) schema.Problem {
	p.Message = "unknown field " + schema.Quote(name)
	if !e.placed {
		return p
	}
	suspects := slices.DeleteFunc(e.mentionsIn(e.celString, e.body), func(m *mention) bool { return m.owner == nil || m.Text != name })
	if len(suspects) == 0 {
		return p
	}
	m := suspects[max(0, slices.IndexFunc(suspects, func(m *mention) bool { return m.owner.field != nil && m.field == nil }))]
	p = p.In(m.Start, m.End)
	switch own := m.owner.kind == e.gvk; {
	case own && m.path.Equal(schema.Path{"status"}):
		p.Message = "expressions cannot read schema.status; read the resource that it comes from"
	case own && m.path.Equal(namespacePath):
		p.Message = "a cluster-scoped instance has no namespace"
	case m.field != nil:
		p.Message = "kro cannot read " + schema.Quote(name) + ", since its schema gives it no single type"
	case m.owner.field != nil:
		p.Message += " in " + m.owner.String()
		p = p.Suggest(name, selectable(m.owner.field))
	}
	return p
}

func notAString(s celString, body schema.Range, typ *cel.Type) schema.Problem {
	advice := "wrap it in string()"
	switch {
	case strings.Trim(s.slice(body), "0123456789") == "": // a script's argument
		advice = strings.TrimPrefix(expression{celString: s, body: body, placed: true}.shellAdvice(), "; ")
	case typ.Kind() == cel.OpaqueKind:
		advice = `end it with .orValue("")`
	case typ.Kind() == cel.ListKind || typ.Kind() == cel.MapKind || typ.Kind() == cel.StructKind:
		advice = "wrap it in json.marshal()"
	}
	return s.fault(braced(body), "an expression inside text must be a string, but this is %s; %s", describeType(typ), advice)
}
