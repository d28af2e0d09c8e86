package composition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
)

// completeManifest offers the keys and values of the kind that the text at an offset belongs to.
func (t *goTemplate) completeManifest(offset int, kinds schema.Resolver) (offers []schema.Offer) {
	landing, word, isKey := t.Landings().Typing(offset)
	kind, _ := resolve(schema.ParseGVK(landing.APIVersion, landing.Kind), kinds)
	path := landing.Path
	if held := Held(schema.Object{"apiVersion": landing.APIVersion, "kind": landing.Kind}); held != nil && path.HasPrefix(held[0].Path...) {
		kind, _ = resolve(t.heldKind(offset), kinds)
		path = path[len(held[0].Path):]
	}
	if !isKey && len(path) == 1 && (path[0] == "kind" || path[0] == "apiVersion") {
		for _, listed := range kinds.Listings() {
			if text := listed.Kind; path[0] == "apiVersion" {
				offers = withOffer(offers, schema.Offer{Text: listed.GroupVersion().String(), Replaces: word})
			} else if cmp.Or(landing.APIVersion, listed.GroupVersion().String()) == listed.GroupVersion().String() || len(landing.Path) > 1 {
				offers = withOffer(offers, schema.Offer{Text: text, Replaces: word, Detail: listed.GroupVersion().String()})
			}
		}
		return offers
	}
	if kind == nil {
		return nil
	}
	f := kind.Fields().At(path)
	if f != nil && !isKey {
		for _, value := range f.Enum {
			offers = append(offers, schema.Offer{Text: fmt.Sprint(value), Replaces: word})
		}
		return offers
	}
	for _, name := range f.Names() {
		offers = append(offers, schema.Offer{Text: name, Replaces: word, Detail: f.Properties[name].TypeName(), Doc: f.Properties[name].Description})
	}
	return offers
}

// heldKind returns that of the manifest inside the document at an offset, whose line may be half typed.
func (t *goTemplate) heldKind(offset int) schema.GVK {
	masked := []byte(t.AsYAML(offset))
	for i := strings.LastIndexByte(t.Text[:offset], '\n') + 1; i < len(masked) && masked[i] != '\n'; i++ {
		masked[i] = ' '
	}
	document := schema.Range{Start: strings.LastIndex(string(masked[:offset]), "\n---") + 1, End: len(masked)}
	if next := strings.Index(string(masked[offset:]), "\n---"); next >= 0 {
		document.End = offset + next
	}
	m, _ := t.readManifest(string(masked), document, firstWins)
	for _, held := range Held(m.value) {
		return schema.GVKOf(schema.Get[any](m.value, held.Path...))
	}
	return schema.GVK{}
}

func (t *goTemplate) complete(at schema.Path, offset int, composite *schema.Field, kinds schema.Resolver) (offers []schema.Offer) {
	i := slices.IndexFunc(t.parts, func(p part) bool { return p.at.Equal(at) })
	if i < 0 {
		return nil
	}
	if offset += t.parts[i].start; t.ActionAt(offset) == gotemplate.None {
		offers = t.completeManifest(offset, kinds)
	} else {
		offers = t.analysis.Complete(0, offset, gotemplate.Vocabulary{Root: requestFields(composite), Functions: templateFunctions()})
	}
	for i := range offers {
		_, offers[i].Replaces = t.place(offers[i].Replaces)
	}
	return offers
}
