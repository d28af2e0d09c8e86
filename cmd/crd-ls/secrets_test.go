package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

const secretHead = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"

// leaks has a fault in each folder, at or beside a secret that holds "hunter2" or "8675309".
var leaks = tree{
	"number/s.yaml":                     secretHead + "stringData: {pin: 8675309}\n",
	"not-base64/s.yaml":                 secretHead + "data:\n  password: hunter2!\n",
	"bad-key/s.yaml":                    secretHead + "stringData:\n  no good: hunter2\n",
	"repeated/s.yaml":                   secretHead + "stringData:\n  a: hunter2\n  a: hunter2b\n",
	"misspelt/s.yaml":                   secretHead + "strngData: {password: hunter2}\n",
	"misplaced/s.yaml":                  secretHead + "stringData:\npassword: hunter2\n",
	"no-space/s.yaml":                   secretHead + "stringData:\n  password:hunter2\n",
	"list/s.yaml":                       secretHead + "data: [hunter2]\n",
	"unclosed/s.yaml":                   secretHead + "stringData:\n  password: \"hunter2\n",
	"alias/s.yaml":                      secretHead + "stringData:\n  password: *hunter2\n",
	"tag/s.yaml":                        secretHead + "stringData:\n  password: !!int hunter2\n",
	"docker/s.yaml":                     secretHead + "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: hunter2}\n",
	"no-version/s.yaml":                 "{kind: Secret, metadata: {name: a}, stringData: {password: hunter2}}\n",
	"one-line/s.json":                   `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "A"}, "stringData": {"password": "hunter2"}}`,
	"in-list/s.yaml":                    "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 8675309}}\n",
	"literal/kustomization.yaml":        "secretGenerator:\n- name: a\n  literals: [hunter2]\n",
	"twice/kustomization.yaml":          "secretGenerator:\n- name: a\n  literals: [a=hunter2, a=hunter2b]\n",
	"key/kustomization.yaml":            "secretGenerator:\n- {name: a, literals: [no good=hunter2]}\n",
	"typo/kustomization.yaml":           "secretGenerator:\n- name: a\n  literal: [a=hunter2]\n",
	"merge/kustomization.yaml":          "secretGenerator:\n- {name: a, behavior: merge, literals: [a=hunter2]}\n",
	"no-separator/s.yaml":               secretHead + "data: {a: hunter2=}\napiVersion: v1\nkind: Service\n",
	"kind-slip/s.yaml":                  "apiVersion: v1\nkind: Secert\nmetadata: {name: a}\ndata:\n  a: b\n\tc: hunter2\n",
	"typed-list/s.yaml":                 "apiVersion: v1\nkind: SecretList\nitems:\n- {metadata: {name: a}, data: {a: hunter2!}}\n",
	"dedented/kustomization.yaml":       "secretGenerator:\n- name: a\n  literals:\n- a=hunter2\n",
	"as-file/kustomization.yaml":        "secretGenerator:\n- {name: a, files: [a=hunter2]}\n",
	"in-name/kustomization.yaml":        "secretGenerator:\n- name: a\n    - a=hunter2\n",
	"colon/kustomization.yaml":          "secretGenerator:\n- {name: a, literals: ['url:db://a:hunter2@b?c=d']}\n",
	"latin1/kustomization.yaml":         "secretGenerator: [{name: a, envs: [a.env]}]\n",
	"run-on/s.yaml":                     secretHead + "immutable: true\n  a=hunter2\n",
	"as-key/kustomization.yaml":         "secretGenerator:\n- name: a\n  a=hunter2: b\n",
	"misspelt-patch/kustomization.yaml": "patches: [{target: {kind: Secret}, pacth: '[{op: add, path: /data/a, value: hunter2}]'}]\n",
	"latin1/a.env":                      "PASSWORD=hunter2\xe9\n",
	"encoded/kustomization.yaml":        "resources: [map.yaml]\nsecretGenerator: [{name: b, literals: [a=hunter2]}]\n" + copyOfSecret("fieldPath: data.a"),
	"encoded/map.yaml":                  goodConfigMap,
	"part/kustomization.yaml":           "resources: [s.yaml, map.yaml]\n" + copyOfSecret("fieldPath: stringData.a, options: {delimiter: ':', index: 1}"),
	"part/s.yaml":                       secretHead + "stringData: {a: 'bob:hunter2!'}\n",
	"part/map.yaml":                     goodConfigMap,
	"env-line/kustomization.yaml":       "secretGenerator: [{name: a, envs: [a.env]}]\n",
	"env-line/a.env":                    "PASSWORD: hunter2\n",
	"patch/kustomization.yaml":          "resources: [s.yaml]\npatches:\n- target: {kind: Secret}\n  patch: '[{op: add, path: /stringData/pin, value: 8675309}]'\n",
	"patch/s.yaml":                      secretHead + "stringData: {a: b}\n",
	"lost/kustomization.yaml":           "patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}'\n",
	"copied/kustomization.yaml":         "resources: [s.yaml, map.yaml]\n" + copyOfSecret("fieldPath: stringData.a"),
	"copied/s.yaml":                     secretHead + "stringData: {a: hunter2 is no label}\n",
	"copied/map.yaml":                   goodConfigMap,
}

// copyOfSecret is a replacement that copies from a Secret to a label.
func copyOfSecret(source string) string {
	return "replacements:\n- source: {kind: Secret, " + source + "}\n" +
		"  targets: [{select: {kind: ConfigMap}, fieldPaths: [metadata.labels.a], options: {create: true}}]\n"
}

func expectNoSecret(t *testing.T, where, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		for _, secret := range []string{"hunter2", "8675309", "aHVudGVyMg", "104 117 110"} { // also in base64, and as Go prints bytes
			if at := strings.Index(line, secret); at >= 0 {
				t.Errorf("%s shows a secret: %q", where, line[max(at-200, 0):at+len(secret)])
			}
		}
	}
}

func TestNoOutputShowsASecret(t *testing.T) {
	cacheFolder := enterCached(t, leaks)
	for _, format := range report.Formats() {
		_, stdout, stderr := runLine(t, "", "check --verbose --format "+format)
		expectNoSecret(t, format, stdout+stderr)
		for name := range leaks {
			if folder := filepath.Dir(name); !strings.Contains(stdout, folder+"/") {
				t.Errorf("%s has no finding in %s", format, folder)
			}
		}
	}
	runLine(t, "", "check --baseline baseline.json --write-baseline")
	expectFindings(t, "", "--baseline baseline.json")
	for _, file := range []string{"baseline.json", cacheFiles(cacheFolder)[0]} {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		expectNoSecret(t, file, string(content))
	}
}

func TestNoDiagnosticShowsASecret(t *testing.T) {
	leaks.enter(t)
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	state := startEditor(t, folder, lsptest.AllCapabilities).Settle()
	shown, err := json.MarshalIndent(state, "", " ")
	if err != nil || len(state.Diagnostics) < 20 {
		t.Fatalf("the editor shows too little (%v):\n%s", err, shown)
	}
	expectNoSecret(t, "the editor", string(shown))
}

func TestStoredBaselineStillHidesAFindingWhoseFieldIsASecret(t *testing.T) {
	tree{
		"s.yaml":        secretHead + "stringData: {password:hunter2!}\n",
		"baseline.json": `{"version": 1, "findings": [{"file": "s.yaml", "object": "Secret/a", "field": "stringData[\"password:hunter2!\"]", "code": "invalid-value", "count": 1}]}`,
	}.enter(t)
	expectFindings(t, "", "", "s.yaml:4 error invalid-value")
	expectFindings(t, "", "--baseline baseline.json")
}

func TestHidingSecretsLeavesMessagesUseful(t *testing.T) {
	tree{
		"key.yaml":                 secretHead + "stringData: {no good: x}\n",
		"words.yaml":               secretHead + "stringData: {port: 5432, b: a, c: string}\n",
		"name/kustomization.yaml":  "secretGenerator: [{name: a, literals: [user=postgres]}]\npatches: [{path: p.yaml}]\n",
		"name/p.yaml":              "{apiVersion: v1, kind: Service, metadata: {name: postgres}}\n",
		"file/kustomization.yaml":  "secretGenerator: [{name: a, files: [tls.key=certs/tls.key]}]\n",
		"merge/kustomization.yaml": "secretGenerator:\n- {name: a, behavior: merge, literals: [a=b]}\nimages: [{name: a}]\n",
	}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "'-', '_' or '.'", "port must be a string", "the build has no Service to patch", `"certs/tls.key" does not exist`,
		`merge/kustomization.yaml:2:3: error: kustomize build fails: the Secret "a" does not exist; cannot merge`)
}
