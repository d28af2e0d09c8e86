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

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/crd-ls/crd-ls/"
	layers := []string{"cmd", "lsp", "workspace", "schema"}
	// Each of these may only be imported below the given folders.
	confined := map[string][]string{
		module + "schema/systems":          {"cmd/"},
		"go.lsp.dev/":                      {"cmd/", "lsp/"},
		"k8s.io/kubernetes/":               {"schema/internal/"},
		"k8s.io/apiserver/":                {"schema/internal/"},
		"net/http":                         {"cmd/crd-ls/internal/", "cmd/crd-ls/import.go"},
		"k8s.io/client-go/tools/clientcmd": {"cmd/crd-ls/internal/", "cmd/crd-ls/import.go"},
	}
	for depth, layer := range layers {
		err := filepath.WalkDir(filepath.Join("../..", layer), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
			if err != nil {
				return err
			}
			name := strings.TrimPrefix(filepath.ToSlash(path), "../../")
			for _, spec := range file.Imports {
				imported := strings.Trim(spec.Path.Value, `"`)
				allowed := !slices.ContainsFunc(layers[:depth], func(above string) bool { return strings.HasPrefix(imported, module+above) })
				for prefix, folders := range confined {
					if strings.HasPrefix(imported, prefix) {
						allowed = allowed && slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder) })
					}
				}
				if !allowed {
					t.Errorf("%s must not import %s", name, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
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
