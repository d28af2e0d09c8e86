// Package baseline records the findings that a repository has today, so that a
// check reports only new ones.
//
// Invariant: an entry holds no line, list index or current folder, so it still
// matches when text moves and wherever the check is run from.
package baseline

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/atomicfile"
	"github.com/crd-ls/crd-ls/internal/jsonout"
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

// mayHide is false for infos, which fail no check.
func mayHide(f analysis.Finding) bool { return f.Severity < schema.Info }

// Record adds the errors and warnings of an uncapped report.
func (b *Baseline) Record(report *analysis.Report) {
	file, index := b.nameOf(report.Path), map[entry]int{}
	for _, f := range report.Findings {
		if !mayHide(f) {
			continue
		}
		e := entryOf(file, report, f)
		if i, known := index[e]; known {
			b.known[file][i].Count++
		} else {
			index[e], b.known[file] = len(b.known[file]), append(b.known[file], e)
		}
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
	if err := jsonout.Write(&content, d); err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(b.path))
	if err != nil {
		return err
	}
	_, err = atomicfile.Update(folder, filepath.Base(b.path), content.Bytes())
	return errors.Join(err, folder.Close())
}

var listIndex = regexp.MustCompile(`\[\d+]`)

func entryOf(file string, report *analysis.Report, f analysis.Finding) entry {
	at := place{File: file, Field: listIndex.ReplaceAllString(f.Field, "[]"), Code: f.Code}
	if f.Object >= 0 && f.Object < len(report.Objects) {
		object := report.Objects[f.Object]
		at.Object = strings.Trim(object.GroupKind().String()+"/"+object.Name, "/")
	}
	return entry{at, f.Message, 1}
}

// Fingerprint identifies a finding as a baseline does, in a file of a name.
func Fingerprint(file string, report *analysis.Report, f analysis.Finding) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", entryOf(file, report, f).place))
	return hex.EncodeToString(sum[:8])
}

func (b *Baseline) nameOf(path string) string {
	if filepath.Base(path) == "-" { // standard input is in no folder
		return "-"
	}
	if relative, err := filepath.Rel(filepath.Dir(b.path), path); err == nil {
		return filepath.ToSlash(relative)
	}
	return path
}
