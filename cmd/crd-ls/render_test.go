package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

// fluxKustomization builds a folder of this repository, with a value for ${NAME} unless that is "".
func fluxKustomization(name, folder, value string) string {
	text := fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./%s
`, name, folder)
	if value != "" {
		text += "  postBuild: {substitute: {NAME: " + value + "}}\n"
	}
	return text
}

func TestRender(t *testing.T) {
	tree{
		"base/kustomization.yaml": "resources: [map.yaml]\n", "base/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: 'a-${NAME}', namespace: a}}",
		"live/kustomization.yaml": "resources: [../base]\nnamePrefix: live-\n", "test/kustomization.yaml": "resources: [../base]\nnamePrefix: test-\n",
		"broken/kustomization.yaml": "resources: [absent.yaml]\n", "plain/map.yaml": goodConfigMap, ".crd-ls.yaml": "",
		"clusters/prod/sync.yaml": fluxKustomization("flux-system", "clusters/prod", ""), "clusters/prod/web.yaml": fluxKustomization("web", "live", "shop"),
	}.enter(t)
	deployed := "# Source: base/map.yaml (Kustomization flux-system/web in cluster prod)"
	expectRun(t, "", []string{"render", "live"}, 0, deployed, "name: live-a-shop")
	expectRun(t, "", []string{"render", "clusters/prod/web.yaml"}, 0, deployed)
	expectRun(t, "", []string{"render", "base"}, 0, deployed, "# Source: base/map.yaml (overlay test)", "name: test-a-${NAME}")
	expectRun(t, "", []string{"render", "broken"}, exitFindings, `overlay broken: broken/kustomization.yaml: "absent.yaml" does not exist`)
	expectRun(t, "", []string{"render", "plain"}, exitFailure, "nothing to render")
	if _, output, _ := runLine(t, "", "render test"); strings.Count(output, "# Source:") != 1 {
		t.Errorf("one overlay gives:\n%s", output)
	}
}

func TestRenderHidesSecrets(t *testing.T) {
	tree{
		"fleet/sync.yaml": fluxKustomization("flux-system", "fleet", ""),
		"fleet/web.yaml":  fluxKustomization("web", "web", "") + "  patches: [{target: {kind: Secret}, patch: '- {op: add, path: /stringData, value: {a: hunter2-inline}}'}]\n  postBuild: {substituteFrom: [{kind: Secret, name: keys}]}\n",
		"fleet/keys.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: flux-system}, stringData: {TOKEN: hunter2-token, PIN: '4711'}}",
		"web/map.yaml":    "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {url: 'https://${TOKEN}@db', pin: '${PIN}', loud: 'x${TOKEN^^}', cut: '${TOKEN:1}', copy: x, plain: shown}}",
		"web/kustomization.yaml": `resources: [map.yaml]
secretGenerator: [{name: b, literals: [password=hunter2-password]}]
replacements: [{source: {kind: Secret, fieldPath: data.password}, targets: [{select: {kind: ConfigMap}, fieldPaths: [data.copy]}]}]
`,
	}.enter(t)
	status, output, stderr := runLine(t, "", "render")
	for _, value := range []string{"unter2", "HUNTER2", "4711", base64.StdEncoding.EncodeToString([]byte("hunter2-password"))} {
		if strings.Contains(output+stderr, value) {
			t.Errorf("%s is shown in:\n%s%s", value, output, stderr)
		}
	}
	tree{"web/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '${TOKEN^^}'}}", "web/kustomization.yaml": "resources: [map.yaml]\n"}.write(t)
	if _, found, _ := runLine(t, "", "check"); strings.Contains(found, "HUNTER2") || !strings.Contains(found, "invalid name (hidden)") {
		t.Errorf("check gives:\n%s", found)
	}
	if status != 0 || !strings.Contains(output, "plain: shown") || !strings.Contains(output, "password: (hidden)") {
		t.Errorf("render exits with %d and gives:\n%s%s", status, output, stderr)
	}
}
