// Package baseline records the findings that a repository has today, so that a
// check reports only new ones.
//
// Invariant: an entry holds no line, list index or current folder, so it still
// matches when text moves and wherever the check is run from.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/atomicfile"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

const formatVersion = 1

// A Baseline is a set of known errors and warnings.
type Baseline struct {
	path  string
	known map[string][]entry // by file
}

// A place identifies a finding. Its message only tells apart several in one
// place, so that a release which rewords it does not bring the finding back.
type place struct {
	File   string      `json:"file"`
	Object string      `json:"object,omitempty"`
	Field  string      `json:"field,omitempty"`
	Code   schema.Code `json:"code"`
}

type entry struct {
	place
	Message string `json:"message"`
	Count   int    `json:"count"`
}

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

// PathOf returns the absolute path of the baseline that a workspace's settings name, or "".
func PathOf(s *workspace.Snapshot) string {
	path := filepath.FromSlash(s.Settings().Baseline)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Root().Folder, path)
}

// New returns an empty baseline whose file has an absolute path.
func New(path string) *Baseline { return &Baseline{path, map[string][]entry{}} }

// Parse returns the baseline that the file at an absolute path holds.
func Parse(path, content string) (*Baseline, error) {
	var d document
	err := json.Unmarshal([]byte(content), &d)
	switch {
	case d.Version > formatVersion:
		return nil, fmt.Errorf("%s has format version %d, and this crd-ls reads only %d", path, d.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is not a baseline: %w", path, err)
	case d.Version < 1:
		return nil, fmt.Errorf("%s is not a baseline: it has no version", path)
	}
	b := New(path)
	for _, e := range d.Findings {
		b.known[e.File] = append(b.known[e.File], e)
	}
	return b, nil
}

// mayHide is false for infos, which fail no check, and for the warning that a file has
// too many findings: new ones may be among those that are left out.
func mayHide(report *analysis.Report, f analysis.Finding) bool {
	saysCapped := f.Code == schema.CodeLimitExceeded && f.Object < 0 && len(report.Findings) > analysis.MaxFindings
	return f.Severity < schema.Info && !saysCapped
}

// Record adds a report's errors and warnings.
func (b *Baseline) Record(report *analysis.Report) {
	for _, f := range report.Findings {
		if mayHide(report, f) {
			b.add(b.entryOf(report, f))
		}
	}
}

func (b *Baseline) add(e entry) {
	if i := slices.IndexFunc(b.known[e.File], e.sameFinding); i >= 0 {
		b.known[e.File][i].Count += e.Count
	} else {
		b.known[e.File] = append(b.known[e.File], e)
	}
}

// Save replaces the baseline's file in one step.
func (b *Baseline) Save() error {
	d := document{formatVersion, []entry{}}
	for _, entries := range b.known {
		d.Findings = append(d.Findings, entries...)
	}
	slices.SortFunc(d.Findings, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Object, y.Object), cmp.Compare(x.Field, y.Field),
			cmp.Compare(x.Code, y.Code), cmp.Compare(x.Message, y.Message))
	})
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(d); err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(b.path))
	if err != nil {
		return err
	}
	_, err = atomicfile.Update(folder, filepath.Base(b.path), content.Bytes())
	return errors.Join(err, folder.Close())
}

// Filter returns a report without the known findings. An entry hides only as many as it counts. A nil baseline hides none.
func (b *Baseline) Filter(report *analysis.Report) *analysis.Report {
	if b == nil {
		return report
	}
	rest := *report
	rest.Findings = slices.Clone(report.Findings)
	unused := slices.Clone(b.known[b.fileOf(report)])
	for _, matches := range matchers {
		rest.Findings = slices.DeleteFunc(rest.Findings, func(f analysis.Finding) bool {
			found := b.entryOf(report, f)
			i := slices.IndexFunc(unused, func(known entry) bool { return known.Count > 0 && matches(known, found) })
			if i < 0 || !mayHide(report, f) {
				return false
			}
			unused[i].Count--
			return true
		})
	}
	return &rest
}

// matchers pair a file's entries with its findings, the strictest first.
var matchers = []func(known, found entry) bool{
	entry.sameFinding,
	func(known, found entry) bool { return known.place == found.place },
	// Stored baselines may lack the object of a conflict, or spell out a key that is a secret.
	func(known, found entry) bool {
		return known.Code == found.Code && (known.Object == found.Object || known.Object == "") &&
			(known.Field == found.Field || strings.Contains(found.Field, analysis.Hidden))
	},
}

func (e entry) sameFinding(other entry) bool {
	return e.place == other.place && e.Message == other.Message
}

var listIndex = regexp.MustCompile(`\[\d+]`)

func (b *Baseline) entryOf(report *analysis.Report, f analysis.Finding) entry {
	at := place{File: b.fileOf(report), Field: listIndex.ReplaceAllString(f.Field, "[]"), Code: f.Code}
	if f.Object >= 0 && f.Object < len(report.Objects) {
		object := report.Objects[f.Object]
		at.Object = strings.Trim(object.GroupKind().String()+"/"+object.Name, "/")
	}
	return entry{at, f.Message, 1}
}

func (b *Baseline) fileOf(report *analysis.Report) string {
	if filepath.Base(report.Path) == "-" { // standard input is in no folder
		return "-"
	}
	if relative, err := filepath.Rel(filepath.Dir(b.path), report.Path); err == nil {
		return filepath.ToSlash(relative)
	}
	return report.Path
}
