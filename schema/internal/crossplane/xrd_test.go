package crossplane

import (
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
)

// withClaim turns the example into a v1 XRD that offers a claim.
var withClaim = []string{"crossplane.io/v2", "crossplane.io/v1", "scope: Namespaced", "claimNames: {kind: Site, plural: sites}"}

func TestExampleHasNoProblems(t *testing.T) {
	c := newCluster(t, 2)
	for _, name := range []string{"xrd", "composition", "website", "mrd", "bucket"} {
		c.expect(t, example(t, name))
	}
}

func TestXRDFaultsAreReportedOnce(t *testing.T) {
	const spec = "error spec.versions[0].schema.openAPIV3Schema.properties.spec."
	c := newCluster(t, 0)
	for name, test := range map[string]struct {
		old, new, want string
	}{
		"default":                    {"default: 1", "default: one", spec + "properties.replicas.default"},
		"keyword in another case":    {"default: 1", "Default: one", spec + "properties.replicas.Default"},
		"ill-typed keyword":          {"type: integer", "type: [integer]", spec + "properties.replicas.type"},
		"rule that fails for claims": {"self.tier != 'production'", "has(self.claimRef)", spec + "x-kubernetes-validations[0].rule"},
		"column":                     {"jsonPath: .", "jsonPath: ", "error spec.versions[0].additionalPrinterColumns[0].jsonPath"},
		"kind":                       {"kind: Website", "kind: Web_site", "error spec.names.kind"},
		"claim's plural":             {"plural: sites", "plural: my_sites", "error spec.claimNames.plural"},
		"claim's kind":               {"kind: Site", "kind: Website", "error spec.claimNames.kind"},
		"claim's default singular":   {"kind: Site", "kind: WebSite", "error spec.claimNames.kind"},
		"claim's short name":         {"plural: sites", "plural: sites, shortNames: [websites]", "error spec.claimNames.shortNames[0]"},
		"no referenceable version":   {"referenceable: true", "referenceable: false", "error spec.versions"},
		"unserved":                   {"served: true", "served: false", "error spec.versions[0].served"},
		"policy":                     {"  names:", "  defaultCompositionUpdatePolicy: Never\n  names:", "error spec.defaultCompositionUpdatePolicy"},
		"label for the CRDs":         {"  names:", "  metadata: {labels: {a: b c}}\n  names:", "error spec.metadata.labels.a"},
	} {
		t.Run(name, func(t *testing.T) {
			c.expect(t, example(t, "xrd", slices.Concat(withClaim, []string{test.old, test.new})...), test.want)
		})
	}
}

func TestBadGroupIsBlamedOnce(t *testing.T) {
	for _, group := range []string{"platform", "Platform.example.org", "platform.k8s.io"} {
		xrd := example(t, "xrd", withClaim...)
		schema.Path{"spec", "group"}.Set(xrd, group)
		if group != "Platform.example.org" {
			schema.Path{"metadata", "name"}.Set(xrd, "websites."+group)
		}
		newCluster(t, 0).expect(t, xrd, "error spec.group")
	}
}

func TestScopeDecidesTheMachinery(t *testing.T) {
	for name, test := range map[string]struct {
		edits      []string
		namespaced []bool
		field      string
	}{
		"v2 default": {[]string{"scope: Namespaced", ""}, []bool{true}, "crossplane"},
		"cluster":    {[]string{"scope: Namespaced", "scope: Cluster"}, []bool{false}, "crossplane"},
		"v1, scoped": {withClaim[:2], []bool{true}, "crossplane"},
		"v1, claim":  {withClaim, []bool{false, true}, "compositionRef"},
	} {
		c, xrd := newCluster(t, 2), example(t, "xrd", test.edits...)
		definitions, err := c.Derive(xrd, c)
		claims := c.Outline(xrd).Claims
		if err != nil || len(definitions) != len(test.namespaced) || len(claims) != len(definitions) {
			t.Fatalf("%s: %d definitions, %d claims, %v", name, len(definitions), len(claims), err)
		}
		for i, definition := range definitions {
			kind := definition.Kinds[0]
			if kind.Namespaced != test.namespaced[i] || kind.Fields().At(schema.Path{"spec", test.field}) == nil {
				t.Errorf("%s: %s has the wrong scope or no spec.%s", name, kind.Kind, test.field)
			}
			if kind.GroupKind() != claims[i].GroupKind || !kind.Declaration(nil).Equal(claims[i].Path) {
				t.Errorf("%s: %s differs from its outline %+v", name, kind.Kind, claims[i])
			}
		}
	}
}

func TestOnlyCrossplane1HasSecretStores(t *testing.T) {
	claim := parse(t, `{apiVersion: platform.example.org/v1alpha1, kind: Site, metadata: {name: a},
  spec: {image: a, publishConnectionDetailsTo: {name: a}}}`)
	for release, want := range [][]string{nil, nil, {"error spec.publishConnectionDetailsTo"}} {
		c := newCluster(t, release)
		c.install(t, c, example(t, "xrd", withClaim...))
		c.expect(t, claim, want...)
	}
}

func TestAnyValueAnywhereNeitherPanicsNorIsChanged(t *testing.T) {
	c := newCluster(t, 0)
	for _, original := range []schema.Object{example(t, "xrd", withClaim...), example(t, "composition"), example(t, "mrd"), parse(t, legacyComposition)} {
		kind := c.kindOf(original)
		schema.Walk(original, func(at schema.Path, _ any) {
			for _, value := range []any{nil, "a[", []any{nil}, schema.Object{}} {
				object := runtime.DeepCopyJSON(original)
				at.Set(object, value)
				before := runtime.DeepCopyJSON(object)
				kind.Validate(object, c)
				if kind.Parts != nil {
					kind.Parts.Manifests(object)
					kind.Parts.References(object, c)
					kind.Parts.Complete(object, at, 2, c)
				} else if kind.GroupKind() == xrdKind {
					c.Outline(object)
					if definitions, err := c.Derive(object, c); definitions == nil && err == nil {
						t.Errorf("%v at %s gives neither a CRD nor a reason", value, at)
					}
				}
				if !reflect.DeepEqual(object, before) {
					t.Errorf("%v at %s: the %s was changed", value, at, kind.Kind)
				}
			}
		})
	}
}
