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
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

const formatVersion = 1

// A Baseline is a set of known errors and warnings.
type Baseline struct {
	path  string
	known map[place]map[string]int // counts by message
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

// New returns an empty baseline whose file has an absolute path.
func New(path string) *Baseline { return &Baseline{path, map[place]map[string]int{}} }

// Load adds the entries of the baseline's file.
func (b *Baseline) Load() error {
	content, err := os.ReadFile(b.path)
	if err != nil {
		return err
	}
	var d document
	err = json.Unmarshal([]byte(text.Decode(content)), &d)
	switch {
	case d.Version > formatVersion:
		return fmt.Errorf("%s has format version %d, and this crd-ls reads only %d", b.path, d.Version, formatVersion)
	case err != nil:
		return fmt.Errorf("%s is not a baseline: %w", b.path, err)
	case d.Version < 1:
		return fmt.Errorf("%s is not a baseline: it has no version", b.path)
	}
	for _, e := range d.Findings {
		b.add(e.place, e.Message, e.Count)
	}
	return nil
}

// Record adds a report's errors and warnings. Infos fail no check, and stay visible.
func (b *Baseline) Record(report *analysis.Report) {
	for _, f := range report.Findings {
		if f.Severity < schema.Info {
			b.add(b.placeOf(report, f), f.Message, 1)
		}
	}
}

func (b *Baseline) add(at place, message string, count int) {
	if b.known[at] == nil {
		b.known[at] = map[string]int{}
	}
	b.known[at][message] += max(count, 0)
}

// Save replaces the baseline's file in one step.
func (b *Baseline) Save() error {
	d := document{formatVersion, []entry{}}
	for at, counts := range b.known {
		for message, count := range counts {
			d.Findings = append(d.Findings, entry{at, message, count})
		}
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

// Filter returns a report without the known findings. An entry hides only as many as it counts.
func (b *Baseline) Filter(report *analysis.Report) *analysis.Report {
	type wording struct {
		place
		message string
	}
	used, usedInPlace := map[wording]int{}, map[place]int{}
	rest := *report
	rest.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f analysis.Finding) bool {
		w := wording{b.placeOf(report, f), f.Message}
		if f.Severity >= schema.Info || used[w] >= b.known[w.place][w.message] {
			return false
		}
		used[w]++
		usedInPlace[w.place]++
		return true
	})
	rest.Findings = slices.DeleteFunc(rest.Findings, func(f analysis.Finding) bool {
		at, total := b.placeOf(report, f), 0
		for _, count := range b.known[at] {
			total += count
		}
		if f.Severity >= schema.Info || usedInPlace[at] >= total {
			return false
		}
		usedInPlace[at]++
		return true
	})
	return &rest
}

var listIndex = regexp.MustCompile(`\[\d+]`)

func (b *Baseline) placeOf(report *analysis.Report, f analysis.Finding) place {
	at := place{File: report.Path, Field: listIndex.ReplaceAllString(f.Field, "[]"), Code: f.Code}
	if filepath.Base(at.File) == "-" { // standard input is in no folder
		at.File = "-"
	} else if relative, err := filepath.Rel(filepath.Dir(b.path), at.File); err == nil {
		at.File = filepath.ToSlash(relative)
	}
	if f.Object >= 0 && f.Object < len(report.Objects) {
		object := report.Objects[f.Object]
		at.Object = strings.Trim(object.GroupKind().String()+"/"+object.Name, "/")
	}
	return at
}
