// Package report writes the findings of a check for people and for CI systems.
//
// Invariant: text from users' files stays text in every format.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A Result is the outcome of one check.
type Result struct {
	// Name returns a path as it is shown.
	Name func(path string) string
	// Repository is the top of the git working tree, or "".
	Repository string
	Files      []File
	// Baselined is how many findings a baseline has taken out.
	Baselined int
	// tallied are the reports that count something for the summary, by path. They need not have objects.
	tallied map[string]*analysis.Report
}

// A File is the report on one file.
type File struct {
	*analysis.Report
	Name string
	// Text returns the file's content, to quote from.
	Text func() (string, error)
}

// Add takes in a report, unless its file is none of ours.
func (r *Result) Add(report *analysis.Report, text func() (string, error)) {
	if report.Assertions+len(report.Undecided)+len(report.Remarks) > 0 {
		if r.tallied == nil {
			r.tallied = map[string]*analysis.Report{}
		}
		r.tallied[report.Path] = report
	}
	if len(report.Objects)+len(report.Findings) > 0 {
		r.Files = append(r.Files, File{report, r.Name(report.Path), text})
	}
}

// Sort puts the files in order. Of two reports on a file, from workspaces that
// overlap, it keeps the one about more objects.
func (r *Result) Sort() {
	slices.SortStableFunc(r.Files, func(a, b File) int { return cmp.Or(strings.Compare(a.Name, b.Name), len(b.Objects)-len(a.Objects)) })
	r.Files = slices.CompactFunc(r.Files, func(a, b File) bool { return a.Name == b.Name })
}

// Style is what the user has chosen about the output, besides its format.
type Style struct {
	// Verbose lists infos too. JSON always does.
	Verbose bool
	// Colour lets the text format use a terminal's colours.
	Colour bool
	// FailOn is the mildest severity that fails the check.
	FailOn schema.Severity
}

// listed returns the findings of a file that are shown one by one.
func (s Style) listed(file File) []analysis.Finding {
	return slices.DeleteFunc(slices.Clone(file.Findings), func(f analysis.Finding) bool { return f.Severity == schema.Info && !s.Verbose })
}

// Fails reports whether a finding is at least as grave as threshold.
func (r *Result) Fails(threshold schema.Severity) bool {
	return slices.ContainsFunc(r.Files, func(file File) bool {
		return slices.ContainsFunc(file.Findings, func(f analysis.Finding) bool { return f.Severity <= threshold })
	})
}

var formats = []struct {
	name  string
	write func(w *bytes.Buffer, r *Result, style Style) error
}{
	{"text", writeText},
	{"json", writeJSON},
	{"sarif", writeSARIF},
	{"github", writeGitHub},
	{"junit", writeJUnit},
}

// Formats returns the names of the output formats, the default first.
func Formats() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name)
	}
	return names
}

// Write writes the result in the named format.
func (r *Result) Write(w io.Writer, name string, style Style) error {
	for _, format := range formats {
		if format.name == name {
			var out bytes.Buffer
			if err := format.write(&out, r, style); err != nil {
				return err
			}
			_, err := out.WriteTo(w)
			return err
		}
	}
	return fmt.Errorf("there is no format %q", name)
}
