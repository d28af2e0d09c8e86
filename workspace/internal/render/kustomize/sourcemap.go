package kustomize

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A patchText is a patch as it is written: a whole file, or a string if its place has Inner.
type patchText struct {
	place document.Place
	text  []byte
}

// A sourceMap leads back from one built object.
type sourceMap struct {
	plan   *Plan
	origin *origin
}

// Locate implements [render.SourceMap].
func (m sourceMap) Locate(c *query.Ctx, object any, p schema.Problem) (cause, base document.Place) {
	cause, base = m.locate(object, p.Path)
	if cause.File == base.File && cause.Path.Equal(base.Path) && (p.Code == schema.CodeInvalidValue || p.Code == schema.CodeRuleFailed) {
		if other, found := m.otherSide(object, p); found {
			cause = other
		}
	}
	if given := m.origin.given; given != nil {
		isOwn := cause.Span != nil || cause.File == given.Origin.File
		p.Path = base.Path
		own, template := given.Locate(c, given.Value(), p)
		if base = own; isOwn {
			return own, template
		} else if own.File == "" { // the patch is at fault whatever the values are
			base = given.Origin
		}
	}
	if st := m.origin.generator; st != nil && p.Code == "" && len(p.Path) == 2 {
		if file := st.fileOf(p.Path.Key()); file != nil {
			cause = *file
		}
	}
	return m.plan.written(cause), base
}

// fileOf returns the file that a generator takes for a key, or nil.
func (st *step) fileOf(key string) *document.Place {
	for _, n := range st.named {
		entry := schema.Get[string](st.item, n.Path[2:]...)
		if name, _, isNamed := strings.Cut(entry, "="); n.Path[2] == "files" && (isNamed && name == key || !isNamed && filepath.Base(entry) == key) {
			return &document.Place{File: n.path}
		}
	}
	return nil
}

// otherSide finds, for a rule between two fields, the patch that wrote the nearby value which the message cites.
func (m sourceMap) otherSide(object any, p schema.Problem) (place document.Place, found bool) {
	if len(p.Path) < 3 {
		return place, false
	}
	built, around := asText(object), p.Path.Parent().Parent()
	words := strings.FieldsFunc(p.Message, func(r rune) bool { return strings.ContainsRune(" ,;()\"`", r) })
	schema.Walk(schema.Get[any](built, around...), func(at schema.Path, value any) {
		text, _ := value.(string)
		if found || text == schema.Get[string](built, p.Path...) || len(text) < 2 || !slices.Contains(words, text) {
			return
		}
		cause, base := m.locate(object, around.Child(at...))
		place, found = cause, cause.File != base.File || cause.Inner != nil
	})
	return place, found
}

// locate blames what is missing on whoever removed it or replaced its list, or else first wrote its parent.
func (m sourceMap) locate(object any, at schema.Path) (cause, base document.Place) {
	built := asText(object)
	best, written := trace{Place: m.origin.Place}, document.IdentityOf(built)
	for _, node := range readNodes(m.origin.text) {
		best, written = traceIn(m.origin.Place, valueOf(node.YNode()), built, at), m.origin.Object
	}
	base = best.Place
	value, exists := at.Find(built)
	for _, st := range m.plan.steps {
		for _, t := range st.traces(built, written, at) {
			// A later patch takes the blame if it leads further, or if it wrote what came out.
			whole := t.depth == len(at)
			if whole && (!exists || isEmptied(value, best.value) || isPartOf(t.value, value) && (best.depth < len(at) || !isPartOf(value, best.value))) || !whole && (t.depth > best.depth || t.replacesItem(built, at, best)) {
				best = t
			}
		}
	}
	// A prefix is not the cause of a bad name that was bad without it.
	badName := at.Equal(schema.Path{"metadata", "name"}) && strings.Trim(written.Name, render.NameCharacters) != ""
	if exists && !badName && (best.depth < len(at) || !isPartOf(value, best.value)) {
		if setting, found := m.plan.setting(at, value); found {
			return setting, base
		}
	}
	return best.Place, base
}

// isEmptied reports whether a list has lost all its items, as it does when a patch has one without its merge key.
func isEmptied(now, before any) bool {
	list, isList := now.([]any)
	return isList && len(list) == 0 && len(schema.Get[[]any](before)) > 0
}

// settings are the fields of a kustomization that write to objects, by the key that they write at or below.
var settings = map[string][]string{
	"name":        {"namePrefix", "nameSuffix"},
	"namespace":   {"namespace"},
	"labels":      {"labels", "commonLabels"},
	"matchLabels": {"labels", "commonLabels"},
	"selector":    {"labels", "commonLabels"},
	"annotations": {"commonAnnotations"},
	"replicas":    {"replicas"},
	"image":       {"images"},
}

// setting finds the field of a kustomization that wrote a value, the overlay's first.
func (p *Plan) setting(at schema.Path, value any) (place document.Place, found bool) {
	fields, entry := settings[at.Key()], ""
	if fields == nil {
		fields, entry = settings[at.Parent().Key()], at.Key()
	}
	for _, f := range p.folders {
		look := func(root schema.Path, setting any) {
			schema.Walk(setting, func(in schema.Path, written any) {
				wrote := entry == "" && in.Key() != "name" && isIn(written, value) || entry != "" && in.Key() == entry
				if !found && wrote && slices.Contains(fields, root[0].(string)) {
					place, found = document.Place{File: f.file, Path: root.Child(in...)}, true
				}
			})
		}
		for _, field := range fields {
			look(schema.Path{field}, f.spec[field])
		}
		for _, st := range f.steps {
			look(st.at, st.item)
		}
	}
	return place, found
}

func isIn(setting, value any) bool {
	if count, isCount := setting.(float64); isCount {
		return strconv.FormatFloat(count, 'f', -1, 64) == value
	}
	text, isText := setting.(string)
	return isText && text != "" && strings.Contains(schema.Get[string](value), text)
}
