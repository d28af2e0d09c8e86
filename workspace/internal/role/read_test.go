package role

import (
	"slices"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

func TestRead(t *testing.T) {
	const parsed, skipped, broken = "parsed", "skipped", "broken"
	for text, want := range map[string]string{
		"a: [${B}]":                        parsed,
		"a: {{ .B }}":                      parsed,
		"{{ .A }}: b":                      parsed,
		"a: \"{{ f \"b\" }}\"":             parsed,
		"a: |\n  {{- if .B }}\n":           parsed,
		"{{- if .A }}\na: b\n{{- end }}":   skipped,
		"a: b\n  {{- if .C }}\nd: {{ e }}": skipped,
		"{% for a in b %}\na: b":           skipped,
		"%{ if a }\na: b":                  skipped,
		"a: b\n${MORE}\nc: d":              skipped,
		"a: {{ .B }}\n  c: d":              skipped,
		"{{ include \"a\" . }}":            skipped,
		"a: ${B}\n  c: d":                  broken,
		"a: '{{ b }}'\n c: d":              broken,
		"a: |\n  {{ if .B }}\nc: [":        broken,
		"a: b\n  {{ if .C }} d\ne: [":      broken,
		"a: [${b.c}]":                      broken,
	} {
		got := parsed
		if d := Read(syntax.Split(text)[0].Source, schema.NewCluster("")); d == nil {
			got = skipped
		} else if d.Broken {
			got = broken
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestMaskMovesNothing(t *testing.T) {
	for _, text := range []string{"${A:=é}", "{{ \"ü\" }}", "${{ a }}", "?{plain:a/b}", "{{}}"} {
		if got := mask(text); len(got) != len(text) || masked.FindString(got) != got {
			t.Errorf("mask(%q) = %q", text, got)
		}
	}
}

func TestHasPlaceholder(t *testing.T) {
	for text, want := range map[string]bool{
		"${A}": true, "x-${a_1:=b}": true, "${A:-${B}}": true, "${A/./-}": true, "?{vault:a/b}": true, "{{ a }}": true,
		"${a.b}": false, "${1}": false, "${}": false, "$A": false, "{a}": false, "$(A)": false, "{{ a }}\nb": false,
	} {
		if got := hasPlaceholder(text); got != want {
			t.Errorf("hasPlaceholder(%q) = %v", text, got)
		}
	}
}

func TestIsTool(t *testing.T) {
	for name, want := range map[[2]string]bool{
		{"kind.x-k8s.io/v1alpha4", "Cluster"}:                true,
		{"cluster.x-k8s.io/v1beta1", "Cluster"}:              false,
		{"kustomize.config.k8s.io/v1beta1", "Kustomization"}: true,
		{"kustomize.toolkit.fluxcd.io/v1", "Kustomization"}:  false,
		{"", "Kustomization"}:                                true,
		{"v1", "Config"}:                                     true,
		{"config.gatekeeper.sh/v1alpha1", "Config"}:          false,
		{"v1alpha1", "ConfigMap"}:                            false,
	} {
		if got := IsTool(schema.ParseGVK(name[0], name[1])); got != want {
			t.Errorf("IsTool(%q) = %v", name, got)
		}
	}
}

func TestASuitesTemplateAndConstraintAreNoFixtures(t *testing.T) {
	const suite = `{apiVersion: test.gatekeeper.sh/v1alpha1, kind: Suite,
 tests: [{template: t.yaml, constraint: c.yaml, cases: [{object: o.yaml, inventory: [i.yaml]}]}]}`
	got := Fixtures(syntax.Parse(syntax.Split(suite)[0].Source).Value.(schema.Object))
	if want := []string{"i.yaml", "o.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
