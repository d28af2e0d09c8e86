package ide

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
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

// symbolAt returns the symbol that a cursor declares or uses.
func symbolAt(c *query.Ctx, cur cursor) (symbol, bool) {
	for _, e := range registry.In(c, cur.File.Path).Entries {
		source := registry.SourceOf(e)
		at := cur.token.Path
		if cur.reference != nil {
			at = cur.reference.Target
		}
		if source.Start != cur.Start || !at.HasPrefix(source.Item...) || cur.reference == nil && len(cur.scope.Root) > len(source.Item) {
			continue
		}
		if sym, ok := declaredBy(c, e, at[len(source.Item):]); ok {
			return sym, true
		}
	}
	sc, field := cur.subject()
	if sc.Entry == nil {
		return symbol{}, false
	}
	if claim, _ := sc.Entry.Claim(sc.GroupKind()); len(field) == 0 {
		return declaredBy(c, sc.Entry, claim.Path)
	}
	if _, exact := registry.Declaration(sc.Choice, field); !exact {
		return symbol{}, false
	}
	return declaredBy(c, sc.Entry, sc.Declaration(field))
}

// declaredBy returns the symbol that a template declares at a path.
func declaredBy(c *query.Ctx, e *schema.Entry, at schema.Path) (symbol, bool) {
	for _, claim := range e.Claims {
		if claim.Path.Equal(at) {
			return symbol{entry: e, declared: at, name: claim.Kind}, true
		}
	}
	sym := symbol{entry: e, declared: at, name: at.Key(), fields: map[schema.GVK][]schema.Path{}}
	for _, definition := range registry.Whole(c).Derive(e).Definitions {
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

// documents visits those that could use the symbol: the ones that name a kind of its template.
func (sym symbol) documents(c *query.Ctx, visit func(typedDocument) error) error {
	var kinds []schema.GroupKind
	for _, claim := range sym.entry.Claims {
		kinds = append(kinds, claim.GroupKind)
	}
	for _, path := range classify.Mentioning(c, classify.Files(c), kinds) {
		for _, d := range documentsOf(c, path, func(text string) bool { return classify.Mentions(text, kinds) }) {
			if err := visit(d); err != nil {
				return err
			}
		}
		if err := c.Context().Err(); err != nil {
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
func (sym symbol) usesIn(d typedDocument) (uses []use, references []schema.Reference) {
	for _, sc := range d.scopes() {
		references = append(references, sc.References(d.view)...)
		if !sym.defines(sc.Choice) {
			continue
		}
		schema.Walk(sc.Object, func(at schema.Path, _ any) {
			if !sym.isNamed(sc.Choice, at) {
				return
			}
			path := sc.Root.Child(at...)
			span := d.Find(path).Name().Span
			if sym.fields == nil {
				span = d.Find(path.Child("kind")).Value.Span
			}
			uses = append(uses, use{path: path, span: span})
		})
	}
	for _, r := range references {
		node := d.Find(r.Path).Value
		spelt := r.Within.End <= len(node.Text) && node.Text[r.Within.Start:r.Within.End] == sym.name
		if (sym.isNamed(scope.FirstChoice(d.view, r.Kind), r.Field) || sym.isTarget(d, r.Target)) && (spelt || sym.fields != nil) {
			uses = append(uses, use{r.Path, d.Inside(node, r.Within), true})
		}
	}
	return uses, references
}

func (sym symbol) isHome(d typedDocument) bool {
	source := registry.SourceOf(sym.entry)
	return source.File.Path == d.File.Path && source.Start == d.Start
}

// home returns the path of the declaration in its document.
func (sym symbol) home() schema.Path {
	return registry.SourceOf(sym.entry).Item.Child(sym.declared...)
}

func (sym symbol) isTarget(d typedDocument, target schema.Path) bool {
	return sym.isHome(d) && target.Equal(sym.home())
}
