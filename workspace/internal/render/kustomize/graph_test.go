package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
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
	revise, root := open(t, tree{
		"base/kustomization.yaml":    "{resources: [web.yaml], configMapGenerator: [{files: [a=data/pod.yaml]}]}",
		"plain/kustomization.yaml":   "resources: [web.yaml]",
		"prod/kustomization.yaml":    "{resources: [../base, ../.hidden], components: [../tls], transformers: [plugin.yaml]}",
		"prod/plugin.yaml":           "{kind: PatchTransformer, path: size.yaml}",
		"tls/kustomization.yaml":     "{kind: Component, patchesStrategicMerge: [more/tls.yaml, 'kind: Inline']}",
		"ping/kustomization.yaml":    "resources: [../pong]",
		"pong/kustomization.yaml":    "resources: [../ping]",
		".hidden/kustomization.yaml": "resources: [web.yaml]",
	})
	g := GraphOf(revise().Ask(t.Context()))
	in := func(dir string) string { return filepath.Join(root, dir, "kustomization.yaml") }
	for role, paths := range map[classify.Role][]string{
		classify.Plain:       {"prod/samples/a.yaml", "prod/dispatcher/a.yaml", "prod/patchwork/a.yaml"},
		classify.Beside:      {"tls/more/old.yaml", "prod/old.yaml", "prod/dispatch.yaml", "prod/DISPATCH.yaml"},
		classify.UnusedPatch: {"prod/patches/old.yaml", "prod/size_patch.yaml", "prod/sizePatch.yaml", "prod/jsonpatch6902.yaml", "prod/patchSize.yaml"},
		classify.Input:       {"base/data/pod.yaml", "prod/plugin.yaml"},
		classify.Patch:       {"prod/size.yaml", "tls/more/tls.yaml"},
		classify.Resource:    {"plain/web.yaml"},
		classify.Base:        {"base/web.yaml", ".hidden/web.yaml"},
	} {
		for _, path := range paths {
			if got := g.Role(filepath.Join(root, path)); got != role {
				t.Errorf("%s has role %d, want %d", path, got, role)
			}
		}
	}
	if got, want := g.Overlays(), []string{in("plain"), in("prod"), in("ping")}; !slices.Equal(got, want) {
		t.Errorf("overlays are %v, want %v", got, want)
	}
	if got := g.OverlaysOf([]string{filepath.Join(root, "tls/more/tls.yaml")}); !slices.Equal(got, []string{in("prod")}) {
		t.Errorf("the patch is used by %v", got)
	}
}

func TestReads(t *testing.T) {
	for apiVersion, want := range map[string]bool{"kustomize.config.k8s.io/v1beta1": true, "": true, "kustomize.toolkit.fluxcd.io/v1": false} {
		if got := (Renderer{}).Reads(schema.ParseGVK(apiVersion, "Kustomization")); got != want {
			t.Errorf("kustomize reads a Kustomization of %q: %v", apiVersion, got)
		}
	}
}

func TestPathsIn(t *testing.T) {
	var got []string
	for _, r := range pathsIn(parse(t, `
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
	for name, field := range fields().Properties {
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
	} {
		got := ""
		for _, p := range checkKustomization(parse(t, text)) {
			got += fmt.Sprintf("%s %s;", p.Path, p.Code)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
