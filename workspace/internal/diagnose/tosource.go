package diagnose

import (
	"reflect"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// toSource returns a problem of a built value as a problem of the item that a place is in,
// and whether quotes around the text that it then marks would mend it.
func toSource(at document.Place, d *document.Document, item document.Item, built any, p schema.Problem, dialect document.Dialect) (moved schema.Problem, lacksQuotes bool) {
	// A patch may serve several kinds, and its key may be right for another.
	p.Related, p.Homes, p.Certain = nil, nil, p.Certain && !p.OnKey && at.Inner == nil
	if at.Inner != nil {
		moved, lacksQuotes = toInlineSource(at, schema.Get[string](item.Value, at.Path...), built, p, dialect)
		return moved, lacksQuotes && d.Find(item.Path.Child(at.Path...)).Value.Style != syntax.DoubleQuoted
	}
	if p.Selector != nil && p.Path.HasPrefix(at.Path...) && isSame(item.Value, p.Selector, built, p.Selector) {
		return p, false // the selector is written here as it is built
	}
	p.Selector = nil
	return writtenAs(p, built, item.Value, at.Path), isUnquoted(d, item.Path.Child(at.Path...), built, p)
}

// toInlineSource is [toSource] for a place in the YAML that a string holds.
func toInlineSource(at document.Place, inline string, built any, p schema.Problem, dialect document.Dialect) (moved schema.Problem, lacksQuotes bool) {
	var within *schema.Range
	isReplaceable := false
	f := document.NewFile("", inline, dialect)
	if p.Code == schema.CodeSyntax {
		for d := range f.Documents(nil) {
			if d.Broken && within == nil {
				span := d.Faults[0].Span.Shift(d.Start)
				within, p.Message = &schema.Range{Start: span.Start, End: span.End}, p.Message+": "+d.Faults[0].Message
			}
		}
	} else if d, _, ok := f.Find(at.InnerObject); ok {
		lacksQuotes, p = isUnquoted(d, at.Inner, built, p), writtenAs(p, built, d.Value, at.Inner)
		span, token := d.Blame(p)
		within = &schema.Range{Start: d.Start + span.Start, End: d.Start + span.End}
		isReplaceable = token != nil && (p.Within != nil || token.Style == syntax.Plain)
	}
	if !isReplaceable || p.Suggestion != "" && syntax.Spell(p.Suggestion) != p.Suggestion { // new quotes might need escapes
		p.Suggestion, p.Allowed = "", nil
	}
	p.Path, p.OnKey, p.Within, p.Expected, p.Selector = at.Path, false, within, "", nil
	return p, lacksQuotes
}

// writtenAs returns a problem of a built value as one at a path in its source.
func writtenAs(p schema.Problem, built, source any, at schema.Path) schema.Problem {
	if built == nil { // a fault of the build is about what is written
		p.Path = at
		return p
	}
	if key, pointer := p.Path.Key(), at.Parent().Child("path"); p.OnKey && at.Key() == "value" {
		// A JSON patch writes a key as the last step of its path.
		if steps := schema.Get[string](source, pointer...); strings.HasSuffix(steps, "/"+key) {
			p.Path, p.OnKey, p.Within = pointer, false, &schema.Range{Start: len(steps) - len(key), End: len(steps)}
			return p
		}
	}
	if at.Key() != p.Path.Key() { // the value is written there, and the key elsewhere
		if p.OnKey {
			p.Suggestion = ""
		}
		p.OnKey, p.Expected = false, ""
	}
	// A suggestion replaces what is written, which must be what was built.
	if !p.OnKey && !isSame(source, at, built, p.Path) {
		p.Suggestion, p.Allowed = "", nil
	}
	p.Path = at
	return p
}

// isUnquoted reports whether a problem of a built value comes from the lack of quotes at a path in a document.
func isUnquoted(d *document.Document, at schema.Path, built any, p schema.Problem) bool {
	place := d.Find(at)
	return place.Exact && place.Via == nil && !place.Value.IsEmpty() && needsQuotes(p, place.Value) && isSame(d.Value, at, built, p.Path)
}

func isSame(source any, inSource schema.Path, built any, inBuilt schema.Path) bool {
	return reflect.DeepEqual(schema.Get[any](source, inSource...), schema.Get[any](built, inBuilt...))
}
