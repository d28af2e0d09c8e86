package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/protocol"
	"golang.org/x/tools/txtar"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// TestMarkers runs the workspaces in testdata/marker, whose README describes
// the markers, over a real connection. For each, check must agree with serve.
func TestMarkers(t *testing.T) {
	files, err := filepath.Glob("testdata/marker/*/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no marker tests: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), "testdata/marker/"), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test := loadMarkerTest(t, file)
			capabilities := lsptest.AllCapabilities
			if strings.Contains(test.comment, "client: plain") {
				capabilities = "{}"
			}
			test.editor = startEditor(t, test.folder, capabilities)
			for path, content := range test.files {
				if ext := strings.ToLower(filepath.Ext(path)); ext == ".yaml" || ext == ".yml" || ext == ".json" {
					test.editor.Open(path, content)
				}
			}
			test.unexpected = test.editor.Settle().Diagnostics
			test.compareWithCheck(t)
			for _, m := range test.markers {
				verb, known := markerVerbs[m.verb]
				if !known {
					t.Fatalf("%v: no such marker", m)
				}
				verb(t, test, m)
			}
			for path, diagnostics := range test.unexpected {
				for _, d := range diagnostics {
					t.Errorf("unexpected %s on %q", test.describe(path, d), test.textAt(path, d.Range))
				}
			}
		})
	}
}

type markerTest struct {
	folder, comment string
	// files are without their markers; golden are the members whose names start with @.
	files, golden map[string]string
	markers       []marker
	editor        *lsptest.Editor
	unexpected    map[string][]protocol.Diagnostic
}

type marker struct {
	path, text string
	line       int
	verb       string
	args       []string
}

func (m marker) String() string {
	return fmt.Sprintf("%s:%d: %s %q", filepath.Base(m.path), m.line+1, m.verb, m.args)
}

// rangeOf returns the range of a token's first occurrence on the marker's line.
func (m marker) rangeOf(t *testing.T, token string) protocol.Range {
	t.Helper()
	start := strings.Index(m.text, token)
	if start < 0 {
		t.Fatalf("%v: the line has no %q", m, token)
	}
	at := func(offset int) protocol.Position {
		return protocol.Position{Line: uint32(m.line), Character: uint32(text.NewMapper(m.text).Position(offset).UTF16)}
	}
	return protocol.Range{Start: at(start), End: at(start + len(token))}
}

var markerWord = regexp.MustCompile("!?\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

func loadMarkerTest(t *testing.T, file string) *markerTest {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	test := &markerTest{folder: t.TempDir(), comment: string(archive.Comment), files: map[string]string{}, golden: map[string]string{}}
	for _, member := range archive.Files {
		if strings.HasPrefix(member.Name, "@") {
			test.golden[member.Name] = string(member.Data)
			continue
		}
		path := filepath.Join(test.folder, member.Name)
		lines := strings.Split(string(member.Data), "\n")
		for i, line := range lines {
			var notes string
			lines[i], notes, _ = strings.Cut(line, " ## ")
			test.markers = append(test.markers, parseMarkers(marker{path: path, text: lines[i], line: i}, notes)...)
		}
		lineBreak := "\n"
		if strings.Contains(test.comment, "line breaks: CRLF") {
			lineBreak = "\r\n"
		}
		test.files[path] = strings.Join(lines, lineBreak)
		saveFile(t, path, test.files[path])
	}
	return test
}

func saveFile(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func parseMarkers(place marker, notes string) []marker {
	var markers []marker
	opens := true
	for _, word := range markerWord.FindAllString(notes, -1) {
		bare := strings.TrimPrefix(word, "!")
		argument := word
		if unquoted, err := strconv.Unquote(bare); err == nil && bare[0] != '\'' {
			argument = word[:len(word)-len(bare)] + unquoted
		}
		switch {
		case word == "##":
			opens = true
		case opens:
			place.verb, opens = word, false
			markers = append(markers, place)
		default:
			last := &markers[len(markers)-1]
			last.args = append(last.args, argument)
		}
	}
	return markers
}

var severityNames = []string{1: "error", 2: "warning", 3: "info"}

func (test *markerTest) describe(path string, d protocol.Diagnostic) string {
	relative, _ := filepath.Rel(test.folder, path)
	return fmt.Sprintf("%s:%d: %s: %s [%s]", filepath.ToSlash(relative), d.Range.Start.Line+1, severityNames[d.Severity], d.Message, d.Code)
}

func spanIn(content string, r protocol.Range) (start, end int) {
	mapper := text.NewMapper(content)
	return mapper.Offset(int(r.Start.Line), int(r.Start.Character)), mapper.Offset(int(r.End.Line), int(r.End.Character))
}

func (test *markerTest) textAt(path string, r protocol.Range) string {
	start, end := spanIn(test.files[path], r)
	return test.files[path][start:end]
}

func (test *markerTest) compareWithCheck(t *testing.T) {
	var served, named []string
	for path, diagnostics := range test.unexpected {
		for _, d := range diagnostics {
			served = append(served, test.describe(path, d))
		}
		named = append(named, path)
	}
	check := childCommand(t, test.folder, append([]string{"check", "--format", "json", "."}, slices.DeleteFunc(named, func(path string) bool {
		return !strings.Contains(filepath.Dir(path)[len(test.folder):], "/.") // only dot folders need naming
	})...)...)
	check.Stderr = nil
	output, _ := check.Output()
	if strings.Contains(test.comment, "check: refuses") {
		if status := check.ProcessState.ExitCode(); status != exitFailure {
			t.Errorf("check ended with status %d, want %d", status, exitFailure)
		}
		return
	}
	var report struct {
		Diagnostics []struct {
			File, Severity, Code, Message string
			Line                          int
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatalf("check printed %q: %v", output, err)
	}
	var checked []string
	for _, d := range report.Diagnostics {
		checked = append(checked, fmt.Sprintf("%s:%d: %s: %s [%s]", d.File, d.Line, d.Severity, d.Message, d.Code))
	}
	slices.Sort(served)
	slices.Sort(checked)
	if diff := cmp.Diff(checked, served); diff != "" {
		t.Errorf("check and serve disagree (-check +serve):\n%s", diff)
	}
}
