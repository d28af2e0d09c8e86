package references

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// candidatesFor returns what a use may mean. A container's ports are those of the document at hand.
func candidatesFor(c *query.Ctx, file string, m mention) (found []candidate) {
	if m.Kind != index.Container {
		return surroundingsOf(c, file, render.Latest(c)).candidates(m.Use)
	}
	owner := &check.Member{Links: index.PlacedLinksOf(m.object), File: file}
	for _, t := range owner.Targets {
		if t.Kind == m.Kind {
			found = append(found, candidate{target{Target: t, owner: owner}, document.Place{File: file, Object: document.IdentityOf(m.object)}})
		}
	}
	return found
}

// Offers implements [guide.Guide].
func (Check) Offers(c *query.Ctx, spot guide.Spot) (offers []schema.Offer) {
	m, ok := mentionAt(c, spot)
	if !ok || m.declares || m.Quiet || m.object == nil {
		return nil
	}
	for _, t := range candidatesFor(c, spot.File, m) {
		var texts []string
		switch {
		case m.isSelector():
			for _, label := range t.Labels {
				if value, isIt := strings.CutPrefix(label, spot.Path.Key()+"="); isIt {
					texts = append(texts, value)
				}
			}
		case m.Sort == index.Whole && classify.Of.Get(c, spot.File).InChart && !isWrittenIn(c, t.origin.File, t.Name): // it comes from one release
		case m.Sort == index.Whole:
			texts = []string{t.writtenName()}
		case t.isMeantBy(m.Use):
			texts = slices.DeleteFunc(slices.Clone(t.Parts(m.Sort)), func(part string) bool { return m.Sort == index.Port && index.IsNumber(part) != takesNumber(m) })
		}
		for _, text := range texts {
			if text != "" && !slices.ContainsFunc(offers, func(o schema.Offer) bool { return o.Text == text }) {
				offers = append(offers, schema.Offer{Text: text, Detail: pinned.Shown(c, t.origin.File), Free: true})
			}
		}
	}
	return offers
}

func isWrittenIn(c *query.Ctx, file, name string) bool {
	content, _ := files.Text(c, file) // an unreadable file has none
	return strings.Contains(content, name)
}

// takesNumber reports whether a port is named by its number. Monitors and probes have names under the same key.
func takesNumber(m mention) bool {
	return m.At.Key() == "number" || m.At.Key() == "port" && m.Name != "" && m.Kind != index.Container
}

// Link implements [guide.Guide].
func (Check) Link(c *query.Ctx, spot guide.Spot) *document.Place {
	m, ok := mentionAt(c, spot)
	if !ok || m.declares {
		return nil
	}
	for _, t := range candidatesFor(c, spot.File, m) {
		switch part := t.PartAt(m.Sort, m.Part); {
		case !t.isMeantBy(m.Use):
		case m.Sort != index.Whole && part != nil:
			return new(t.placeOf(part))
		case m.Sort == index.Whole, t.Open:
			return new(t.placeOf(t.At))
		}
	}
	if m.Sort != index.Whole || m.Name == "" {
		return nil
	}
	return namedElsewhere(c, m.Use)
}

// Aim implements [guide.Guide].
func (Check) Aim(*query.Ctx, guide.Spot) *guide.Aim { return nil }

// Name implements [guide.Namer].
func (Check) Name(c *query.Ctx, spot guide.Spot) *guide.Name {
	m, ok := mentionAt(c, spot)
	switch {
	case !ok:
		return nil
	case m.isSelector():
		return &guide.Name{Noun: "selector", Selected: func() []guide.Value { return selectedBy(c, spot.File, m) }}
	case m.text() == "":
		return nil
	}
	name := &guide.Name{Noun: cmp.Or(partNouns[m.Sort], m.Kind), Text: m.text()}
	name.Find = func() guide.Places { return search(c, spot.File, m) }
	name.Refusal = func(text string) error {
		faults := validation.IsDNS1123Subdomain(text)
		switch {
		case m.Sort == index.Port:
			return errors.New("only an object or a key can be renamed, and this is a port")
		case m.Sort == index.Key:
			faults = validation.IsConfigMapKey(text)
		case m.Kind == "Service":
			faults = validation.IsDNS1035Label(text)
		case strings.Contains(m.Kind, "Role") && !strings.ContainsAny(text, "/%") && text != "." && text != "..":
			faults = nil
		}
		if text == m.text() {
			return nil
		} else if len(faults) > 0 {
			return errors.New(schema.Quote(text) + " is no name for a " + name.Noun)
		}
		for _, t := range candidatesFor(c, spot.File, m) {
			if m.Sort == index.Whole && t.writtenName() == text || m.Sort == index.Key && t.isMeantBy(m.Use) && slices.Contains(t.Keys, text) {
				return errors.New(files.Relative(c, t.origin.File) + " already has a " + name.Noun + " " + schema.Quote(text))
			}
		}
		return nil
	}
	return name
}

func selectedBy(c *query.Ctx, file string, m mention) (selected []guide.Value) {
	const shown = 20
	for _, t := range candidatesFor(c, file, m) {
		one := guide.Value{Where: "Selects", Text: t.String(), Remark: pinned.Shown(c, t.origin.File)}
		if t.isMeantBy(m.Use) && !slices.Contains(selected, one) && len(selected) < shown {
			selected = append(selected, one)
		}
	}
	if selected == nil {
		return []guide.Value{{Where: "Selects", Remark: "no " + nounOf(m.Kind) + " that is known here"}}
	}
	if schema.Get[any](m.object, m.At.Parent().Child("matchExpressions")...) != nil {
		selected = append(selected, guide.Value{Where: "Not considered", Text: "matchExpressions"})
	}
	return selected
}
