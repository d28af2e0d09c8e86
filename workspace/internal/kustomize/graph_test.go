package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
)

func parse(t *testing.T, text string) schema.Object {
	t.Helper()
	var value schema.Object
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestGraph(t *testing.T) {
	in := func(dir string) string { return filepath.Join(dir, "kustomization.yaml") }
	g := NewGraph(map[string]any{
		in("base"):  parse(t, "{resources: [web.yaml], configMapGenerator: [{files: [a=data/pod.yaml]}]}"),
		in("plain"): parse(t, "resources: [web.yaml]"),
		in("prod"):  parse(t, "{resources: [../base], components: [../tls], transformers: [plugin.yaml]}"),
		in("tls"):   parse(t, "{kind: Component, patchesStrategicMerge: [more/tls.yaml, 'kind: Inline']}"),
		in("ping"):  parse(t, "resources: [../pong]"),
		in("pong"):  parse(t, "resources: [../ping]"),
	}, func(string) []any { return []any{parse(t, "{kind: PatchTransformer, path: size.yaml}")} })

	for path, want := range map[string]Role{
		"base/web.yaml": Base, "plain/web.yaml": Resource, "base/data/pod.yaml": Input, "prod/plugin.yaml": Input,
		"prod/size.yaml": Patch, "tls/more/tls.yaml": Patch, "tls/more/old.yaml": Beside, "prod/old.yaml": Beside,
		"prod/patches/old.yaml": UnusedPatch, "prod/samples/a.yaml": Unrelated,
	} {
		if got := g.Role(filepath.FromSlash(path)); got != want {
			t.Errorf("%s has role %d, want %d", path, got, want)
		}
	}
	if got, want := g.Overlays(), []string{in("plain"), in("prod"), in("ping")}; !slices.Equal(got, want) {
		t.Errorf("overlays are %v, want %v", got, want)
	}
	if got := g.OverlaysOf([]string{filepath.FromSlash("tls/more/tls.yaml")}); !slices.Equal(got, []string{in("prod")}) {
		t.Errorf("the patch is used by %v", got)
	}
}

func TestPathsIn(t *testing.T) {
	var got []string
	for _, r := range PathsIn(parse(t, `
resources: [a.yaml, "github.com/org/repo", 7, "me@home.yaml"]
patches: [{patch: "a: b"}, {path: p.yaml}]
secretGenerator: [{files: [key=s.txt]}]
components: broken`)) {
		got = append(got, fmt.Sprint(r.Path, " ", r.Target))
	}
	want := []string{"resources[0] a.yaml", "resources[3] me@home.yaml", "secretGenerator[0].files[0] s.txt", "patches[1].path p.yaml"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryTopLevelFieldIsDescribed(t *testing.T) {
	for name, field := range Fields().Properties {
		if field.Description == "" {
			t.Errorf("%s has no description", name)
		}
	}
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"{Resources: [], vars: [{name: A, fieldref: {fieldpath: a}}]}":                  "",
		"{resource: [], NameSuffix: a}":                                                 "resource unknown-field;",
		"images: [{name: a, newTag: 1.2}]":                                              "images[0].newTag wrong-type;",
		"{kind: Component, apiVersion: kustomize.config.k8s.io/v1beta1, resources: []}": "apiVersion invalid-value;",
		"kind: Kustomization":                                                           " missing-field;",
	} {
		got := ""
		for _, p := range Check(parse(t, text)) {
			got += fmt.Sprintf("%s %s;", p.Path, p.Code)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
