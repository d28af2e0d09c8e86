package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

const module = "github.com/crd-ls/crd-ls/"

// eachSourceFile visits the Go files below a folder of the project, but not its tests.
func eachSourceFile(t *testing.T, folder string, visit func(name, content string)) {
	err := filepath.WalkDir(filepath.Join("../..", folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		content, err := os.ReadFile(path)
		visit(strings.TrimPrefix(filepath.ToSlash(path), "../../"), string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func TestImportsRunOneWay(t *testing.T) {
	above := map[string][]string{
		"cmd": nil, "lsp": {"cmd"}, "workspace": {"cmd", "lsp"}, "schema": {"cmd", "lsp", "workspace"}, "internal": {"cmd", "lsp", "workspace"},
	}
	// Each of these may only be imported below the given folders.
	confined := map[string][]string{
		module + "schema/systems":             {"cmd/"},
		module + "workspace/internal/render/": {"workspace/features.go", "workspace/internal/kustomize/", "workspace/internal/render/"},
		"helm.sh/":                            {"workspace/internal/render/helm/", "internal/helm/", "cmd/crd-ls/internal/importer/"},
		"oras.land/":                          {"cmd/crd-ls/internal/importer/"},
		module + "workspace/internal/check/":  {"workspace/features.go"},
		module + "internal/baseline":          {"cmd/", "lsp/"},
		"go.lsp.dev/":                         {"cmd/", "lsp/"},
		"k8s.io/kubernetes/":                  {"schema/internal/"},
		"k8s.io/apiserver/":                   {"schema/internal/"},
		"net/http":                            {"cmd/crd-ls/internal/", "cmd/crd-ls/import.go"},
		"k8s.io/client-go/tools/clientcmd":    {"cmd/crd-ls/internal/", "cmd/crd-ls/import.go"},
	}
	for layer, forbidden := range above {
		eachSourceFile(t, layer, func(name, content string) {
			file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
			if err != nil {
				t.Fatal(err)
			}
			for _, spec := range file.Imports {
				imported := strings.Trim(spec.Path.Value, `"`)
				own, isOwn := strings.CutPrefix(imported, module)
				liesAbove := strings.HasPrefix(name, "internal/baseline/") && strings.HasPrefix(own, "workspace")
				allowed := !isOwn || liesAbove || !hasAnyPrefix(own, forbidden...)
				for prefix, folders := range confined {
					allowed = allowed && (!strings.HasPrefix(imported, prefix) || hasAnyPrefix(name, folders...))
				}
				if !allowed {
					t.Errorf("%s must not import %s", name, imported)
				}
			}
		})
	}
}

func TestOnlyItsFolderKnowsKustomize(t *testing.T) {
	allowed := []string{
		"workspace/internal/render/kustomize/", "workspace/features.go",
		"workspace/internal/render/flux/", "workspace/internal/render/argo/", "workspace/internal/render/gitops/", // they build with it
		"workspace/config/", "workspace/deprecated.go", "workspace/internal/kustomize/", // released names
		"workspace/internal/check/admission/tools.go", // the names of Flux's labels
	}
	for _, layer := range []string{"lsp", "workspace", "schema", "internal"} {
		eachSourceFile(t, layer, func(name, content string) {
			if strings.Contains(strings.ToLower(content), "kustomiz") && !hasAnyPrefix(name, allowed...) {
				t.Errorf("%s names kustomize", name)
			}
		})
	}
}

// captured returns, sorted, what the first group of a pattern matches in a file of the project.
func captured(t *testing.T, file, pattern string) []string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("../..", file))
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(content), -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func TestDocsListEveryCode(t *testing.T) {
	var codes []string
	for _, code := range schema.Codes() {
		codes = append(codes, string(code))
	}
	slices.Sort(codes)
	if diff := cmp.Diff(captured(t, "schema/code.go", `Code = "(.*)"`), codes); diff != "" {
		t.Errorf("schema.Codes (-declared +listed):\n%s", diff)
	}
	if diff := cmp.Diff(codes, captured(t, "docs/diagnostics.md", `(?m)^### (.*)`)); diff != "" {
		t.Errorf("docs/diagnostics.md (-codes +sections):\n%s", diff)
	}
}

func TestDocsListEverySetting(t *testing.T) {
	if diff := cmp.Diff(config.Fields().Names(), captured(t, "docs/settings.md", "(?m)^\\| `(\\w+)` \\|")); diff != "" {
		t.Errorf("docs/settings.md (-settings +rows):\n%s", diff)
	}
	for _, flag := range captured(t, "docs/settings.md", "(?m)^\\| `\\w+` \\| `--([\\w-]+)") {
		if newRootCommand().PersistentFlags().Lookup(flag) == nil {
			t.Errorf("docs/settings.md names --%s, which does not exist", flag)
		}
	}
}
