package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

const widgetsCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              x-kubernetes-validations: [{rule: self.size < 10, message: too large}]
              properties:
                size: {type: integer, default: 1}
                port: {x-kubernetes-int-or-string: true}
`

const widgetsInUse = `
{apiVersion: example.com/v1, kind: Widget, metadata: {name: valid}, spec: {port: null}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: faulty}, spec: {size: 11, colour: red}}
---
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}
---
{apiVersion: private.example.com/v1, kind: Secretive, metadata: {name: a}}
`

func workspaceWith(t *testing.T, manifests string) string {
	folder := t.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{
		".crd-ls.yaml":   {Data: []byte("skipGroups: [private.*]\n")},
		"manifests.yaml": {Data: []byte("---" + manifests)},
	}); err != nil {
		t.Fatal(err)
	}
	return folder
}

// expectRun runs a command line, and looks for texts in all that it prints.
func expectRun(t *testing.T, stdin string, args []string, status int, texts ...string) {
	t.Helper()
	var out strings.Builder
	got := run(t.Context(), args, strings.NewReader(stdin), &out, &out)
	if got != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out.String(), text) }) {
		t.Fatalf("%v exits with %d, want %d and %q in:\n%s", args, got, status, texts, &out)
	}
}

func TestImportMissingFromAnExportedCatalog(t *testing.T) {
	exported := filepath.Join(t.TempDir(), "catalog")
	expectRun(t, "", []string{"crds", workspaceWith(t, widgetsCRD), "--format", "jsonschema", "--output-dir", exported}, 0, "widget_v1.json")
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, true)
		http.FileServer(http.Dir(exported)).ServeHTTP(w, r)
	}))
	defer server.Close()

	folder := workspaceWith(t, widgetsInUse)
	importing := func(args ...string) []string {
		return append([]string{"import", "--workspace", folder, "--catalog", server.URL}, args...)
	}
	expectRun(t, "", []string{"check", folder}, 0)
	expectRun(t, "", importing("--missing"), 0, "1 written, 0 unchanged, 1 not found:\n  example.com/v1/Gadget")
	expectRun(t, "", []string{"check", folder}, exitFindings, "too large", `unknown field "colour"`, "2 errors")
	expectRun(t, "", importing("--missing"), 0, "0 written, 0 unchanged")
	expectRun(t, "", importing("--kind", "example.com/v1/Widget"), 0, "0 written, 1 unchanged")
	expectRun(t, "", importing("--kind", "example.com/v1/Gadget"), exitFindings, "1 not found")
	expectRun(t, "", importing("--kind", "Gadget"), exitFailure, "GROUP/VERSION/KIND")
	if _, named := asked.Load("/private.example.com/secretive_v1.json"); named {
		t.Error("the catalog was told of a skipped group")
	}
}

func TestImportFromStandardInput(t *testing.T) {
	folder := workspaceWith(t, widgetsInUse)
	args := []string{"import", "--workspace", folder, "-"}
	expectRun(t, "a: b", args, exitFailure, "holds no CRD")
	expectRun(t, widgetsCRD, args, 0, "wrote .crd-ls/schemas/example.com/widgets.yaml")
	expectRun(t, "", []string{"check", folder}, exitFindings, "too large", "2 errors")
}

func TestImportReadsLinkedFilesInAFolder(t *testing.T) {
	tree{".crd-ls.yaml": "exclude: [from]\n", ".store/crd.txt": sizedWidgetCRD, "from/README.md": "", "widget.yaml": badWidget}.enter(t)
	symlink(t, "from/crd.yaml", "../.store/crd.txt")
	expectRun(t, "", []string{"import", "from"}, 0)
	expectRun(t, "", []string{"check"}, exitFindings, "widget.yaml:")
}

func TestImportWritesThroughNoLink(t *testing.T) {
	const manifest = "mine/schemas/example.com/widgets.yaml"
	for link, target := range map[string]string{
		".crd-ls":                     "mine",
		".crd-ls/schemas":             "../mine/schemas",
		".crd-ls/schemas/example.com": "../../mine/schemas/example.com",
		".crd-ls/schemas/example.com/widgets.yaml": "../../../" + manifest,
	} {
		t.Run(link, func(t *testing.T) {
			tree{".crd-ls.yaml": "", manifest: goodConfigMap}.enter(t)
			if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.Symlink(target, link); err != nil {
				t.Skip(err)
			}
			expectRun(t, widgetsCRD, []string{"import", "-"}, exitFailure, link+" is a symbolic link")
			if content, err := os.ReadFile(manifest); string(content) != goodConfigMap {
				t.Errorf("the manifest has become %q, with error %v", content, err)
			}
		})
	}
}
