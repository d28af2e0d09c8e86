// Package report writes the findings of a check for people and for CI systems.
//
// Invariant: text from users' files stays text in every format.
package report

import (
	"bufio"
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
	Name  func(path string) string
	Files []File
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
	if len(report.Objects)+len(report.Findings) > 0 {
		r.Files = append(r.Files, File{report, r.Name(report.Path), text})
	}
}

// Style is how the text format looks.
type Style struct {
	// Verbose lists infos too.
	Verbose bool
}

// Writers may leave the errors of w unchecked: it keeps the first for Flush.
var formats = []struct {
	name  string
	write func(w *bufio.Writer, r *Result, style Style) error
}{
	{"text", writeText},
	{"json", writeJSON},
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
	slices.SortStableFunc(r.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	r.Files = slices.CompactFunc(r.Files, func(a, b File) bool { return a.Name == b.Name })
	for _, format := range formats {
		if format.name == name {
			buffered := bufio.NewWriter(w)
			if err := format.write(buffered, r, style); err != nil {
				return err
			}
			return buffered.Flush()
		}
	}
	return fmt.Errorf("there is no format %q", name)
}

// A Summary counts what was checked and found.
type Summary struct {
	Files     int `json:"files"`
	Documents int `json:"documents"`
	Checked   int `json:"checked"`
	Skipped   int `json:"skipped"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	Infos     int `json:"infos"`
}

// Summary adds up the result.
func (r *Result) Summary() Summary {
	s := Summary{Files: len(r.Files)}
	counts := map[schema.Severity]*int{schema.Error: &s.Errors, schema.Warning: &s.Warnings, schema.Info: &s.Infos}
	for _, file := range r.Files {
		for _, object := range file.Objects {
			if s.Documents++; object.Skipped != "" {
				s.Skipped++
			}
		}
		for _, finding := range file.Findings {
			*counts[finding.Severity]++
		}
	}
	s.Checked = s.Documents - s.Skipped
	return s
}
