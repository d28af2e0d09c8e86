package analysis

import (
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/celrule"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A scope is an object with fields of its own: a document, an item of a List,
// or a manifest inside another.
type scope struct {
	// root leads from the document to the object.
	root   schema.Path
	object schema.Object
	// Choice has no Kind if that is unknown, or the object is no manifest.
	schema.Choice
	// toolFields describe a file that is no manifest, such as the settings.
	toolFields *schema.Field
}

func (sc scope) fields() *schema.Field {
	if sc.Kind != nil {
		return sc.Fields()
	}
	return sc.toolFields
}

func (sc scope) parts() schema.Parts {
	if sc.Kind == nil || sc.Parts == nil {
		return schema.Parts{}
	}
	return *sc.Parts
}

// references returns what the names in the object's strings mean, with paths from the document.
func (sc scope) references(kinds schema.Resolver) []schema.Reference {
	var references []schema.Reference
	if find := sc.parts().References; find != nil {
		// A system that fails on half-typed text only costs these answers.
		_ = schema.Guard(func() { references = find(sc.object, kinds) })
	}
	if sc.Kind != nil && sc.Entry == nil { // only a system's own kinds hold schemas
		references = append(references, celrule.References(sc.object)...)
	}
	references = slices.DeleteFunc(references, func(r schema.Reference) bool {
		return r.Within.Start < 0 || r.Within.Start > r.Within.End || r.Within.End > len(schema.Get[string](sc.object, r.Path...))
	})
	for i := range references {
		r := &references[i]
		if r.Path = sc.root.Child(r.Path...); r.Target != nil {
			r.Target = sc.root.Child(r.Target...)
		}
	}
	return references
}

func newScope(view *schema.View, root schema.Path, value any) scope {
	object, _ := value.(schema.Object)
	return scope{root: root, object: object, Choice: firstChoice(view, schema.GVKOf(object))}
}

func firstChoice(view *schema.View, gvk schema.GVK) schema.Choice {
	if choices := view.Lookup(gvk).Choices; gvk.Kind != "" && len(choices) > 0 {
		return choices[0]
	}
	return schema.Choice{}
}

// scopesOf returns every scope of a document, each before those inside it.
func scopesOf(view *schema.View, path string, document any) []scope {
	if fields := toolFields(path); fields != nil {
		object, _ := document.(schema.Object)
		return []scope{{object: object, toolFields: fields}}
	}
	var scopes []scope
	for _, item := range role.Items(document) {
		scopes = append(scopes, newScope(view, item.Path, item.Value))
	}
	for i := 0; i < len(scopes); i++ {
		outer := scopes[i]
		for _, at := range outer.embedded() {
			value, _ := at.Find(outer.object)
			scopes = append(scopes, newScope(view, outer.root.Child(at...), value))
		}
	}
	return scopes
}

// toolFields describes the files that are known by their name.
func toolFields(path string) *schema.Field {
	if filepath.Base(path) == config.FileName {
		return config.Fields()
	}
	if kustomize.IsFile(path) {
		return kustomize.Fields()
	}
	return nil
}

// embedded returns the paths of the manifests inside the object.
func (sc scope) embedded() []schema.Path {
	var paths []schema.Path
	if manifests := sc.parts().Manifests; manifests != nil {
		_ = schema.Guard(func() { paths = manifests(sc.object) }) // as in references
		return paths
	}
	if sc.Entry == nil {
		return nil
	}
	fields := sc.fields()
	schema.Walk(sc.object, func(at schema.Path, value any) {
		if f := fields.At(at); len(at) > 0 && f != nil && f.Embedded && f.Open {
			paths = append(paths, at.Child())
		}
	})
	return paths
}

// enclosing returns the scopes that a path lies in, the innermost last.
func enclosing(scopes []scope, at schema.Path) []scope {
	var found []scope
	for _, sc := range scopes {
		if at.HasPrefix(sc.root...) {
			found = append(found, sc)
		}
	}
	return found
}

// A page is one parsed document of a file, for a question about its places.
type page struct {
	*syntax.Document
	path   string
	start  int
	mapper *text.Mapper
	view   *schema.View
}

func (p page) rangeOf(span text.Span) text.Range { return p.mapper.Range(span.Shift(p.start)) }
func (p page) location(span text.Span) Location  { return Location{p.path, p.rangeOf(span)} }
func (p page) scopes() []scope                   { return scopesOf(p.view, p.path, p.Value) }

// pagesOf parses the documents of a file that wanted accepts.
func pagesOf(s *workspace.Snapshot, f *workspace.File, wanted func(syntax.Chunk) bool) []page {
	content, _ := f.Text() // an unreadable file has no places
	mapper := text.NewMapper(content)
	var pages []page
	for _, chunk := range syntax.Split(content) {
		if wanted(chunk) {
			pages = append(pages, page{syntax.Parse(chunk.Source), f.Path, chunk.Start, mapper, s.View(f.Path)})
		}
	}
	return pages
}

// A spot is the token under a cursor, and what it means.
type spot struct {
	page
	token syntax.Token
	// scope is the innermost one, and field the token's path in it.
	scope scope
	field schema.Path
	// reference is set if the cursor is on a name inside a string.
	reference *schema.Reference
}

func spotAt(s *workspace.Snapshot, f *workspace.File, offset int) (spot, bool) {
	content, _ := f.Text() // an unreadable file has no places
	chunk, ok := syntax.ChunkAt(content, offset)
	if !ok || f.Standing == workspace.Excluded {
		return spot{}, false
	}
	offset -= chunk.Start
	sp := spot{page: page{syntax.ParseMended(chunk.Source, offset), f.Path, chunk.Start, text.NewMapper(content), s.View(f.Path)}}
	if sp.token, ok = sp.TokenAt(offset); !ok || sp.Broken {
		return spot{}, false
	}
	holder := sp.token.Path
	if sp.token.IsKey {
		holder = holder.Parent() // the key of an embedded manifest belongs to the outer one
	}
	scopes := enclosing(sp.scopes(), holder)
	if len(scopes) == 0 {
		return spot{}, false
	}
	sp.scope = scopes[len(scopes)-1]
	sp.field = sp.token.Path[len(sp.scope.root):]
	if !sp.token.IsKey {
		sp.reference = referenceAt(sp, scopes, sp.DecodedOffset(sp.token.Node, offset))
	}
	return sp, true
}

func referenceAt(sp spot, scopes []scope, offset int) *schema.Reference {
	for _, sc := range scopes {
		for _, r := range sc.references(sp.view) {
			if r.Path.Equal(sp.token.Path) && r.Within.Start <= offset && offset <= r.Within.End {
				return &r
			}
		}
	}
	return nil
}

// span is the part of the token that the cursor is on.
func (sp spot) span() text.Span {
	if sp.reference != nil {
		return sp.Inside(sp.token.Node, sp.reference.Within)
	}
	return sp.token.Span
}

// subject returns the kind and the field that the spot names. An empty field means the kind itself.
func (sp spot) subject() (scope, schema.Path) {
	if r := sp.reference; r != nil {
		return scope{Choice: firstChoice(sp.view, r.Kind)}, r.Field
	}
	if sp.scope.Kind != nil && len(sp.field) == 1 && (sp.field[0] == "kind" || sp.field[0] == "apiVersion") {
		return sp.scope, nil
	}
	return sp.scope, sp.field
}
