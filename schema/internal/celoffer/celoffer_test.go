package celoffer

import (
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func objectOf(properties map[string]*schema.Field) *schema.Field {
	return &schema.Field{Types: []string{"object"}, Properties: properties}
}

func pool() *schema.Field {
	text := primitive("string")
	port := objectOf(map[string]*schema.Field{"name": text, "number": primitive("integer"), "hosts": listOf(text)})
	return objectOf(map[string]*schema.Field{
		"ports": listOf(port), "byName": mapOf(port), "owner": text, "since": {Types: []string{"string"}, Format: "date-time"},
		"x-y": port, "namespace": text, "in": text, "a b": text,
	})
}

// offersAt completes a text at its ‸.
func offersAt(e *Environment, marked string) (text string, offers []schema.Offer) {
	before, after, _ := strings.Cut(marked, "‸")
	return before + after, e.Complete(before+after, 0, len(before))
}

// expect takes names, with "!" before what must not be offered. None at all mean no offer.
func expect(t *testing.T, e *Environment, cases map[string]string) {
	t.Helper()
	for marked, wanted := range cases {
		_, offers := offersAt(e, marked)
		var got []string
		for _, offer := range offers {
			got = append(got, offer.Text)
		}
		if wanted == "" && got != nil {
			t.Errorf("%s: got %q", marked, got)
		}
		for want := range strings.FieldsSeq(wanted) {
			if name, absent := strings.CutPrefix(want, "!"); slices.Contains(got, name) == absent {
				t.Errorf("%s: %s does not hold for %q", marked, want, got)
			}
		}
	}
}

func TestMacroVariables(t *testing.T) {
	expect(t, Rule(pool(), Optional(pool())), map[string]string{
		"self.ports.all(p, p.‸":                                  "name number !ports",
		"self.ports.all(p, ‸":                                    "p self",
		"self.ports.all(p‸":                                      "",
		"self.ports.all(p, true) && ‸":                           "self !p",
		"self.ports.all(i, p, p.‸)":                              "name",
		"self.ports.all(p, p.hosts.exists(h, h.‸))":              "startsWith !name",
		"self.ports.all(p, p.hosts.exists(h, p.‸))":              "name",
		"self.ports.all(self, self.‸":                            "name !ports",
		"self.ports.filter(p, p.number > 1).map(q, q.‸":          "name",
		"self.ports.map(p, p.name).all(n, n.‸":                   "startsWith !name",
		"self.ports.map(p, p.number > 1, p.‸":                    "name",
		"(self.ports + self.ports).exists_one(p, p.‸":            "name",
		"self.byName.all(k, k.‸":                                 "startsWith !name",
		"self.byName.all(k, self.byName[k].‸":                    "name",
		"self.byName.all(k, v, v.‸":                              "name",
		"oldSelf.optMap(o, o.‸":                                  "ports",
		"self.?ports.orValue([]).all(p, p.‸":                     "name",
		"self.ports.all(p,\n  // of p.\n  p.name != ')' && p.n‸": "name",
	})
}

func TestEscapedNames(t *testing.T) {
	expect(t, Rule(pool(), nil), map[string]string{
		"self.‸":            "x__dash__y __namespace__ __in__ !x-y !namespace",
		"self.x__dash__y.‸": "name",
	})
	expect(t, Admission(pool()), map[string]string{
		"object.‸":        `["x-y"] ["in"] namespace !x__dash__y`,
		"object.?‸":       `[?"x-y"] namespace`,
		"object['x-y'].‸": "name",
	})
}

func TestFunctions(t *testing.T) {
	expect(t, Rule(pool(), Optional(pool())), map[string]string{
		"‸":                          "has size isURL quantity sets.contains !startsWith !_+_ !cel.bind",
		"sets.‸":                     "contains intersects !size",
		"self.‸":                     "!all !size",
		"self.owner.‸":               "startsWith matches lowerAscii !all !isSorted",
		"self.ports.‸":               "all exists size !startsWith !join",
		"self.ports[0].hosts.‸":      "join isSorted",
		"self.since.‸":               "getFullYear !startsWith",
		"self.owner.split('/')[0].‸": "startsWith !join",
		"url(self.owner).‸":          "getHost !startsWith",
		"oldSelf.‸":                  "hasValue orValue",
		"oldSelf.value().‸":          "ports !hasValue",
		"self.owner == 'self.‸":      "",
		"true // self.‸":             "",
		"self.owner ‸":               "",
		"self.ports[0].number > 1‸":  "",
	})
}

func TestOnlyKnownFieldsAreClosed(t *testing.T) {
	for marked, free := range map[string]bool{"self.ports[0].‸": false, "self.byName.‸": true, "self.unknown.‸": true, "s‸": true} {
		_, offers := offersAt(Rule(pool(), nil), marked)
		if len(offers) == 0 || slices.ContainsFunc(offers, func(o schema.Offer) bool { return o.Free != free }) {
			t.Errorf("%s: free must be %v in %v", marked, free, offers)
		}
	}
}

func TestEveryMacroIsKnown(t *testing.T) {
	for _, m := range base().Macros() {
		if _, known := macros[m.Function()]; !known && m.IsReceiverStyle() {
			t.Errorf("the variables of %s are not followed", m.Function())
		}
	}
}

func TestOffersReplaceTheWordAtTheCursor(t *testing.T) {
	const whole = `self.ports.all(i, p, {'é': [p.?hosts[?0]]}["é"].size() > 1.5 ? sets.contains([], r'\') : !has(self.byName.x)))] // c`
	for _, e := range []*Environment{Rule(pool(), nil), Admission(pool())} {
		for cursor := range len(whole) + 1 {
			for _, text := range []string{whole, whole[:cursor]} {
				for _, offer := range e.Complete(text, 0, cursor) {
					if r := offer.Replaces; r.Start > cursor || r.End < cursor || r.End > len(text) {
						t.Fatalf("%q at %d: %s replaces %v", text, cursor, offer.Text, r)
					}
				}
			}
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	for _, opening := range []string{"(", "[", "self.ports.all(p, ", "cel.bind(a, "} {
		if _, offers := offersAt(Rule(pool(), nil), strings.Repeat(opening, 100_000)+"self.‸"); offers != nil {
			t.Errorf("%s: got offers where CEL's parser has given up", opening)
		}
	}
}
