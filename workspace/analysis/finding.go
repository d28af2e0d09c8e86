package analysis

import (
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A chunkFinding is a finding whose places in its own document are still spans.
type chunkFinding struct {
	Finding
	span   text.Span
	nearby []nearbyPlace
}

type nearbyPlace struct {
	span    text.Span
	message string
}

// place puts a finding into its file, where its chunk and its first object have the given offsets.
func (c chunkFinding) place(path string, mapper *text.Mapper, start, firstObject int) Finding {
	f := c.Finding
	f.Range, f.Object, f.Related = mapper.Range(c.span.Shift(start)), c.Object+firstObject, nil
	for _, near := range c.nearby {
		f.Related = append(f.Related, Related{Location{path, mapper.Range(near.span.Shift(start))}, near.message})
	}
	f.Related = append(f.Related, c.Related...)
	return f
}

func findingOfFault(fault syntax.Fault) chunkFinding {
	return chunkFinding{Finding: Finding{Severity: fault.Severity, Code: fault.Code, Message: fault.Message}, span: fault.Span}
}

// findingOfProblem places a problem of one of a document's objects.
func findingOfProblem(d *syntax.Document, item role.Item, lookup schema.Lookup, p schema.Problem) chunkFinding {
	found := chunkFinding{Finding: Finding{Severity: p.Severity, Code: p.Code, Message: p.Message, Field: p.Path.String()}}
	if link, ok := templateLink(lookup, p); ok {
		found.Related = []Related{link}
	}
	if p.Code == schema.CodeUnknownKind {
		holder, _ := p.Path.Parent().Find(item.Value)
		found.Unknown, found.Limit = schema.GVKOf(holder), p.Limit
	}
	p = schema.Below(item.Path, []schema.Problem{p})[0]
	var token *syntax.Node
	if found.span, token = d.Blame(p); needsQuotes(p, token) {
		value, _ := p.Path.Find(d.Value)
		found.Message = fmt.Sprintf("`%s` is %s here, but %s must be a string; quote it", schema.Shorten(token.Text, 60), typeOfPlain(value), schema.Subject(p.Path))
	}
	if place := d.Find(p.Path); place.Via != nil {
		found.nearby = append(found.nearby, nearbyPlace{place.Name().Span, "the alias stands for this"})
	}
	for _, related := range p.Related {
		found.nearby = append(found.nearby, nearbyPlace{d.Find(related.Path).Name().Span, related.Message})
	}
	return found
}

// needsQuotes reports whether YAML's typing of an unquoted word is the cause of a problem.
func needsQuotes(p schema.Problem, token *syntax.Node) bool {
	return p.Code == schema.CodeWrongType && !p.OnKey && p.Within == nil && token != nil && token.Style == syntax.Plain &&
		strings.Contains(p.Expected, "string") && syntax.Spell(token.Text) != token.Text
}

func typeOfPlain(value any) string {
	switch value.(type) {
	case bool:
		return "a boolean"
	case nil:
		return "null"
	}
	return "a number"
}

// templateLink points to the line of the template that a problem comes from.
func templateLink(lookup schema.Lookup, p schema.Problem) (Related, bool) {
	if e := lookup.Culprit; e != nil && (len(lookup.Choices) == 0 || p.Code == schema.CodeBrokenTemplate) {
		return Related{locate(e, e.Claims[0].Path), "the template is here"}, true
	}
	if len(lookup.Choices) == 0 || lookup.Choices[0].Entry == nil || p.Path.HasPrefix("metadata") {
		return Related{}, false
	}
	choice, field := lookup.Choices[0], p.Path
	if p.Code == schema.CodeUnknownField {
		field = field.Parent()
	}
	at, exact := declaration(choice, field)
	subject := choice.Kind.Kind
	if exact && len(field) > 0 {
		subject = schema.Subject(field)
	}
	return Related{at, subject + " is defined here"}, true
}

// declaration returns where a derived kind's template declares a field, or the nearest place above.
func declaration(choice schema.Choice, field schema.Path) (at Location, exact bool) {
	source := workspace.SourceOf(choice.Entry)
	var path schema.Path
	// Without a path the place is the template as a whole.
	_ = schema.Guard(func() { path = choice.Declaration(field) })
	at.Path = source.File.Path
	at.Range, exact = source.Locate(path)
	return at, exact && len(path) > 0
}

func locate(e *schema.Entry, path schema.Path) Location {
	source := workspace.SourceOf(e)
	at, _ := source.Locate(path)
	return Location{source.File.Path, at}
}
