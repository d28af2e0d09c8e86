package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/schema"
)

const (
	goodConfigMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	badConfigMap  = goodConfigMap + "dta: {}\n"
	// allowRepeats is the settings of tests that repeat one object.
	allowRepeats = "severity: {duplicate-object: ignore}\n"
	// repeatedKey earns a warning on its fourth line.
	repeatedKey = goodConfigMap + "kind: ConfigMap\n"
	badWidget   = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: big}\n"
)

// A tree has the content of files by their slash-separated paths.
type tree map[string]string

// write puts the files below the current folder.
func (files tree) write(t *testing.T) {
	t.Helper()
	for name, content := range files {
		saveFile(t, filepath.FromSlash(name), content)
	}
}

// enter makes a new folder with the files the current one.
func (files tree) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	files.write(t)
}

// runLine runs a command line whose arguments hold no spaces.
func runLine(t *testing.T, stdin, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), strings.Fields(line), strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// expectFindings runs check, and compares its findings, each as "FILE:LINE SEVERITY CODE".
func expectFindings(t *testing.T, stdin, args string, want ...string) report.Summary {
	t.Helper()
	status, stdout, stderr := runLine(t, stdin, "check "+args+" --format json")
	var output struct {
		Diagnostics []struct {
			File, Severity, Code string
			Line                 int
		}
		Summary report.Summary
	}
	if err := json.Unmarshal([]byte(stdout), &output); err != nil || stderr != "" || output.Diagnostics == nil {
		t.Fatalf("check %s: %v\n%s%s", args, err, stdout, stderr)
	}
	var got []string
	for _, d := range output.Diagnostics {
		got = append(got, fmt.Sprintf("%s:%d %s %s", d.File, d.Line, d.Severity, d.Code))
	}
	if !slices.Equal(got, want) {
		t.Errorf("check %s finds %q, want %q\n%s", args, got, want, stdout)
	}
	if wantStatus := min(output.Summary.Errors, exitFindings); status != wantStatus {
		t.Errorf("check %s exits with %d, want %d", args, status, wantStatus)
	}
	return output.Summary
}

func TestCheckExitStatus(t *testing.T) {
	tree{"good.yaml": goodConfigMap, "bad.yaml": badConfigMap, "warned.yaml": repeatedKey, "unknown.yaml": badWidget}.enter(t)
	for args, want := range map[string]int{
		"good.yaml":                             0,
		"warned.yaml":                           0,
		"unknown.yaml --fail-on warning":        0,
		"":                                      exitFindings,
		"good.yaml bad.yaml":                    exitFindings,
		"warned.yaml --fail-on warning":         exitFindings,
		"--fail-on warning warned.yaml":         exitFindings,
		"absent.yaml":                           exitFailure,
		"good.yaml/below":                       exitFailure,
		"--no-such-flag":                        exitFailure,
		"--format xml":                          exitFailure,
		"--fail-on info":                        exitFailure,
		"--unknown-kinds loud":                  exitFailure,
		"--kubernetes-version 1.12":             exitFailure,
		"--crossplane-version 3":                exitFailure,
		"--feature-gate NoValue":                exitFailure,
		"--skip-group [":                        exitFailure,
		"--schemas absent":                      exitFailure,
		"--write-baseline":                      exitFailure,
		"--baseline absent.json":                exitFailure,
		"--baseline good.yaml":                  exitFailure,
		"--baseline good.yaml --write-baseline": exitFailure,
	} {
		status, stdout, stderr := runLine(t, "", "check "+args)
		if failed := want == exitFailure; status != want || (stdout == "") != failed || (stderr != "") != failed {
			t.Errorf("check %s exits with %d, want %d\nstdout: %s\nstderr: %s", args, status, want, stdout, stderr)
		}
	}
}

func TestCheckText(t *testing.T) {
	tree{"apps/bad.yaml": badConfigMap, "unknown.yaml": badWidget + "---\n" + strings.Replace(badWidget, "name: a", "name: b", 1), "values.yaml": "a: ["}.enter(t)
	want := `apps/bad.yaml:4:1: error: unknown field "dta"; did you mean "data"? [unknown-field]
    4 | dta: {}
      | ^^^

Checked: core 1
Skipped (unknown kind):
    2 in example.com: Widget
To check unknown kinds, run ` + "`crd-ls import --auto`" + `, or name their CRDs with --schemas.
2 infos, listed by --verbose: unknown-kind 2
1 error, 0 warnings; checked 1 of 3 documents in 2 files
`
	if _, got, _ := runLine(t, "", "check"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	expectRun(t, "", []string{"check", "--verbose"}, exitFindings, "unknown.yaml:7:7: info: unknown kind")
}

func TestCheckFindsTheWorkspace(t *testing.T) {
	const wrong = ":4 error wrong-type"
	const unknown = ":2 info unknown-kind"
	for name, test := range map[string]struct {
		files       tree
		stdin, args string
		want        []string
	}{
		"above, by .git":      {files: tree{".git/HEAD": "", "crds/w.yaml": widgetsCRD, "apps/w.yaml": badWidget, "other.yaml": badConfigMap}, args: "apps", want: []string{"apps/w.yaml" + wrong}},
		"above, by settings":  {files: tree{".crd-ls.yaml": "", "crds/w.yaml": widgetsCRD, "apps/w.yaml": badWidget}, args: "apps/w.yaml", want: []string{"apps/w.yaml" + wrong}},
		"the named folder":    {files: tree{"crd.yaml": widgetsCRD, "apps/w.yaml": badWidget}, args: "apps", want: []string{"apps/w.yaml" + unknown}},
		"beside a lone file":  {files: tree{"crd.yaml": widgetsCRD, "w.yaml": badWidget}, args: "w.yaml", want: []string{"w.yaml" + wrong}},
		"not below it":        {files: tree{"crds/w.yaml": widgetsCRD, "w.yaml": badWidget}, args: "w.yaml", want: []string{"w.yaml" + unknown}},
		"a template's users":  {files: tree{".git/HEAD": "", "crd.yaml": widgetsCRD, "apps/w.yaml": badWidget + "---\n" + badConfigMap}, args: "crd.yaml", want: []string{"apps/w.yaml" + wrong}},
		"a file named twice":  {files: tree{"apps/a.yaml": badConfigMap}, args: ". apps apps/a.yaml", want: []string{"apps/a.yaml:4 error unknown-field"}},
		"any name, if named":  {files: tree{"manifest.txt": badConfigMap}, args: "manifest.txt", want: []string{"manifest.txt:4 error unknown-field"}},
		"nested settings":     {files: tree{".crd-ls.yaml": "", "w.yaml": badWidget, "team/.crd-ls.yaml": "unknownKinds: warning", "team/w.yaml": badWidget}, want: []string{"team/w.yaml:2 warning unknown-kind", "w.yaml" + unknown}},
		"ignored by git":      {files: tree{".git/HEAD": "", ".gitignore": "compiled/", "compiled/w.yaml": badWidget, ".old/a.yaml": badConfigMap}},
		"ignored, yet named":  {files: tree{".git/HEAD": "", ".gitignore": "compiled/", "compiled/a/w.yaml": badWidget, "crd.yaml": widgetsCRD}, args: "compiled", want: []string{"compiled/a/w.yaml" + wrong}},
		"its content ignored": {files: tree{".git/HEAD": "", ".gitignore": "compiled/*\n!compiled/.keep", "compiled/w.yaml": badWidget, "crd.yaml": widgetsCRD}, args: "compiled", want: []string{"compiled/w.yaml" + wrong}},
		"ignoring itself":     {files: tree{".git/HEAD": "", "compiled/.gitignore": "*", "compiled/a/w.yaml": badWidget, "crd.yaml": widgetsCRD}, args: "compiled", want: []string{"compiled/a/w.yaml" + wrong}},
		"standard input":      {files: tree{"crds/w.yaml": widgetsCRD, "other.yaml": badConfigMap}, stdin: badWidget, args: "-", want: []string{"-" + wrong}},
		"helm template piped": {files: tree{"Chart.yaml": "apiVersion: v2\nname: c\n", "crds/w.yaml": widgetsCRD, "templates/w.yaml": "{{ if }}"}, stdin: "---\n# Source: c/templates/off.yaml\n---\n# Source: c/templates/w.yaml\n" + badWidget, args: "-", want: []string{"-:8 error wrong-type"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			expectFindings(t, test.stdin, test.args, test.want...)
		})
	}
}

func TestCheckSettings(t *testing.T) {
	const inApps, inTests = "apps/w.yaml:2 ", "tests/a.yaml:4 "
	for _, test := range []struct {
		settings, args string
		want           []string
	}{
		{"", "--exclude tests/", []string{inApps + "info unknown-kind"}},
		{"exclude: [apps]", "--exclude a.yaml", nil},
		{"exclude: [tests]", "tests/a.yaml", nil},
		{"", "apps --schemas .vendor", []string{"apps/w.yaml:4 error wrong-type"}},
		{"schemas: [.vendor/crd.yaml, tests]", "", []string{"apps/w.yaml:4 error wrong-type"}},
		{"unknownKinds: error", "apps", []string{inApps + "error unknown-kind"}},
		{"unknownKinds: error", "apps --unknown-kinds warning", []string{inApps + "warning unknown-kind"}},
		{"", "apps --unknown-kinds ignore", nil},
		{"unknownKinds: error", "apps --skip-group *.com", nil},
		{"", "apps --skip-group *.com --schemas .vendor", []string{"apps/w.yaml:4 error wrong-type"}},
		{"severity: {unknown-field: warning}", "tests", []string{inTests + "warning unknown-field"}},
		{"severity: {unknown-field: ignore}", "tests", nil},
		{"overrides: [{paths: [apps/], unknownKinds: error, severity: {unknown-field: ignore}}]", "", []string{inApps + "error unknown-kind", inTests + "error unknown-field"}},
		{"overrides: [{paths: ['*.yaml'], severity: {unknown-field: ignore}}, {paths: [tests], severity: {unknown-field: info}}]", "tests", []string{inTests + "info unknown-field"}},
		{"{unknownKinds: error, overrides: [{paths: [apps], skipGroups: [example.com]}]}", "apps", nil},
	} {
		t.Run(test.settings+" "+test.args, func(t *testing.T) {
			tree{".crd-ls.yaml": test.settings, "apps/w.yaml": badWidget, "tests/a.yaml": badConfigMap, ".vendor/crd.yaml": widgetsCRD + "---\n" + badConfigMap}.enter(t)
			expectFindings(t, "", test.args, test.want...)
		})
	}
}

func TestCheckNamesTheLineOfABadSetting(t *testing.T) {
	for settings, texts := range map[string][]string{
		"exclude: []\nunknownKind: error\n":   {".crd-ls.yaml:2:1:", `"unknownKinds"`},
		"\n\nkubernetesVersion: 1.12\n":       {".crd-ls.yaml:3:20:", "1.31"},
		"severity:\n  unknown-feld: ignore\n": {".crd-ls.yaml:2:3:", `"unknown-field"`},
		"overrides:\n- unknownKinds: error\n": {".crd-ls.yaml:2:", "paths"},
		"exclude: []\n\tschemas: []\n":        {".crd-ls.yaml:2:"},
	} {
		tree{".crd-ls.yaml": settings}.enter(t)
		expectRun(t, "", []string{"check"}, exitFailure, texts...)
	}
}

func TestCheckCountsWhatItSkipsInSilence(t *testing.T) {
	tree{"a.yaml": goodConfigMap + "---\n" + badWidget}.enter(t)
	s := expectFindings(t, "", "--unknown-kinds ignore")
	if got, want := fmt.Sprint(s.Files, s.Documents, s.Checked, s.Skipped, s.CheckedByGroup, s.SkippedByGroup), "1 2 1 1 map[core:1] [{example.com unknown kind 1 [Widget]}]"; got != want {
		t.Errorf("the summary is %s, want %s", got, want)
	}
}

func TestCheckGivesTheSameOutputOnEveryRun(t *testing.T) {
	files := tree{"crd.yaml": widgetsCRD}
	for i := range 20 {
		files[fmt.Sprint(i%3, "/", i, ".yaml")] = fmt.Sprintf("%sa: 1\nb: 2\n---\n%sc: 3\n---\n{apiVersion: g%d.io/v1, kind: K}\n", badConfigMap, badWidget, i)
	}
	files.enter(t)
	for _, format := range report.Formats() {
		_, first, _ := runLine(t, "", "check --format "+format)
		for range 3 {
			if status, again, _ := runLine(t, "", "check --format "+format); again != first || status != exitFindings {
				t.Fatalf("%s: status %d, and\n%s\nafter\n%s", format, status, again, first)
			}
		}
	}
}

func TestExamplesAreClean(t *testing.T) {
	t.Chdir("../../examples")
	if s := expectFindings(t, "", ""); s.Checked == 0 || s.Skipped > 0 {
		t.Errorf("checked %d documents and skipped %d", s.Checked, s.Skipped)
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "stdout", Err: syscall.EPIPE}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	tree{"a.yaml": badConfigMap}.enter(t)
	var stderr strings.Builder
	if status := run(t.Context(), []string{"check"}, nil, closedPipe{}, &stderr); status == 0 || stderr.Len() > 0 {
		t.Errorf("status %d, stderr %q", status, &stderr)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	child := childCommand(t, ".", "check")
	child.Stdout, child.Stderr = writer, &stderr
	if err := child.Run(); err == nil || stderr.Len() > 0 {
		t.Errorf("the process ends with %v, stderr %q", err, &stderr)
	}
}

func TestChangedFilesMayBeOfAnySort(t *testing.T) {
	tree{
		".crd-ls.yaml": "", "README.md": "apiVersion: v1\nkind: Pod\n* a: [", "bad.yaml": badConfigMap,
		"app/kustomization.yaml": "configMapGenerator: [{name: a, envs: [a.env]}]\n", "app/a.env": "a b=1\n",
		"web/kustomization.yaml": "configMapGenerator: [{name: a, envs: [gone.env]}]\n",
		"chart/Chart.yaml":       chartFile("a"), "chart/templates/a.yaml": printing(`if .Files.Get "files/a.yaml" }}{{ .Values.x.y }}{{ end`), "chart/files/a.yaml": "a: b\n",
		"chart/.helmignore": "*.md\n", "chart/README.md": "", "chart/examples/good.yaml": goodConfigMap,
	}.enter(t)
	expectFindings(t, "", "--changed README.md chart/README.md chart/examples/good.yaml")
	expectFindings(t, "", "--changed README.md app/a.env", "app/kustomization.yaml:1 error invalid-value")
	expectFindings(t, "", "--changed web/gone.env", "web/kustomization.yaml:1 error missing-file")
	for changed, blamed := range map[string]string{
		"bad.yaml": "bad.yaml", "chart/files/a.yaml": "chart/templates/a.yaml", "gone/crd.yaml": "bad.yaml", ".crd-ls.yaml": "bad.yaml",
	} {
		if status, output, _ := runLine(t, "", "check --changed "+changed); status != exitFindings || !strings.Contains(output, blamed+":") {
			t.Errorf("a change of %s gives status %d and\n%s", changed, status, output)
		}
	}
}

func TestWhatIsDeletedSinceTheLastCommitCountsAsChanged(t *testing.T) {
	const generator = "configMapGenerator: [{name: a, envs: [a.env]}]\n"
	tree{
		"README.md": "", "Makefile": "", "bad.yaml": badConfigMap, "v1.2/a.yaml": goodConfigMap, "app/kustomization.yaml": generator, "app/a.env": "a=1\n",
		"nested/.crd-ls.yaml": "", "nested/kustomization.yaml": generator, "nested/a.env": "a=1\n", "module/README.md": "",
	}.enter(t)
	git(t, "-C module init -q", "-C module add -A", "-C module commit -qm base")
	commit(t)
	for deleted, blamed := range map[string]string{"Makefile": "", "app/a.env": "app/kustomization.yaml", "nested/a.env": "nested/kustomization.yaml", "v1.2": "bad.yaml", "module": "bad.yaml"} {
		aside := filepath.Join(t.TempDir(), "aside")
		if err := os.Rename(deleted, aside); err != nil {
			t.Fatal(err)
		}
		_, output, _ := runLine(t, "", "check --changed README.md")
		if file, _, _ := strings.Cut(output, ":"); blamed != "" && file != blamed || blamed == "" && strings.Contains(output, "error:") {
			t.Errorf("without %s it says\n%s", deleted, output)
		}
		if err := os.Rename(aside, deleted); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSchemasInTheRootLeaveItToBeChecked(t *testing.T) {
	tree{"crd.yaml": sizedWidgetCRD, "widget.yaml": badWidget}.enter(t)
	if status, output, _ := runLine(t, "", "check --schemas ."); status != exitFindings || !strings.Contains(output, "widget.yaml:") {
		t.Errorf("it gives status %d and\n%s", status, output)
	}
}

func TestSARIFHoldsWhereverItIsRunAndTextMoves(t *testing.T) {
	tree{".git/HEAD": "", "apps/bad.yaml": badConfigMap}.enter(t)
	t.Chdir("apps")
	var results []any
	for _, content := range []string{badConfigMap, "# moved\n" + badConfigMap} {
		tree{"bad.yaml": content}.write(t)
		_, output, _ := runLine(t, "", "check --format sarif")
		var log any
		if err := json.Unmarshal([]byte(output), &log); err != nil {
			t.Fatal(err)
		}
		result, rule := schema.Get[any](log, "runs", 0, "results", 0), schema.Get[any](log, "runs", 0, "tool", "driver", "rules", 0)
		if schema.Get[string](result, "locations", 0, "physicalLocation", "artifactLocation", "uri") != "apps/bad.yaml" ||
			schema.Get[string](rule, "fullDescription", "text") == "" || !strings.Contains(schema.Get[string](rule, "help", "markdown"), "# here") {
			t.Error(output)
		}
		results = append(results, schema.Get[any](result, "partialFingerprints", "primaryLocationLineHash"))
	}
	if results[0] == nil || results[0] != results[1] {
		t.Errorf("the fingerprints are %v", results)
	}
}
