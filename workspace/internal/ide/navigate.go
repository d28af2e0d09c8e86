package ide

import (
	"slices"

	"cmp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
)

// Definition returns where the kind, field or name under a cursor is declared.
func Definition(c *query.Ctx, path string, offset int) (document.Location, bool) {
	template := guide.TemplateOf(c, path)
	if action, inAction := actionAt(c, template, path, offset); inAction {
		return locateIfAny(c, action.declaration())
	}
	cur, ok := cursorIn(c, template, path, offset)
	if !ok {
		return document.Location{}, false
	}
	if cur.described != nil {
		return locateIfAny(c, cur.described.Declared(cur.field))
	}
	if target := guide.First(c, cur.spot(), guide.Guide.Link); target != nil {
		return locate(c, *target), true
	}
	if r := cur.reference; r != nil && r.Target != nil {
		place := cur.Find(r.Target)
		if place.Value.IsScalar() && place.Value.Text == cur.token.Text[r.Within.Start:r.Within.End] {
			return cur.Location(place.Value.Span), true
		}
		return cur.Location(place.Name().Span), true
	}
	sc, field := cur.subject()
	if sc.Entry != nil {
		at, _ := registry.Declaration(sc.Choice, field)
		return at, true
	}
	if culprit := cur.view.Lookup(schema.GVKOf(sc.Object)).Culprit; culprit != nil {
		return registry.Locate(culprit, culprit.Claims[0].Path), true
	}
	return document.Location{}, false
}

func locateIfAny(c *query.Ctx, place document.Place) (document.Location, bool) {
	if place.File == "" {
		return document.Location{}, false
	}
	return locate(c, place), true
}

func locate(c *query.Ctx, place document.Place) document.Location {
	if place.Span != nil {
		return document.Location{Path: place.File, Range: document.Open(c, place.File).Mapper().Range(*place.Span)}
	}
	if place.Path != nil {
		if d, item, ok := document.Open(c, place.File).Find(place.Object); ok {
			return d.Location(d.Find(item.Path.Child(place.Path...)).Name().Span)
		}
	}
	return document.Location{Path: place.File}
}

// Uses are those of a kind or a field.
type Uses struct {
	Found []document.Location
	// Unseen are where what holds the field goes on to code that is not read, and that may use it too.
	Unseen []document.Location
}

// References returns the uses of the kind or field under a cursor.
func References(c *query.Ctx, path string, offset int, withDeclaration bool) (found Uses, err error) {
	listed := func(declaration document.Place, uses []document.Place) (Uses, error) {
		if withDeclaration {
			uses = append(uses, declaration)
		}
		return Uses{Found: locations(c, uses)}, nil
	}
	if action, inAction := actionAt(c, guide.TemplateOf(c, path), path, offset); inAction {
		return listed(action.declaration(), action.uses())
	}
	cur, ok := cursorAt(c, path, offset)
	if !ok {
		return found, nil
	}
	if cur.described != nil {
		return listed(cur.described.Declared(cur.field), cur.described.Uses(cur.field))
	}
	if name := nameAt(c, cur); name != nil && name.Find != nil {
		places := name.Find()
		if found.Found = places.Uses; withDeclaration {
			found.Found = append(places.Declarations, places.Uses...)
		}
		return found, nil
	}
	sym, ok := symbolAt(c, cur)
	if !ok {
		return found, nil
	}
	if withDeclaration {
		found.Found = append(found.Found, registry.Locate(sym.entry, sym.declared))
	}
	err = sym.documents(c, func(d typedDocument) error {
		uses, references := sym.usesIn(d)
		for _, u := range uses {
			found.Found = append(found.Found, d.Location(u.span))
		}
		for _, r := range references {
			if above, ok := sym.depthIn(scope.FirstChoice(d.view, r.Kind), r.Field); ok && above > 0 && r.Escapes {
				found.Unseen = append(found.Unseen, d.Location(d.Inside(d.Find(r.Path).Value, r.Within)))
			}
		}
		return nil
	})
	found.Found = slices.Compact(found.Found)
	return found, err
}

// locations returns places in order, each once. One without a File is left out.
func locations(c *query.Ctx, places []document.Place) (found []document.Location) {
	for _, place := range places {
		if place.File != "" {
			found = append(found, locate(c, place))
		}
	}
	slices.SortFunc(found, func(a, b document.Location) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Range.Start.Line-b.Range.Start.Line, a.Range.Start.Column-b.Range.Start.Column)
	})
	return slices.Compact(found)
}
