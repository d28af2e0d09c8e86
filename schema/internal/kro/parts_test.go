package kro

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubernetes-sigs/kro/pkg/simpleschema"

	"github.com/crd-ls/crd-ls/schema"
)

var (
	inName      = resourcesPath.Child(3, "template", "metadata", "name")
	inReadiness = resourcesPath.Child(1, "readyWhen", 0)
	inField     = specPath.Child("routes")
)

func TestComplete(t *testing.T) {
	for _, test := range []struct {
		at schema.Path
		// text has the cursor at ‸; want has "!" before what must not be offered.
		text, want string
	}{
		{inName, "${‸", "schema deployment route !ingresses !each !runtime"},
		{inName, "a-${schema.spec.‸", "image routes"},
		{inName, "${a}-${schema.spec.im‸age}", "image"},
		{inName, "${route.?‸}", "host path"},
		{inName, "${has(service.metadata.‸", "namespace !__namespace__"},
		{inName, "${true ? deployment.spec.template.spec.containers[0].‸", "image"},
		{inName, "${schema.spec.routes.filter(r, true).map(r, r.‸", "host"},
		{inName, `${"schema.‸`, "!spec !schema"},
		{inName, "${schema} ‸", "!schema"},
		{inReadiness, "${‸}", "deployment !schema"},
		{statusPath.Child("hosts"), "${ingresses.‸", "!spec"},
		{statusPath.Child("hosts"), "${ingresses[0].‸", "spec"},
		{inField, "‸", "string float Route"},
		{inField, "[]R‸", "Route"},
		{inField, "integer | required=true ‸", "minimum= !required= !minLength="},
		{inField, "[]Route | li‸", "listType= !minimum="},
		{inField, "[]Route | listMapKey=‸", "name host"},
		{inField, `string | enum="a, b" default=‸`, "a b"},
		{inField, `Route | validation="self.path != \"/\" && self.‸`, "host"},
		{inField, `string | description="‸`, "!required="},
	} {
		before, after, _ := strings.Cut(test.text, "‸")
		template := example(t, "webservice-rgd.yaml")
		test.at.Set(template, before+after)
		offers := kro.complete(template, test.at, len(before), newCluster(t))
		for want := range strings.FieldsSeq(test.want) {
			text, absent := strings.CutPrefix(want, "!")
			if slices.ContainsFunc(offers, func(o schema.Offer) bool { return o.Text == text }) == absent {
				t.Errorf("%s: want %s, got %v", test.text, want, offers)
			}
		}
	}
}

func TestCompleteAtEveryOffset(t *testing.T) {
	c, template := newCluster(t), example(t, "webservice-rgd.yaml")
	for _, text := range []string{`[]Route | default=[{"a": 1}] validation="self.all(r, r.host != \"é\")" x=`, `é${a.map(b, r'\' + """}""")[?0] // c}${`} {
		for _, at := range []schema.Path{inName, inField} {
			for end := range len(text) + 1 {
				at.Set(template, text[:end])
				kro.references(template, c)
				for _, offset := range []int{end / 2, end} {
					for _, offer := range kro.complete(template, at, offset, c) {
						if r := offer.Replaces; r.Start > offset || r.End < offset || r.End > end {
							t.Fatalf("%q at %d: %s replaces %v", text[:end], offset, offer.Text, r)
						}
					}
				}
			}
		}
	}
}

func TestReferences(t *testing.T) {
	for _, test := range []struct {
		at   schema.Path
		text string
		want []string
	}{
		{inName, "a${schema.spec.?image}", []string{"schema WebService  schema", "spec WebService spec schema.spec", "image WebService spec.image schema.spec.image"}},
		{inName, "${route.host}", []string{"route WebService spec.routes[0] resources[3].forEach[0].route", "host WebService spec.routes[0].host schema.types.Route.host"}},
		{inName, "${json.marshal(route)}", []string{"route WebService spec.routes[0] resources[3].forEach[0].route whole"}},
		{inName, `${has(service.spec) ? "service.x" : ''}`, []string{"service Service  resources[2].id", "spec Service spec "}},
		{inName, "${[1].map(route, route.host)}", nil},
		{statusPath.Child("hosts"), "${ingresses.map(i, i.spec)}", []string{"ingresses Ingress  resources[3].id", "i Ingress  ", "spec Ingress spec  whole"}},
		{inField, `[]Route | listType=map listMapKey=name validation="self[0].path != \"self.host\""`, []string{
			"name WebService spec.routes[0].name schema.types.Route.name", "path WebService spec.routes[0].path schema.types.Route.path", "Route   schema.types.Route",
		}},
		{schemaPath.Child("additionalPrinterColumns", 0, "jsonPath"), ".spec.size", []string{"spec WebService spec schema.spec", "size WebService spec.size schema.spec.size"}},
	} {
		template := example(t, "webservice-rgd.yaml")
		test.at.Set(template, test.text)
		var got []string
		for _, r := range kro.references(template, newCluster(t)) {
			if r.Path.Equal(test.at) {
				spelt := fmt.Sprintf("%s %s %s %s", test.text[r.Within.Start:r.Within.End], r.Kind.Kind, r.Field, strings.TrimPrefix(r.Target.String(), "spec."))
				if r.Escapes {
					spelt += " whole"
				}
				got = append(got, spelt)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\n got %q\nwant %q", test.text, got, test.want)
		}
	}
}

func TestManifests(t *testing.T) {
	got := manifests(graphOf(t, "", `{id: a, template: null}, {id: b, externalRef: {}}, {id: c}`))
	if len(got) != 1 || !got[0].Equal(resourcesPath.Child(0, "template")) {
		t.Errorf("got %v, want only the first resource's template", got)
	}
}

func TestKroHasEveryOfferedMarker(t *testing.T) {
	for _, name := range markerNames() {
		if _, err := simpleschema.ParseMarkers(name + "=x"); err != nil {
			t.Error(err)
		}
	}
}
