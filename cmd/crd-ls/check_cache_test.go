package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/cache"
)

const sizedWidgetCRD = `apiVersion: apiextensions.k8s.io/v1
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
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}
`

// enterCached enters a workspace that is large enough for the cache, and returns the cache's folder.
func enterCached(t *testing.T, files tree) string {
	t.Helper()
	files.enter(t)
	for i := range minCachedFiles {
		saveFile(t, fmt.Sprintf("filler/%d.yaml", i), goodConfigMap)
	}
	folder := filepath.Join(t.TempDir(), "cache")
	t.Setenv(cache.FolderVariable, folder)
	return folder
}

func cacheFiles(folder string) []string {
	files, _ := filepath.Glob(filepath.Join(folder, "*")) // the pattern is sound
	return files
}

// expectAsUncached returns the report, which must be the same with the cache and without.
func expectAsUncached(t *testing.T, args string) string {
	t.Helper()
	wantStatus, want, _ := runLine(t, "", "check --format json --no-cache "+args)
	for range 2 {
		if status, got, stderr := runLine(t, "", "check --format json "+args); status != wantStatus || got != want || stderr != "" {
			t.Fatalf("with the cache: status %d\n%s%s\nwithout: status %d\n%s", status, got, stderr, wantStatus, want)
		}
	}
	return want
}

func TestCacheIsUsedAndKeptBySubject(t *testing.T) {
	folder := enterCached(t, tree{"widget.yaml": badWidget, "crd.yaml": sizedWidgetCRD, "kustomization.yaml": "resources: [widget.yaml]\n"})
	expectAsUncached(t, "")
	files := cacheFiles(folder)
	if len(files) != 1 {
		t.Fatalf("the cache holds %q", files)
	}
	before, _ := os.Stat(files[0])
	expectAsUncached(t, "")
	if after, err := os.Stat(files[0]); err != nil || !before.ModTime().Equal(after.ModTime()) {
		t.Errorf("a run without changes had new results to write (%v)", err)
	}
	if expectAsUncached(t, "--crossplane-version 1"); len(cacheFiles(folder)) != 2 {
		t.Errorf("another cluster shares the results in %q", cacheFiles(folder))
	}
}

func TestCacheFaultsAreHarmless(t *testing.T) {
	folder := enterCached(t, tree{"bad.yaml": badConfigMap})
	expectAsUncached(t, "")
	saveFile(t, cacheFiles(folder)[0], strings.Repeat("corrupt", 20))
	expectAsUncached(t, "")
	t.Setenv(cache.FolderVariable, filepath.Join(cacheFiles(folder)[0], "below a file"))
	expectAsUncached(t, "")
}

func TestCacheIsLeftAlone(t *testing.T) {
	folder := enterCached(t, tree{})
	expectFindings(t, "", "--no-cache")
	tree{"good.yaml": goodConfigMap}.enter(t)
	expectFindings(t, "", "")
	if files := cacheFiles(folder); files != nil {
		t.Errorf("--no-cache or a small workspace left %q", files)
	}
}
