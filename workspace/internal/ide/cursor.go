// Package ide answers what an editor asks about a place: what may be typed here,
// what does this mean, where is it declared and used, and how is it renamed.
//
// Invariants:
//   - It knows no protocol and no system. All that it says of a kind comes through [schema.Kind].
//   - It keeps nothing between questions.
package ide

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A typedDocument is a document with the kinds that its file sees.
type typedDocument struct {
	*document.Document
	view *schema.View
	// format is nil for a manifest file.
	format *classify.Format
}

func (d typedDocument) scopes() []scope.Scope { return scope.All(d.view, d.format, d.Value) }

// documentsOf parses the documents of a file whose text is wanted.
func documentsOf(c *query.Ctx, path string, wanted func(text string) bool) (documents []typedDocument) {
	view, format := registry.View(c, path), classify.Of.Get(c, path).Format(c)
	for d := range document.Open(c, path).Documents(wanted) {
		documents = append(documents, typedDocument{d, view, format})
	}
	return documents
}

// A cursor is the token under a cursor, and what it means.
type cursor struct {
	typedDocument
	token syntax.Token
	// inside is the cursor's offset in the token's decoded text.
	inside int
	// scope is the innermost one, and field the token's path in it.
	scope scope.Scope
	field schema.Path
	// reference is set if the cursor is on a name inside a string.
	reference *schema.Reference
	// described is set if a tool, and no kind, gives the scope its fields.
	described *guide.Description
}

// cursorAt reads a file as it is written.
func cursorAt(c *query.Ctx, path string, offset int) (cursor, bool) {
	return cursorIn(c, nil, path, offset)
}

// cursorIn reads a text template, if it is given one, as the YAML that it prints.
func cursorIn(c *query.Ctx, t *guide.Template, path string, offset int) (cursor, bool) {
	class := classify.Of.Get(c, path)
	d, ok := textAround(c, t, path, offset).At(offset)
	if !ok || class.Standing == files.Excluded {
		return cursor{}, false
	}
	offset -= d.Start
	cur := cursor{typedDocument: typedDocument{d, registry.View(c, path), class.Format(c)}}
	if cur.token, ok = cur.TokenAt(offset); !ok || cur.Broken {
		return cursor{}, false
	}
	holder := cur.token.Path
	if cur.token.IsKey {
		holder = holder.Parent() // the key of an embedded manifest belongs to the outer one
	}
	scopes := inTemplate(t, d.Start+offset, cur.Value)
	if cur.described = describedAt(c, path, cur.Value, holder); cur.described != nil {
		return cur.inDescribed(offset)
	} else if scopes == nil {
		scopes = scope.Enclosing(cur.scopes(), holder)
	}
	if len(scopes) == 0 {
		return cursor{}, false
	}
	cur.scope = scopes[len(scopes)-1]
	cur.field = cur.token.Path[len(cur.scope.Root):]
	if !cur.token.IsKey {
		cur.inside = cur.DecodedOffset(cur.token.Node, offset)
		cur.reference = referenceAt(cur, scopes, cur.inside)
	}
	return cur, true
}

// inDescribed completes a cursor in what a tool describes, which may be the YAML in a block of text.
func (cur cursor) inDescribed(offset int) (_ cursor, ok bool) {
	root := cur.described.Root
	if cur.token.Style == syntax.BlockScalar && cur.token.Path.Equal(root) {
		only, _ := onlyBlock(cur.Text, cur.token.Span)
		inner := *cur.Document
		inner.Document = syntax.Parse(only).Mended(offset)
		if cur.Document, root = &inner, nil; inner.Broken {
			return cursor{}, false
		}
	}
	if cur.token, ok = cur.TokenAt(offset); ok {
		cur.scope, cur.field = scopeOf(cur.described, root, cur.Value), cur.token.Path[len(root):]
	}
	return cur, ok
}

// spot is the cursor for a guide. On a key it has no string.
func (cur cursor) spot() guide.Spot {
	if cur.token.IsKey {
		return guide.Spot{}
	}
	return guide.Spot{File: cur.File.Path, Value: cur.Value, Path: cur.token.Path, Offset: cur.inside}
}

func referenceAt(cur cursor, scopes []scope.Scope, offset int) *schema.Reference {
	for _, sc := range scopes {
		for _, r := range sc.References(cur.view) {
			if r.Path.Equal(cur.token.Path) && r.Within.Start <= offset && offset <= r.Within.End {
				return &r
			}
		}
	}
	return nil
}

// span is the part of the token that the cursor is on.
func (cur cursor) span() text.Span {
	if cur.reference != nil {
		return cur.Inside(cur.token.Node, cur.reference.Within)
	}
	return cur.token.Span
}

// subject returns the kind and the field that the cursor names. An empty field means the kind itself.
func (cur cursor) subject() (scope.Scope, schema.Path) {
	if r := cur.reference; r != nil {
		return scope.Scope{Choice: scope.FirstChoice(cur.view, r.Kind)}, r.Field
	}
	if cur.scope.Kind != nil && len(cur.field) == 1 && (cur.field[0] == "kind" || cur.field[0] == "apiVersion") {
		return cur.scope, nil
	}
	return cur.scope, cur.field
}
