package report

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

const (
	oddName    = "a:b, c%#\n.yaml"
	oddMessage = "100% <b>&]]> [x](y) {0}\n::error::\x1b[2J\u202e"
)

// written returns a result whose every text tries to be more than text.
func written(t *testing.T, format string, style Style) string {
	t.Helper()
	at := text.Range{Start: text.Position{Line: 1, Column: 3}, End: text.Position{Line: 1, Column: 5}}
	related := []analysis.Related{{Location: analysis.Location{Path: "crd.yaml", Range: at}, Message: oddMessage}}
	content := func() (string, error) { return "a: b\nc: \x1bé\n", nil }
	r := &Result{Name: func(path string) string { return path }}
	r.Add(&analysis.Report{Path: "clean.yaml", Objects: []analysis.Object{{GVK: schema.GVK{Kind: "Pod"}}}}, content)
	r.Add(&analysis.Report{
		Path:    oddName,
		Objects: []analysis.Object{{GVK: schema.GVK{Group: "##[error]", Kind: oddMessage}, Skipped: analysis.SkippedUnknownKind}},
		Findings: []analysis.Finding{
			{Range: at, Severity: schema.Error, Code: schema.CodeWrongType, Message: oddMessage, Related: related},
			{Range: at, Severity: schema.Warning, Code: schema.CodeWrongType, Message: "mild"},
			{Range: at, Severity: schema.Info, Code: schema.CodeUnknownKind, Message: "unchecked"},
		},
	}, content)
	r.Sort()
	var out strings.Builder
	if err := r.Write(&out, format, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestInfosAreListedOnlyIfVerbose(t *testing.T) {
	for _, format := range Formats() {
		for _, verbose := range []bool{false, true} {
			if out := written(t, format, Style{Verbose: verbose}); strings.Contains(out, "unchecked") != (verbose || format == "json") {
				t.Errorf("%s, verbose %v:\n%s", format, verbose, out)
			}
		}
	}
}

func TestOnlyColouredTextSteersTheTerminal(t *testing.T) {
	for _, format := range Formats() {
		for _, colour := range []bool{false, true} {
			out := written(t, format, Style{Colour: colour})
			if strings.Contains(out, "\x1b") != (colour && format == "text") || strings.Contains(out, "\x1b[2J") || strings.Contains(out, "\n::error::") {
				t.Errorf("%s, colour %v: %q", format, colour, out)
			}
		}
	}
}

func TestGitHub(t *testing.T) {
	out := written(t, "github", Style{})
	const first = "::error file=a%3Ab%2C c%25#%0A.yaml,line=2,endLine=2,col=4,endColumn=6,title=wrong-type::a:b, c%25# .yaml:2:4: 100%25 <b>"
	if !strings.HasPrefix(out, first) || !strings.Contains(out, "\n::warning file=") || strings.Count(out, "\n::") != 1 || strings.Contains(out, "##[") {
		t.Error(out)
	}
}

func TestJUnit(t *testing.T) {
	for failOn, failures := range map[schema.Severity]int{schema.Error: 1, schema.Warning: 2} {
		out := written(t, "junit", Style{FailOn: failOn})
		var read struct {
			Suite junitSuite `xml:"testsuite"`
		}
		if err := xml.Unmarshal([]byte(out), &read); err != nil {
			t.Fatal(err)
		}
		s := read.Suite
		if s.Tests != 3 || s.Failures != failures || s.Cases[0].Failure.Message != OneLine(oddMessage) || s.Cases[0].Name == s.Cases[1].Name || s.Cases[2].Name != "clean.yaml" {
			t.Errorf("failing on %v:\n%s", failOn, out)
		}
	}
}

func TestSARIF(t *testing.T) {
	out := written(t, "sarif", Style{})
	var log any
	if err := json.Unmarshal([]byte(out), &log); err != nil {
		t.Fatal(err)
	}
	const place = "physicalLocation"
	first := schema.Get[schema.Object](log, "runs", 0, "results", 0)
	uri, err := url.Parse(schema.Get[string](first, "locations", 0, place, "artifactLocation", "uri"))
	if err != nil || uri.Scheme != "" || strings.TrimPrefix(uri.Path, "./") != oddName {
		t.Errorf("the address is %#v: %v", uri, err)
	}
	if first["level"] != "error" || first["ruleId"] != schema.Get[string](log, "runs", 0, "tool", "driver", "rules", 0, "id") ||
		schema.Get[float64](first, "locations", 0, place, "region", "startColumn") != 4 ||
		schema.Get[string](first, "relatedLocations", 0, place, "artifactLocation", "uri") != "crd.yaml" ||
		!strings.Contains(schema.Get[string](first, "message", "text"), "[x] (y) {{0}}") {
		t.Error(out)
	}
}
