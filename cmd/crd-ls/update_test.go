package main

import (
	"os"
	"strings"
	"testing"
)

// deployment has its selector on line 5.
func deployment(app string) string {
	return strings.ReplaceAll(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: a}
spec:
  selector: {matchLabels: {app: APP}}
  template:
    metadata: {labels: {app: APP}}
    spec:
      containers:
        - name: web
          image: web
`, "APP", app)
}

const (
	repeatedVariable = "          env:\n            - {name: A, value: a}\n            - {name: A, value: b}\n"
	plainWidget      = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, namespace: a}\nspec:\n  size: 5\n"
	plainJob         = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  template:\n    spec: {restartPolicy: Never, containers: [{name: a, image: a}]}\n"
	regionXRD        = `apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xqueues.example.com}
spec:
  group: example.com
  names: {kind: XQueue, plural: xqueues}
  claimNames: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                region: {type: string, enum: [north, south]}
                size: {type: integer}
`
	sizedGraph = `apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: queue}
spec:
  schema:
    apiVersion: v1
    kind: Queue
    spec:
      size: integer
      region: string
  resources:
    - {id: map, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}
`
)

func replaced(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

func fluxApp(manifest, spec string) tree {
	return tree{"fleet/sync.yaml": fluxKustomization("flux-system", "fleet", ""), "fleet/web.yaml": fluxKustomization("web", "web", "") + spec, "web/a.yaml": manifest}
}

func argoApp(manifest, options string) tree {
	return tree{"web/a.yaml": manifest, "app.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web},
  spec: {source: {repoURL: "https://git.example/own", path: web}, syncPolicy: {syncOptions: [` + options + `]}}}`}
}

func TestAppliesAndUpdates(t *testing.T) {
	large := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  page: '" + strings.Repeat("<b>", 30_000) + "'\n"
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nimmutable: true\nstringData:\n  key: hunter2\n"
	ratchet := replaced(widgetsCRD, "default: 1", "maximum: 3")
	overlay := func(more string) string { return "resources: [../base]\n" + more }
	labels := "labels:\n  - includeSelectors: true\n    pairs: {env: prod}\n"
	legacy := "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, version: v1, names: {kind: Widget, plural: widgets}}}"
	for name, test := range map[string]struct {
		// after is written over before, and an empty text deletes. Without before there is no base.
		before, after tree
		args, says    string
		want          []string
	}{
		"a create takes a repeated key": {after: tree{"a.yaml": deployment("a") + repeatedVariable}, want: []string{"a.yaml:14 warning server-warning"}},
		"server-side apply does not": {
			after: tree{"a.yaml": deployment("a") + repeatedVariable}, args: "--apply server-side",
			says: `server-side apply refuses a second item with name "A" in env`, want: []string{"a.yaml:14 error duplicate-value"},
		},
		"Flux applies on the server":      {after: fluxApp(deployment("a")+repeatedVariable, ""), want: []string{"web/a.yaml:14 error duplicate-value"}},
		"the flag overrules Flux":         {after: fluxApp(deployment("a")+repeatedVariable, ""), args: "--apply create", want: []string{"web/a.yaml:14 warning server-warning"}},
		"Flux drops a status":             {after: fluxApp(deployment("a")+"status: {conditions: [{type: A, status: 'True'}, {type: A, status: 'True'}]}\n", "")},
		"Argo CD applies on the client":   {after: argoApp(large, ""), says: "apply it on the server side", want: []string{"web/a.yaml:5 error too-large"}},
		"unless it is told otherwise":     {after: argoApp(large, "ServerSideApply=true")},
		"or replaces":                     {after: argoApp(replaced(large, "name: a", "name: a, annotations: {argocd.argoproj.io/sync-options: Replace=true}"), "")},
		"a hook may generate its name":    {after: argoApp(replaced(plainJob, "{name: a}", "{generateName: a-, annotations: {argocd.argoproj.io/hook: PreSync}}"), "")},
		"another object may not":          {after: tree{"a.yaml": replaced(plainJob, "{name: a}", "{generateName: a-}")}, args: "--apply client-side", want: []string{"a.yaml:3 error forbidden-field"}},
		"a large CRD in a build":          {after: argoApp(widgetsCRD+"          description: "+strings.Repeat("a", 270<<10)+"\n", ""), want: []string{"web/a.yaml:9 error too-large"}},
		"a repeated rule in a build":      {after: fluxApp(replaced(widgetsCRD, " [{rule: self.size < 10, message: too large}]", strings.Repeat("\n                - rule: self.size < 10", 2)), ""), want: []string{"web/a.yaml:22 error duplicate-value"}},
		"a null in a custom resource":     {after: tree{"crd.yaml": widgetsCRD, "a.yaml": plainWidget + "  port:\n"}, args: "--apply server-side", want: []string{"a.yaml:6 error wrong-type"}},
		"etcd's limit holds for a create": {after: tree{"crd.yaml": widgetsCRD, "a.yaml": plainWidget + "  port: " + strings.Repeat("a", 1600<<10)}, says: "etcd", want: []string{"a.yaml:6 error too-large"}},

		"a selector changes": {
			before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": deployment("b")}, want: []string{"a.yaml:5 error refused-update"},
			says: `an update of the Deployment "web" cannot change app in matchLabels (it was "a"): spec.selector is immutable; give it a new name`,
		},
		"its file moves":               {before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": "", "b/c.yaml": deployment("b")}, want: []string{"b/c.yaml:5 error refused-update"}},
		"its file is copied":           {before: tree{"a.yaml": deployment("a")}, after: tree{"b.yaml": deployment("b")}},
		"it moves to a build":          {before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": "", "b/c.yaml": deployment("b"), "b/kustomization.yaml": "resources: [c.yaml]"}, want: []string{"b/c.yaml:5 error refused-update"}},
		"it is split in two":           {before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": "", "prod/a.yaml": deployment("a"), "dev/a.yaml": deployment("b")}},
		"one cluster replaces another": {before: tree{"clusters/a/a.yaml": deployment("a")}, after: tree{"clusters/a/a.yaml": "", "clusters/b/a.yaml": deployment("b")}},
		"git has changed line ends": {
			before: tree{".gitattributes": "*.txt eol=crlf", "a.txt": "a\r\n", "kustomization.yaml": "configMapGenerator: [{name: a, files: [a.txt], options: {immutable: true, disableNameSuffixHash: true}}]"},
			after:  tree{},
		},
		"git stores a file through a filter": {before: tree{".gitattributes": "a.* filter=crypt", "a.yaml": deployment("a")}, after: tree{"a.yaml": deployment("b")}},
		"Argo CD's replace keeps no default": {before: argoApp(deployment("a"), ""), after: argoApp(deployment("a")+"  strategy: {type: Recreate}\n", "Replace=true")},
		"an optional placeholder hides no change": {
			before: tree{"a.yaml": deployment("a") + "  replicas: ${N}\n"}, after: tree{"a.yaml": deployment("b") + "  replicas: ${N}\n"}, want: []string{"a.yaml:5 error refused-update"},
		},
		"Flux would recreate a CRD": {
			before: fluxApp(widgetsCRD, "  force: true\n"), after: fluxApp(replaced(widgetsCRD, "Namespaced", "Cluster"), "  force: true\n"), want: []string{"web/a.yaml:7 warning breaking-change"},
		},
		"two environments move": {
			before: tree{"dev/a.yaml": deployment("a"), "prod/a.yaml": deployment("b")},
			after:  tree{"dev/a.yaml": "", "prod/a.yaml": "", "env/dev/a.yaml": deployment("a"), "env/prod/a.yaml": deployment("b")},
		},
		"an overlay drops a label": {
			before: tree{"base/a.yaml": deployment("a"), "base/kustomization.yaml": "resources: [a.yaml]", "prod/kustomization.yaml": overlay(labels)},
			after:  tree{"prod/kustomization.yaml": overlay("")}, says: `cannot remove env in matchLabels (it was "prod")`, want: []string{"prod/kustomization.yaml:1 error refused-update"},
		},
		"an overlay moves": {
			before: tree{"base/a.yaml": deployment("a"), "base/kustomization.yaml": "resources: [a.yaml]", "prod/kustomization.yaml": overlay("")},
			after:  tree{"prod/kustomization.yaml": "", "live/kustomization.yaml": overlay(labels)}, want: []string{"live/kustomization.yaml:4 error refused-update"},
		},
		"a chart's value changes": {
			before: tree{"Chart.yaml": chartFile("a"), "templates/a.yaml": deployment("{{ .Values.app }}"), "values.yaml": "x: y\napp: a\n"},
			after:  tree{"values.yaml": "x: y\napp: b\n"}, want: []string{"values.yaml:2 error refused-update"},
		},
		"a chart's Job has a name for each revision": {
			before: tree{"Chart.yaml": chartFile("a"), "templates/a.yaml": replaced(plainJob, "{name: a}", "{name: 'a-{{ .Release.Revision }}'}", "image: a", "image: {{ .Values.image }}"), "values.yaml": "image: a"},
			after:  tree{"values.yaml": "image: b"},
		},
		"an ignored base is as on the disk": {
			before: tree{".gitignore": "vendor/", "vendor/a.yaml": deployment("a"), "vendor/kustomization.yaml": "resources: [a.yaml]", "prod/kustomization.yaml": "resources: [../vendor]\n"},
			after:  tree{"prod/kustomization.yaml": "resources: [../vendor]\n" + labels}, want: []string{"prod/kustomization.yaml:4 error refused-update"},
		},
		"the base cannot be built": {
			before: tree{"a.yaml": deployment("a"), "kustomization.yaml": "resources: [b.yaml]"}, after: tree{"kustomization.yaml": "resources: [a.yaml]"},
			says: "judged as new", want: []string{"kustomization.yaml:1 info not-built"},
		},
		"Flux names its way out":           {before: fluxApp(deployment("a"), ""), after: fluxApp(deployment("b"), ""), says: "kustomize.toolkit.fluxcd.io/force", want: []string{"web/a.yaml:5 error refused-update"}},
		"Flux forces":                      {before: fluxApp(deployment("a"), ""), after: fluxApp(deployment("b"), "  force: true\n")},
		"Argo CD only replaces":            {before: argoApp(deployment("a"), ""), after: argoApp(deployment("b"), "Replace=true"), says: "Force=true,Replace=true", want: []string{"web/a.yaml:5 error refused-update"}},
		"Argo CD forces":                   {before: argoApp(deployment("a"), ""), after: argoApp(deployment("b"), "Force=true, Replace=true")},
		"a placeholder may be what it was": {before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": deployment("'${APP}'")}},
		"or may have been what it is":      {before: tree{"a.yaml": deployment("'${APP}'")}, after: tree{"a.yaml": deployment("a")}},
		"it hides no other change": {
			before: tree{"a.yaml": replaced(deployment("a"), "image: web", "image: ${IMAGE}")}, after: tree{"a.yaml": replaced(deployment("b"), "image: web", "image: ${IMAGE}")},
			want: []string{"a.yaml:5 error refused-update"},
		},
		"the server keeps a default": {
			before: tree{"a.yaml": deployment("a")}, after: tree{"a.yaml": deployment("a") + "  strategy: {type: Recreate}\n"}, args: "--apply server-side",
			says: "as the stored object keeps its rollingUpdate", want: []string{"a.yaml:12 error refused-update"},
		},
		"a Job may have expired": {
			before: tree{"a.yaml": plainJob + "  ttlSecondsAfterFinished: 1\n"}, after: tree{"a.yaml": replaced(plainJob, "image: a", "image: b") + "  ttlSecondsAfterFinished: 1\n"},
			want: []string{"a.yaml:6 warning refused-update"},
		},
		"a Secret changes":   {before: tree{"a.yaml": secret}, after: tree{"a.yaml": replaced(secret, "hunter2", "other")}, want: []string{"a.yaml:6 error refused-update"}},
		"an old error stays": {before: tree{"crd.yaml": ratchet, "a.yaml": plainWidget}, after: tree{}, want: []string{"a.yaml:5 error invalid-value"}},
		"a value is ratcheted": {
			before: tree{"crd.yaml": widgetsCRD, "a.yaml": plainWidget}, after: tree{"crd.yaml": ratchet},
			want: []string{"a.yaml:5 warning invalid-value", "crd.yaml:19 warning breaking-change", "crd.yaml:22 warning breaking-change"},
		},
		"also in a build": {
			before: fluxApp(plainWidget+"---"+widgetsCRD, ""), after: fluxApp(plainWidget+"---"+replaced(widgetsCRD, "default: 1", "default: 1, maximum: 3"), ""),
			want: []string{"web/a.yaml:5 warning invalid-value", "web/a.yaml:27 warning breaking-change"},
		},

		"a CRD's scope changes": {before: tree{"a.yaml": widgetsCRD}, after: tree{"a.yaml": replaced(widgetsCRD, "Namespaced", "Cluster")}, says: "deletes its instances", want: []string{"a.yaml:7 error refused-update"}},
		"a CRD widens":          {before: tree{"a.yaml": widgetsCRD}, after: tree{"a.yaml": replaced(widgetsCRD, "type: integer", "type: number", "[size]", "[]") + "                more: {type: string}\n"}},
		"a CRD words its bounds anew": {
			before: tree{"a.yaml": widgetsCRD + "                ratio: {type: number, multipleOf: 0.5}\n                count: {type: integer, minimum: 0, maximum: 9}\n"},
			after:  tree{"a.yaml": widgetsCRD + "                ratio: {type: number, multipleOf: 0.1}\n                count: {type: integer, minimum: 0, maximum: 9, format: int32}\n"},
		},
		"a CRD is deleted":     {before: tree{"a.yaml": widgetsCRD}, after: tree{"a.yaml": ""}, says: "is removed", want: []string{"a.yaml:1 warning breaking-change"}},
		"a CRD leaves v1beta1": {before: tree{"a.yaml": legacy}, after: tree{"a.yaml": widgetsCRD}, says: "preserveUnknownFields: false", want: []string{"a.yaml:2 warning breaking-change"}},
		"an XRD narrows": {
			before: tree{"a.yaml": regionXRD}, after: tree{"a.yaml": replaced(regionXRD, ", south", "", "integer", "string") + "              required: [region]\n"},
			says: `spec.region no longer takes ["south"]`, want: []string{"a.yaml:19 warning breaking-change", "a.yaml:20 warning breaking-change", "a.yaml:21 warning breaking-change"},
		},
		"a graph loses a field": {
			before: tree{"a.yaml": sizedGraph}, after: tree{"a.yaml": replaced(sizedGraph, "      size: integer\n", "")},
			says: "spec.size is removed; instances lose it, and manifests that have it are refused; kro refuses", want: []string{"a.yaml:8 warning breaking-change"},
		},
		"a graph gains an enum": {
			before: tree{"a.yaml": sizedGraph}, after: tree{"a.yaml": replaced(sizedGraph, "string", `string | enum="a,b"`)}, want: []string{"a.yaml:10 warning breaking-change"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.before.enter(t)
			if test.args += " --unknown-kinds ignore"; test.before != nil {
				commit(t)
				test.args += " --base HEAD"
			}
			test.after.write(t)
			for name, content := range test.after {
				if content == "" && os.Remove(name) != nil {
					t.Fatalf("%s cannot be removed", name)
				}
			}
			expectFindings(t, "", test.args, test.want...)
			if _, out, _ := runLine(t, "", "check --verbose "+test.args); !strings.Contains(out, test.says) || strings.Contains(out, "hunter2") || strings.Contains(out, "aHVudGVy") {
				t.Errorf("the report lacks %q, or shows a secret:\n%s", test.says, out)
			}
		})
	}
}

func TestPreservedFieldsCannotBeFalse(t *testing.T) {
	crd := replaced(widgetsCRD, "x-kubernetes-int-or-string: true", "type: string, x-kubernetes-preserve-unknown-fields: false")
	tree{"a.yaml": crd + "      selectableFields: [{jsonPath: .spec.port}]\n"}.enter(t)
	expectLine(t, "check", exitFindings, "a.yaml:23:")
}
