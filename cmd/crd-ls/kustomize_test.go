package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

const goodSettings = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"

// overlays writes a base, with a fault if its name is not valid, and two overlays of it.
func overlays(t *testing.T, name string) string {
	folder := t.TempDir()
	for path, content := range map[string]string{
		".crd-ls.yaml":            "",
		"base/kustomization.yaml": "resources: [settings.yaml]",
		"base/settings.yaml":      strings.Replace(goodSettings, "settings", name, 1),
		"dev/kustomization.yaml":  "{bases: [../base], commonLabels: {a: b}}",
		"prod/kustomization.yaml": "{resources: [../base], namePrefix: prod-}",
	} {
		saveFile(t, filepath.Join(folder, path), content)
	}
	return folder
}

func TestNamingAFileChecksItsOverlays(t *testing.T) {
	folder := overlays(t, "Settings")
	expectRun(t, "", []string{"check", filepath.Join(folder, "prod")}, exitFindings, "settings.yaml:4:9", "(in overlay prod)")
	expectRun(t, "", []string{"check", filepath.Join(folder, "base", "settings.yaml")}, exitFindings, "(in overlays dev and prod)", "1 error")
}

func TestKustomizeWritesNothingToStderr(t *testing.T) {
	var stderr strings.Builder
	check := childCommand(t, overlays(t, "settings"), "check")
	check.Stderr = &stderr
	if err := check.Run(); err != nil || stderr.Len() > 0 {
		t.Errorf("check ended with %v and wrote %q", err, &stderr)
	}
}

func TestBuildDoesNotBlockOnAPipe(t *testing.T) {
	folder := overlays(t, "settings")
	if err := exec.Command("mkfifo", filepath.Join(folder, "prod", "pipe")).Run(); err != nil {
		t.Skip("no named pipes here:", err)
	}
	saveFile(t, filepath.Join(folder, "prod", "kustomization.yaml"), "configMapGenerator: [{name: a, envs: [pipe]}]")
	expectRun(t, "", []string{"check", folder}, exitFindings, "not a regular file")
}

func TestBuildsFollowUnsavedBuffers(t *testing.T) {
	folder := overlays(t, "settings")
	base := filepath.Join(folder, "base", "settings.yaml")
	editor := startEditor(t, folder, lsptest.AllCapabilities)
	editor.Open(base, goodSettings)
	editor.Settle()
	editor.SetText(base, strings.Replace(goodSettings, "settings", "Settings", 1))
	editor.Await("the fault in the base", func(s lsptest.State) bool { return len(s.Diagnostics[base]) == 1 })

	overlay := filepath.Join(folder, "prod", "kustomization.yaml")
	editor.Open(overlay, "{resources: [../base], namePrefix: Prod-}")
	editor.SetText(base, goodSettings)
	editor.Await("the fault to move to the overlay", func(s lsptest.State) bool {
		return len(s.Diagnostics[base]) == 0 && len(s.Diagnostics[overlay]) == 1
	})
}

func TestABaseBehindALinkIsBuiltOnlyInItsOverlay(t *testing.T) {
	tree{
		".git/HEAD": "", "prod/kustomization.yaml": "resources: [linked]\nimages: [{name: a, newTag: v1}]\npatches: [{path: patch.yaml}]\n",
		"prod/patch.yaml":         "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {ports: [{port: 80}]}\n",
		"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {}\n",
	}.enter(t)
	symlink(t, "prod/linked", "../base")
	expectFindings(t, "", "")
}

func TestARunawayBuildCostsOnlyItsOwnFinding(t *testing.T) {
	doubling := "resources: [a.yaml]\nreplacements:\n"
	for i := range 26 {
		doubling += fmt.Sprintf("- {source: {kind: Widget, fieldPath: spec}, targets: [{select: {kind: Widget}, fieldPaths: [spec.c%d], options: {create: true}}]}\n", i)
	}
	tree{
		"doubling/kustomization.yaml": doubling, "doubling/a.yaml": badWidget, ".crd-ls.yaml": "unknownKinds: ignore\n",
		"other/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: Bad-\n", "other/a.yaml": goodConfigMap,
	}.enter(t)
	expectFindings(t, "", "", "doubling/kustomization.yaml:1 warning not-built", "other/kustomization.yaml:2 error invalid-value")
}

func TestKustomizeGetsTheBytesOfAFile(t *testing.T) {
	tree{
		"env/kustomization.yaml": "configMapGenerator: [{name: a, envs: [a.env]}]\n", "env/a.env": "\xff\xfeA\x00=\x001\x00",
		"binary/kustomization.yaml": "configMapGenerator: [{name: a, files: [a.bin]}]\n", "binary/a.bin": strings.Repeat("\xff\x00", 300_000),
	}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "env/kustomization.yaml:1", "save the file as UTF-8", "1 error")
}
