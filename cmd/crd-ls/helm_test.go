package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func chartFile(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// printing is a template of a ConfigMap that holds what an action prints.
func printing(action string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: {{ " + action + " | quote }}\n"
}

func archiveOf(t *testing.T, files tree) string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o644}); err != nil {
			t.Fatal(err)
		}
		if _, err := archive.Write([]byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil || zipped.Close() != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// objectsIn returns the documents of a stream as JSON, sorted.
func objectsIn(t *testing.T, stream string) (objects []string) {
	for document := range strings.SplitSeq(stream, "---\n") {
		encoded, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			t.Fatal(err)
		}
		if string(encoded) != "null" {
			objects = append(objects, string(encoded))
		}
	}
	slices.Sort(objects)
	return objects
}

func TestRenderingEqualsHelms(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not on PATH; `.ci/run tests` installs it")
	}
	example, err := filepath.Abs("../../examples/helm")
	if err != nil {
		t.Fatal(err)
	}
	tree{
		"a/Chart.yaml":  chartFile("a") + "dependencies: [{name: b, version: 1.0.0, alias: c, import-values: [{child: shared, parent: taken}]}, {name: packed, version: 1.0.0}]\n",
		"a/values.yaml": "\ufeffbig: 1000000\r\nglobal: {g: 1}\r\nc: {gone: null}\r\ntext: '{{ include \"name\" . }}'\r\n", "a/files/a.txt": "one\n", "a/files/b.txt": "two\n", "a/.helmignore": "b.txt\n*.bak\ncharts/b/templates/old.yaml\n",
		"a/charts/b/templates/a.bak": "{{ fail `a` }}", "a/charts/b/templates/old.yaml": "{{ fail `b` }}",
		"a/templates/_a.tpl":    `{{ define "name" -}} {{ .Release.Name }} {{- end }}{{ define "shadowed" }} {{ end }}`,
		"a/templates/a.yaml":    printing(`list .Values.big .Values.taken (tpl .Values.text .) (include "shadowed" .) (.Files.Glob "files/*").AsConfig .Template.Name`),
		"a/templates/b.yaml":    "---apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b{{ .Values.absent }}}\n{{- range until 2 }}{{ if . }}{{ break }}{{ end }}{{ end }}",
		"a/charts/b/Chart.yaml": chartFile("b"), "a/charts/b/values.yaml": "shared: {s: 1}\ngone: 1\n",
		"a/charts/b/templates/_b.tpl": `{{ define "shadowed" }}kept{{ end }}`, "a/charts/b/templates/a.yaml": printing(`list .Chart.Name .Values.global (hasKey .Values "shared")`),
		"a/charts/packed-1.0.0.tgz": archiveOf(t, tree{"packed/Chart.yaml": chartFile("packed"), "packed/templates/a.yaml": printing(".Chart.Name")}),
	}.enter(t)
	for _, args := range [][]string{{"a"}, {example, "--values", filepath.Join(example, "ci", "ingress-values.yaml")}} {
		want, err := exec.Command("helm", append([]string{"template"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, want)
		}
		_, got, stderr := runLine(t, "", "render "+args[len(args)-1])
		if diff := cmp.Diff(objectsIn(t, string(want)), objectsIn(t, got)); diff != "" {
			t.Errorf("%s (-helm +ours):\n%s%s", args[0], diff, stderr)
		}
	}
}

func TestFaultsInAnArchiveAreOnValuesOrItsEntry(t *testing.T) {
	service := "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: {{ .Values.port }}}]\n"
	tree{
		".gitignore": "*.tgz\n", "a/Chart.yaml": chartFile("a") + "dependencies:\n  - {name: b, version: 1.0.0}\n", "a/values.yaml": "b:\n  port: 0\n",
		"a/charts/b-1.0.0.tgz": archiveOf(t, tree{"b/Chart.yaml": chartFile("b"), "b/templates/a.yaml": service, "b/templates/b.yaml": badConfigMap}),
	}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "a/values.yaml:2:9: error", "a/Chart.yaml:5:12: error", "(from templates/b.yaml of this dependency)")
}

func TestAChartWhoseTemplatesAllFailSaysThatSomeWereGivenUp(t *testing.T) {
	files := tree{"a/Chart.yaml": chartFile("a")}
	for n := range 40 {
		files[fmt.Sprintf("a/templates/t%d.yaml", n)] = printing(".Values.x.y")
	}
	files.enter(t)
	expectRun(t, "", []string{"check", "--fail-on", "warning"}, exitFindings, "30 templates fail, so the others were given up")
}

func TestAChartThatItsParentLeavesOutKeepsItsFiles(t *testing.T) {
	tree{
		"Chart.yaml": chartFile("top"), ".helmignore": "charts/\n*.yaml\n",
		"charts/a/Chart.yaml": chartFile("a"), "charts/a/templates/a.yaml": badConfigMap,
	}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "charts/a/templates/a.yaml:")
}

func TestHelmRefusesATabBelowAComment(t *testing.T) {
	tree{"Chart.yaml": chartFile("a"), "templates/a.yaml": goodConfigMap + "\n# a\n\t# b\n"}.enter(t)
	expectRun(t, "", []string{"check"}, exitFindings, "a tab as indentation")
}

func TestAChartMayBeNamedCI(t *testing.T) {
	tree{"Chart.yaml": chartFile("top"), "ci/Chart.yaml": chartFile("ci"), "ci/values.yaml": "a: [b]\n", "ci/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ toJson .Values.a }}}}"}.enter(t)
	expectRun(t, "", []string{"check", "ci/values.yaml"}, exitFindings, "ci/values.yaml:1:")
}

func TestRenderingIsTheSameOnEveryRun(t *testing.T) {
	tree{
		"Chart.yaml":       chartFile("a"),
		"templates/a.yaml": printing(`list (randAlphaNum 8) uuidv4 (now | date "2006-01-02T15:04Z07") (keys (dict "a" 1 "b" 2 "c" 3 "d" 4)) (genCA "a" 1).Cert (htpasswd "a" "b")`),
	}.enter(t)
	_, first, _ := runLine(t, "", "render")
	if _, second, _ := runLine(t, "", "render"); first != second || !strings.Contains(first, "[a b c d]") {
		t.Errorf("first:\n%s\nthen:\n%s", first, second)
	}
}

func TestChartReachesNothingOutside(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the chart has reached the network") }))
	defer server.Close()
	t.Setenv("OUTSIDE", "hunter2")
	tree{
		"outside.txt": "hunter2", "a/Chart.yaml": chartFile("a"), "a/values.schema.json": fmt.Sprintf(`{"$ref": "%s/schema.json"}`, server.URL),
		"a/templates/files.yaml": printing(`list (.Files.Get "../outside.txt") (.Files.Get "link.txt") (getHostByName "localhost") "end"`),
		"a/templates/env.yaml":   printing(`env "OUTSIDE"`),
	}.enter(t)
	symlink(t, "a/link.txt", "../outside.txt")
	expectRun(t, "", []string{"check", "--verbose"}, exitFindings, `there is no function "env"`, "values are not checked against values.schema.json", `rendered without "link.txt"`)
	if _, output, _ := runLine(t, "", "render"); !strings.Contains(output, "[   end]") {
		t.Errorf("render gives:\n%s", output)
	}
}

func TestEndlessChartCostsOnlyItself(t *testing.T) {
	for name, c := range map[string]struct{ template, values, want string }{
		"loop":    {"{{ range 100000000000 }}{{ end }}", "", "more than a million steps"},
		"include": {`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, "", "includes itself without end"},
		"tpl":     {"{{ tpl .Values.a . }}", "a: '{{ tpl .Values.a . }}'", "of memory"},
		"cycle":   {`{{ $_ := set .Values "a" .Values }}{{ .Values | quote }}`, "", "of memory"},
	} {
		t.Run(name, func(t *testing.T) {
			tree{"a/Chart.yaml": chartFile("a"), "a/values.yaml": c.values, "a/templates/a.yaml": c.template, "map.yaml": badConfigMap}.enter(t)
			expectRun(t, "", []string{"check"}, exitFindings, c.want, "map.yaml:")
		})
	}
}

func TestSummaryCountsWhatChartsPrint(t *testing.T) {
	tree{
		"Chart.yaml": chartFile("a"), "templates/off.yaml": "{{ if .Values.on }}\n" + goodConfigMap + "\n{{ end }}",
		"templates/many.yaml": "{{ range until 3 }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a{{ . }}}\n{{ end }}",
	}.enter(t)
	expectRun(t, "", []string{"check"}, 0, "1 in chart templates that no values switch on", "checked 3 of 4 documents")
}

func TestChartShowsNoSecret(t *testing.T) {
	tree{
		"Chart.yaml": chartFile("a"), "values.yaml": "password: hunter2 pass\ntoken: hunter2-token\nkeys: hunter2-keys\n",
		"values.schema.json":    `{"properties": {"token": {"pattern": "^x", "type": "string"}}}`,
		"templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  a: {{ .Values.password }}\n  b: {{ b64enc .Values.token }}\n",
		"templates/loop.yaml":   "apiVersion: v1\nkind: Secret\n{{ range .Values.keys }}{{ end }}",
		"templates/fail.yaml":   `{{ fail (printf "too short: %s" .Values.password) }}`,
		"templates/copy.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: 'A{{ .Values.token }}'}\n",
	}.enter(t)
	for _, line := range []string{"check", "check --format json", "render"} {
		if status, output, stderr := runLine(t, "", line); status != exitFindings || strings.Contains(output+stderr, "hunter2") {
			t.Errorf("%s exits with %d and gives:\n%s%s", line, status, output, stderr)
		}
	}
}
