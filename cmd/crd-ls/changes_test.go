package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// A change alters the disk so that the errors are others. No file is open, so only what was read can tell.
type change struct {
	name   string
	write  tree
	remove string
	link   [2]string // from, to
	git    string
}

var beforeChanges = tree{
	".gitignore": "vendor/\n*.env\n", "widget.yaml": badWidget,
	"base/map.yaml": goodConfigMap, "base/kustomization.yaml": "resources: [map.yaml]\n",
	".store/a.txt": badConfigMap, ".store/b.txt": "\n" + badConfigMap, "vendor/tracked.yaml": badConfigMap,
}

var changes = []change{
	{name: "a template appears", write: tree{"crd.yaml": sizedWidgetCRD}},
	{name: "an instance changes", write: tree{"widget.yaml": "\n" + badWidget}},
	{name: "the template changes", write: tree{"crd.yaml": strings.Replace(sizedWidgetCRD, "integer", "boolean", 1)}},
	{name: "the template is as before", write: tree{"crd.yaml": sizedWidgetCRD}},
	{name: "a rival appears", write: tree{"rival.yaml": strings.Replace(sizedWidgetCRD, "integer", "string", 1)}},
	{name: "the rival becomes a copy", write: tree{"rival.yaml": sizedWidgetCRD}},
	{name: "an overlay appears", write: tree{"prod/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: b, envs: [b.env]}]\n"}},
	{name: "a generator's input appears", write: tree{"prod/b.env": "a=1\n"}},
	{name: "the input breaks", write: tree{"prod/b.env": "no good=1\n"}},
	{name: "the input is mended", write: tree{"prod/b.env": "good=1\n"}},
	{name: "the input is deleted", remove: "prod/b.env"},
	{name: "an overlay names an absent base", write: tree{"dev/kustomization.yaml": "resources: [../vendor/deep/base]\n"}},
	{name: "the ignored base is fetched", write: tree{"vendor/deep/base/kustomization.yaml": "resources: [map.yaml]\n", "vendor/deep/base/map.yaml": goodConfigMap}},
	{name: "the ignored base breaks", write: tree{"vendor/deep/base/map.yaml": badConfigMap}},
	{name: "a chart's template appears", write: tree{"chart/templates/a.yaml": badConfigMap}},
	{name: "the chart appears", write: tree{"chart/Chart.yaml": chartFile("a"), "chart/templates/b.yaml": printing(`include "a" .`)}},
	{name: "its helper appears", write: tree{"chart/templates/_a.tpl": `{{ define "a" }}{{ if .Files.Get "a.txt" }}{{ .Values.x.y }}{{ end }}{{ end }}`}},
	{name: "a file that it reads appears", write: tree{"chart/a.txt": "a", "chart/values.yaml": "a: b\n"}},
	{name: "Helm ignores a template", write: tree{"chart/.helmignore": "a.yaml\n"}},
	{name: "values for a test appear", write: tree{"chart/ci/a-values.yaml": "x: {y: 1}\n"}},
	{name: "the chart goes", remove: "chart/Chart.yaml"},
	{name: "Flux deploys an absent folder", write: tree{"fleet/sync.yaml": fluxKustomization("flux-system", "fleet", ""), "fleet/web.yaml": fluxKustomization("web", "web", "name")}},
	{name: "the folder appears", write: tree{"web/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${NAME}', namespace: a}}"}},
	{name: "its variable breaks", write: tree{"fleet/web.yaml": fluxKustomization("web", "web", "No_Name")}},
	{name: "Flux ignores the file", write: tree{"web/.sourceignore": "map.yaml\n"}},
	{name: "a policy appears", write: tree{".crd-ls.yaml": "policies: [rules]\n", "rules/few.yaml": fewReplicas, "many.yaml": manyReplicas}},
	{name: "the policy changes", write: tree{"rules/few.yaml": admissionPolicy("few", "object.spec.replicas <= 50")}},
	{name: "a link appears", link: [2]string{"linked.yaml", ".store/a.txt"}},
	{name: "its target changes", write: tree{".store/a.txt": goodConfigMap}},
	{name: "it leads elsewhere", remove: "linked.yaml", link: [2]string{"linked.yaml", ".store/b.txt"}},
	{name: "it leads through a linked folder", write: tree{".store/one/c.txt": "\n\n" + badConfigMap, ".store/two/c.txt": goodConfigMap}, remove: "linked.yaml", link: [2]string{"linked.yaml", ".store/now/c.txt"}},
	{name: "that folder appears", link: [2]string{".store/now", "one"}},
	{name: "that folder leads elsewhere", remove: ".store/now", link: [2]string{".store/now", "two"}},
	{name: "git tracks an ignored file", git: "add --force vendor/tracked.yaml"},
	{name: "git excludes a file", write: tree{".git/info/exclude": "widget.yaml\n"}},
	{name: "the settings exclude a folder", write: tree{".crd-ls.yaml": "exclude: [prod]\n"}},
}

func (c change) apply(t *testing.T) {
	t.Helper()
	c.write.write(t)
	if c.remove != "" {
		if err := os.Remove(c.remove); err != nil {
			t.Fatal(err)
		}
	}
	if c.link[0] != "" {
		symlink(t, c.link[0], c.link[1])
	}
	if c.git != "" {
		if output, err := exec.Command("git", strings.Fields(c.git)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", c.git, err, output)
		}
	}
}

func symlink(t *testing.T, from, to string) {
	t.Helper()
	if err := os.Symlink(filepath.FromSlash(to), from); err != nil {
		t.Skip("no links here:", err)
	}
}

func TestCacheFollowsEveryChange(t *testing.T) {
	enterCached(t, beforeChanges)
	change{git: "init"}.apply(t)
	last := expectAsUncached(t, "")
	for _, c := range changes {
		c.apply(t)
		now := expectAsUncached(t, "")
		if now == last {
			t.Errorf("when %s, the report stays:\n%s", c.name, now)
		}
		last = now
	}
	if expectAsUncached(t, "linked.yaml") == last {
		t.Errorf("when one file is named, the report stays:\n%s", last)
	}
}

func TestServerFollowsEveryChange(t *testing.T) {
	beforeChanges.enter(t)
	change{git: "init"}.apply(t)
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	editor := startEditor(t, folder, lsptest.AllCapabilities)
	editor.Settle()
	var last []string
	for _, c := range changes {
		c.apply(t)
		want := checkedErrors(t)
		if slices.Equal(want, last) {
			t.Fatalf("when %s, the errors stay %q", c.name, want)
		}
		editor.Await(fmt.Sprintf("%q when %s", want, c.name), func(s lsptest.State) bool { return slices.Equal(servedErrors(folder, s), want) })
		last = want
	}
}

// checkedErrors returns the errors of a fresh check, sorted.
func checkedErrors(t *testing.T) (errors []string) {
	var output struct {
		Diagnostics []struct {
			File, Severity, Message string
			Line                    int
		}
	}
	if _, stdout, stderr := runLine(t, "", "check --format json"); json.Unmarshal([]byte(stdout), &output) != nil {
		t.Fatal(stdout, stderr)
	}
	for _, d := range output.Diagnostics {
		if d.Severity == "error" {
			errors = append(errors, fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message))
		}
	}
	slices.Sort(errors)
	return errors
}

func servedErrors(folder string, s lsptest.State) (errors []string) {
	for path, diagnostics := range s.Diagnostics {
		for _, d := range diagnostics {
			if d.Severity == protocol.DiagnosticSeverityError {
				errors = append(errors, fmt.Sprintf("%s:%d: %s", displayName(folder, path), d.Range.Start.Line+1, d.Message))
			}
		}
	}
	slices.Sort(errors)
	return errors
}
