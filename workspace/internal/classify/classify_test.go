package classify

import (
	"slices"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

func TestIsToolKind(t *testing.T) {
	for name, want := range map[[2]string]bool{
		{"kind.x-k8s.io/v1alpha4", "Cluster"}:               true,
		{"cluster.x-k8s.io/v1beta1", "Cluster"}:             false,
		{"kustomize.toolkit.fluxcd.io/v1", "Kustomization"}: false,
		{"v1", "Config"}: true,
		{"config.gatekeeper.sh/v1alpha1", "Config"}: false,
		{"v1alpha1", "ConfigMap"}:                   false,
	} {
		if got := (Tools{}).IsToolKind(schema.ParseGVK(name[0], name[1])); got != want {
			t.Errorf("IsTool(%q) = %v", name, got)
		}
	}
}

func TestASuitesTemplateIsNoFixture(t *testing.T) {
	const suite = `{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite,
 tests: [{template: t.yaml, constraint: c.yaml, cases: [{object: o.yaml, inventory: [i.yaml]}]}]}`
	got := fixturesIn(syntax.Parse(syntax.Split(suite)[0].Source).Value.(schema.Object))
	if want := []fixture{{"i.yaml", asSample}, {"o.yaml", asSample}, {"c.yaml", asSubject}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
