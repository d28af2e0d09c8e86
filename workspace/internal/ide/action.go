package ide

import (
	"slices"
	"strings"

	"cmp"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// An actionCursor is a cursor inside an action of a text template.
type actionCursor struct {
	*guide.Template
	file   *document.File
	offset int
	at     gotemplate.Position
}

// actionAt reports false for a cursor that is in no action. The template may be nil.
func actionAt(c *query.Ctx, t *guide.Template, path string, offset int) (actionCursor, bool) {
	if t == nil {
		return actionCursor{}, false
	}
	at := gotemplate.Position{Source: t.Source, Action: t.Templates[t.Source].ActionAt(offset)}
	return actionCursor{t, document.Open(c, path), offset, at}, at.Action != gotemplate.None
}

func (a actionCursor) touches(at gotemplate.Position, name gotemplate.Name) bool {
	return at == a.at && name.Text != "" && text.Span(name.Range).Touches(a.offset)
}

// reference returns the field under the cursor, or nil.
func (a actionCursor) reference() *gotemplate.Reference {
	if i := slices.IndexFunc(a.References, func(r gotemplate.Reference) bool { return a.touches(r.Position, r.Name) }); i >= 0 {
		return &a.References[i]
	}
	return nil
}

// defineName returns the name of a define under the cursor, or "".
func (a actionCursor) defineName() string {
	if action := a.Templates[a.Source].Actions[a.at.Action]; action.Defines() {
		return action.Name
	}
	for _, call := range a.Calls {
		if a.touches(call.Position, call.Name) {
			return call.Text
		}
	}
	return ""
}

// word returns the function or the variable under the cursor, or nil.
func (a actionCursor) word() (found *gotemplate.Expr) {
	a.Templates[a.Source].Pipeline(a.at.Action).Value.Walk(func(e *gotemplate.Expr) bool {
		if (e.Sort == gotemplate.Call || e.Sort == gotemplate.Variable) && a.touches(a.at, e.Name) {
			found = e
		}
		return found == nil
	})
	return found
}

func (a actionCursor) complete() (completions []Completion) {
	dot := a.Dot()
	for _, offer := range a.Complete(a.Source, a.offset, gotemplate.Vocabulary{Root: dot.Fields, Functions: a.Functions}) {
		completions = append(completions, Completion{
			Label: offer.Text, Sort: CompletesName, Detail: offer.Detail, Doc: offerDoc(offer),
			Edit: text.Edit{Range: a.file.Mapper().Range(text.Span(offer.Replaces)), NewText: offer.Text},
		})
	}
	return completions
}

func (a actionCursor) hover() (*Doc, text.Range) {
	t := a.Templates[a.Source]
	doc, span := &Doc{Name: "action"}, t.Actions[a.at.Action].Range
	if r, word := a.reference(), a.word(); r != nil {
		doc.Name, span = r.Text, r.Range
		if field := gotemplate.FieldAt(a.Dot().Fields, r.Path); field != nil {
			doc = docOf(r.Text, field, false)
		}
	} else if word != nil {
		function := a.Functions[word.Text]
		doc, span = &Doc{Name: word.Text, Type: function.Signature, Description: function.Description}, word.Range
	}
	if t.Prints(a.at.Action) || t.Actions[a.at.Action].Keyword == gotemplate.Run {
		addPrinted(doc, a.Printed(a.at.Action))
	}
	if doc.Type == "" && doc.Description == "" && len(doc.Facts) == 0 {
		return nil, text.Range{}
	}
	return doc, a.file.Mapper().Range(text.Span(span))
}

// addPrinted shows a text of several lines as a block, which keeps its indentation.
func addPrinted(doc *Doc, values []guide.Value) {
	values = slices.DeleteFunc(values, func(value guide.Value) bool {
		isBlock := strings.Contains(value.Text, "\n")
		if isBlock {
			doc.Description = strings.TrimSpace(doc.Description + "\n\n" + value.Where + ":\n\n    " + strings.ReplaceAll(value.Text, "\n", "\n    "))
		}
		return isBlock
	})
	doc.Facts = slices.Concat(docOfNote(&guide.Note{Values: values}).Facts, doc.Facts)
}

func (a actionCursor) placeOf(source int, r schema.Range) document.Place {
	return document.Place{File: a.Files[source], Span: new(text.Span(r))}
}

// declaration has no File if there is none.
func (a actionCursor) declaration() document.Place {
	if r := a.reference(); r != nil {
		return a.Dot().Declared(r.Path)
	}
	if define, isDefined := a.Defines[a.defineName()]; isDefined {
		return a.placeOf(define.Source, define.Range)
	}
	if word := a.word(); word != nil && a.ScopeAt(a.at).Variables[word.Text].At.End > 0 {
		return a.placeOf(a.Source, a.ScopeAt(a.at).Variables[word.Text].At)
	}
	return document.Place{}
}

func (a actionCursor) uses() (places []document.Place) {
	if r := a.reference(); r != nil {
		return a.Dot().Uses(r.Path)
	}
	name := a.defineName()
	for _, call := range a.Calls {
		if call.Text == name && name != "" {
			places = append(places, a.placeOf(call.Source, call.Range))
		}
	}
	return places
}

// inTemplate returns the scopes of the YAML that a text template prints at an offset, or nil if its text says as much.
func inTemplate(t *guide.Template, offset int, value any) []scope.Scope {
	if t == nil {
		return nil
	}
	sc, above := t.Landing(offset)
	if sc.Object = schema.Get[schema.Object](value); sc.Kind == nil || len(above) == 0 && schema.GVKOf(value) == sc.GVK {
		return nil
	}
	if len(above) > 0 {
		sc = scope.Scope{Object: sc.Object, FileFields: cmp.Or(sc.Fields().At(above), new(schema.Field))}
	}
	return []scope.Scope{sc}
}

// textAround returns the YAML of a file around an offset. The template may be nil.
func textAround(c *query.Ctx, t *guide.Template, path string, offset int) *document.File {
	if t == nil {
		return document.Open(c, path)
	}
	return document.NewFile(path, t.Templates[t.Source].AsYAML(offset), document.DialectOf(c))
}
