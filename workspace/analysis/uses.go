package analysis

import (
	"context"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A symbol is a kind or a field that a template declares.
type symbol struct {
	entry *schema.Entry
	// declared is its path in the template, and name how it is written.
	declared schema.Path
	name     string
	// fields has the paths that a field has in each kind. A kind has none.
	fields map[schema.GVK][]schema.Path
}

// symbolAt returns the symbol that a spot declares or uses.
func symbolAt(s *workspace.Snapshot, f *workspace.File, sp spot) (symbol, bool) {
	for _, e := range s.Templates(f) {
		source := workspace.SourceOf(e)
		at := sp.token.Path
		if sp.reference != nil {
			at = sp.reference.Target
		}
		if source.Start != sp.start || !at.HasPrefix(source.Item...) || sp.reference == nil && len(sp.scope.root) > len(source.Item) {
			continue
		}
		if sym, ok := declaredBy(s, e, at[len(source.Item):]); ok {
			return sym, true
		}
	}
	sc, field := sp.subject()
	if sc.Entry == nil {
		return symbol{}, false
	}
	if claim, _ := sc.Entry.Claim(sc.GroupKind()); len(field) == 0 {
		return declaredBy(s, sc.Entry, claim.Path)
	}
	if _, exact := declaration(sc.Choice, field); !exact {
		return symbol{}, false
	}
	return declaredBy(s, sc.Entry, sc.Declaration(field))
}

// declaredBy returns the symbol that a template declares at a path.
func declaredBy(s *workspace.Snapshot, e *schema.Entry, at schema.Path) (symbol, bool) {
	for _, claim := range e.Claims {
		if claim.Path.Equal(at) {
			return symbol{entry: e, declared: at, name: claim.Kind}, true
		}
	}
	sym := symbol{entry: e, declared: at, name: at.Key(), fields: map[schema.GVK][]schema.Path{}}
	for _, definition := range s.Registry().Derive(e).Definitions {
		for _, kind := range definition.Kinds {
			walkFields(kind.Fields(), nil, func(field schema.Path) {
				if field.Key() == sym.name && kind.Declaration(field).Equal(at) {
					sym.fields[kind.GVK] = append(sym.fields[kind.GVK], field.Child())
				}
			})
		}
	}
	return sym, len(sym.fields) > 0 && sym.name != ""
}

// anyKey stands for the keys of a map in the paths of a symbol.
const anyKey = "\x00"

// walkFields visits the fields of a derived kind, which unlike others never hold themselves.
func walkFields(f *schema.Field, at schema.Path, visit func(schema.Path)) {
	if f == nil || len(at) > syntax.MaxDepth || at.Equal(schema.Path{"metadata"}) {
		return
	}
	visit(at)
	for name, property := range f.Properties {
		walkFields(property, append(at, name), visit)
	}
	walkFields(f.Items, append(at, 0), visit)
	walkFields(f.Values, append(at, anyKey), visit)
}

// depthIn says how a path in a kind's objects relates to the symbol: it is the
// field (0), or lies that many steps above it. ok is false for any other path.
func (sym symbol) depthIn(choice schema.Choice, path schema.Path) (above int, ok bool) {
	if !sym.defines(choice) {
		return 0, false
	}
	for _, field := range sym.fields[choice.GVK] {
		if len(path) <= len(field) && slices.EqualFunc(path, field[:len(path)], func(step, want any) bool {
			_, isIndex := step.(int)
			return step == want || want == anyKey || want == 0 && isIndex
		}) {
			return len(field) - len(path), true
		}
	}
	return 0, false
}

func (sym symbol) defines(choice schema.Choice) bool {
	return choice.Entry != nil && choice.Entry.Template == sym.entry.Template && choice.Entry.Place == sym.entry.Place
}

func (sym symbol) isNamed(choice schema.Choice, path schema.Path) bool {
	if sym.fields == nil {
		return sym.defines(choice) && choice.Kind.Kind == sym.name && len(path) == 0
	}
	above, ok := sym.depthIn(choice, path)
	return ok && above == 0
}

// pages returns the documents that could use the symbol: those that name a kind of its template.
func (sym symbol) pages(ctx context.Context, s *workspace.Snapshot, visit func(page) error) error {
	var kinds []schema.GroupKind
	for _, claim := range sym.entry.Claims {
		kinds = append(kinds, claim.GroupKind)
	}
	for _, f := range mentioning(s.Files(), kinds) {
		for _, p := range pagesOf(s, f, func(chunk syntax.Chunk) bool {
			return slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool { return strings.Contains(chunk.Text, kind.Kind) })
		}) {
			if err := visit(p); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// A use is a place that names a symbol.
type use struct {
	path schema.Path
	span text.Span
	// inString means that it is a part of a string, not a key.
	inString bool
}

// usesIn returns the symbol's uses in a document, and all the references there.
func (sym symbol) usesIn(p page) (uses []use, references []schema.Reference) {
	for _, sc := range p.scopes() {
		references = append(references, sc.references(p.view)...)
		if !sym.defines(sc.Choice) {
			continue
		}
		schema.Walk(sc.object, func(at schema.Path, _ any) {
			if !sym.isNamed(sc.Choice, at) {
				return
			}
			path := sc.root.Child(at...)
			span := p.Find(path).Name().Span
			if sym.fields == nil {
				span = p.Find(path.Child("kind")).Value.Span
			}
			uses = append(uses, use{path: path, span: span})
		})
	}
	for _, r := range references {
		node := p.Find(r.Path).Value
		spelt := r.Within.End <= len(node.Text) && node.Text[r.Within.Start:r.Within.End] == sym.name
		if (sym.isNamed(firstChoice(p.view, r.Kind), r.Field) || sym.isTarget(p, r.Target)) && (spelt || sym.fields != nil) {
			uses = append(uses, use{r.Path, p.Inside(node, r.Within), true})
		}
	}
	return uses, references
}

func (sym symbol) isHome(p page) bool {
	source := workspace.SourceOf(sym.entry)
	return source.File.Path == p.path && source.Start == p.start
}

// home returns the path of the declaration in its document.
func (sym symbol) home() schema.Path {
	return workspace.SourceOf(sym.entry).Item.Child(sym.declared...)
}

func (sym symbol) isTarget(p page, target schema.Path) bool {
	return sym.isHome(p) && target.Equal(sym.home())
}
