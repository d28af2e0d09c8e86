package crossplane

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

const legacyComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: a}
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1alpha1, kind: Website}
  patchSets: [{name: common, patches: [{fromFieldPath: metadata.labels}]}]
  resources:
    - name: first
      base: {apiVersion: v1, kind: ConfigMap}
      patches: [{type: PatchSet, patchSetName: common}]
    - name: second
      base: {apiVersion: v1, kind: ConfigMap}
      patches: [{fromFieldPath: spec.image, transforms: [{type: string, string: {fmt: "%s"}}], toFieldPath: data.a}]
`

func TestReleasesJudgeCompositions(t *testing.T) {
	const credentials = "      credentials: [{name: a, source: None}]\n      input:"
	for name, test := range map[string]struct {
		object        schema.Object
		unset, v1, v2 []string
	}{
		"resources": {parse(t, legacyComposition), []string{"warning spec.resources"}, nil, []string{"error spec.resources"}},
		"no mode":   {example(t, "composition", "mode: Pipeline", ""), nil, []string{"error spec.mode"}, nil},
		"credentials from nowhere": {example(t, "composition", "      input:", credentials),
			[]string{"warning spec.pipeline[0].credentials[0]"}, nil, []string{"error spec.pipeline[0].credentials[0]"}},
	} {
		for release, want := range [][]string{test.unset, test.v1, test.v2} {
			t.Run(fmt.Sprint(name, " ", release), func(t *testing.T) { newCluster(t, release).expect(t, test.object, want...) })
		}
	}
}

func TestWebhookOfCrossplane1(t *testing.T) {
	c := newCluster(t, 1)
	for _, test := range [][3]string{
		{"name: second", "name: first", "error spec.resources[1].name"},
		{"name: second", "connectionDetails: []", "error spec.resources[1].name"},
		{"patchSetName: common", "patchSetName: other", "error spec.resources[0].patches[0].patchSetName"},
		{"fromFieldPath: metadata.labels", "type: PatchSet", "error spec.patchSets[0].patches[0].type"},
		{"fromFieldPath: spec.image", "type: CombineFromComposite", "error spec.resources[1].patches[0].combine"},
		{"type: string", "type: map", "error spec.resources[1].patches[0].transforms[0].map"},
		{"  resources:", "  mode: Pipeline\n  resources:", "error spec.pipeline"},
		{"fromFieldPath: spec.image", "type: FromEnvironmentFieldPath, fromFieldPath: a", "warning spec.resources[1].patches[0].type"},
	} {
		c.expect(t, parse(t, strings.Replace(legacyComposition, test[0], test[1], 1)), test[2])
	}
}

// references spells each reference as TEXT=KIND:FIELD, with * if it escapes and ! if it is shared.
func references(c *cluster, composition schema.Object) (spelt []string) {
	for _, r := range c.kindOf(composition).Parts.References(composition, c) {
		text := schema.Get[string](composition, r.Path...)[r.Within.Start:r.Within.End]
		text += fmt.Sprintf("=%s:%s", r.Kind.Kind, r.Field)
		if r.Escapes {
			text += "*"
		}
		if r.Shared {
			text += "!"
		}
		spelt = append(spelt, text)
	}
	return spelt
}

func TestReferences(t *testing.T) {
	c := newCluster(t, 2)
	for _, test := range []struct{ old, new, want string }{
		{"", "", "Website=Website:"},
		{"", "", "region=Website:spec.uploads.region"},
		{"", "", "uploads=Website:spec.uploads"},
		{"", "", "address=Website:status.address"},
		{"", "", "region=Bucket:spec.forProvider.region"},
		{"spec.uploads.region", "spec['uploads'][region]", "uploads=Website:spec.uploads"},
		{"spec.uploads.region", "spec.uploads", "uploads=Website:spec.uploads*"},
		{"spec.uploads.region", "spec.uploads[*]", "uploads=Website:spec.uploads*"},
		{"spec.uploads.region", "status.conditions[2].type", "type=Website:status.conditions[0].type"},
		{"toFieldPath: spec.replicas", "", "replicas=Website:spec.replicas!"},
		{"  pipeline:", "  pipeline:\n    - {step: a, functionRef: {name: function-kcl}}", "Website=Website:*"},
		{"  pipeline:", "  pipeline:\n    - {step: a, functionRef: {name: function-auto-ready}}", "Website=Website:"},
	} {
		if got := references(c, example(t, "composition", test.old, test.new)); !slices.Contains(got, test.want) {
			t.Errorf("with %q, want %s among %q", test.new, test.want, got)
		}
	}
}

func TestCompleteHalfTypedText(t *testing.T) {
	c := newCluster(t, 2)
	patch := schema.Path{"spec", "pipeline", 0, "input", "resources", 2, "patches", 0}
	for _, test := range []struct {
		at          schema.Path
		typed, want string // | is the cursor
	}{
		{patch.Child("fromFieldPath"), "|", "spec"},
		{patch.Child("fromFieldPath"), "spec.|", "spec.uploads"},
		{patch.Child("fromFieldPath"), "spec.up|x.region", "spec.uploads.region"},
		{patch.Child("fromFieldPath"), "spec[|", "spec[image"},
		{patch.Child("fromFieldPath"), "status.conditions[0].|", "status.conditions[0].reason"},
		{patch.Child("toFieldPath"), "spec.forProvider.v|", "spec.forProvider.versioned"},
		{schema.Path{"spec", "compositeTypeRef", "kind"}, "W|", "Website"},
		{schema.Path{"spec", "compositeTypeRef", "apiVersion"}, "|", "platform.example.org/v1alpha1"},
	} {
		composition, text := example(t, "composition"), strings.Replace(test.typed, "|", "", 1)
		test.at.Set(composition, text)
		var results []string
		for _, offer := range c.kindOf(composition).Parts.Complete(composition, test.at, strings.Index(test.typed, "|"), c) {
			results = append(results, text[:offer.Replaces.Start]+offer.Text+text[offer.Replaces.End:])
		}
		if !slices.Contains(results, test.want) {
			t.Errorf("%s: want %s among %q", test.typed, test.want, results)
		}
	}
}
