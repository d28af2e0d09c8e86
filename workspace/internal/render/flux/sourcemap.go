package flux

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// defined stands for the definitions of a build's variables, by their names. No file has its name.
var defined = document.Place{File: "\x00variables"}

// resolve returns where a place in a declaration or among the variables is written.
func resolve(c *query.Ctx, find func(*query.Ctx) *application, place document.Place) document.Place {
	if !strings.HasPrefix(place.File, "\x00") {
		return place
	}
	app := find(c)
	switch {
	case app == nil: // the work was cancelled
		return document.Place{}
	case place.File != defined.File:
		return app.Resolve(c, place)
	}
	if d, isDefined := app.definitions[place.Path.Key()]; isDefined {
		return d.PlaceOf(c, d.at)
	}
	return app.PlaceOf(c, nil)
}

// A sourceMap leads back from an object as Flux applies it.
type sourceMap struct {
	// built is the object before its variables are filled in, and filled its JSON afterwards, if that differs.
	built    *render.Object
	filled   []byte
	settings settings
	app      func(*query.Ctx) *application
}

// Locate implements [render.SourceMap].
func (m sourceMap) Locate(c *query.Ctx, _ any, p schema.Problem) (cause, base document.Place) {
	before := m.built.Value()
	cause, base = m.built.Locate(c, before, p)
	if place, isCommon := inCommonMetadata(m.settings.Spec["commonMetadata"], p.Path); isCommon {
		cause = place
	} else if name := m.settings.Variables.culprit(schema.Get[string](before, p.Path...), p); name != "" {
		cause = defined.Child(name)
	}
	return resolve(c, m.app, cause), resolve(c, m.app, base)
}

// inCommonMetadata returns where commonMetadata sets a label or an annotation, if it does.
func inCommonMetadata(commonMetadata any, at schema.Path) (place document.Place, isSet bool) {
	if len(at) != 3 || !at.HasPrefix("metadata") {
		return place, false
	}
	return inSpec.Child("commonMetadata").Child(at[1:]...), schema.Get[any](commonMetadata, at[1:]...) != nil
}

// Secrets implements [render.SourceMap].
func (m sourceMap) Secrets() *secret.Texts {
	secrets := new(secret.Texts)
	secrets.Merge(m.built.Secrets())
	before, filled := sync.OnceValue(m.built.Value), sync.OnceValue((&render.Object{JSON: m.filled}).Value)
	for name, v := range m.settings.Variables.Values {
		if !v.Secret || !bytes.Contains(m.built.JSON, []byte(name)) {
			continue
		}
		secrets.Add(v.Text)
		// An operator, or YAML itself, may have changed the value.
		schema.Walk(before(), func(at schema.Path, value any) {
			if text, _ := value.(string); !v.Unknown && strings.Contains(text, "{"+name) {
				secrets.AddValue(schema.Get[any](filled(), at...))
			}
		})
	}
	return secrets
}

// culprit returns the variable whose value is the likely cause of a problem with a text, or "" if the text itself is.
func (vs variables) culprit(text string, p schema.Problem) string {
	// A good value that YAML takes for another type needs quotes where it is printed.
	if lacksQuotes := p.Code == schema.CodeWrongType && strings.Contains(p.Expected, "string"); lacksQuotes || p.OnKey || p.Within != nil || !vs.Active {
		return ""
	}
	type part struct{ name, text string }
	var parts []part
	literal, end := "", 0
	for _, e := range expressionsIn(text) {
		literal, end = literal+text[end:e.Start], e.End
		if v := vs.Values[e.name]; v.Text != "" {
			parts = append(parts, part{e.name, v.Text})
		}
	}
	parts = append(parts, part{"", literal + text[end:]})
	// Most rules are those of names: the part that no name may have is to blame, or else the longest.
	if i := slices.IndexFunc(parts, func(p part) bool { return strings.Trim(p.text, render.NameCharacters) != "" }); i >= 0 {
		return parts[i].name
	}
	return slices.MaxFunc(parts, func(a, b part) int { return len(a.text) - len(b.text) }).name
}
