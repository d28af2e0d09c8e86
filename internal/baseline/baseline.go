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

// Filter takes the known findings out of an uncapped report.
// An entry hides only as many as it counts. A nil baseline hides none.
func (b *Baseline) Filter(report *analysis.Report) *analysis.Report {
	if b == nil {
		return report
	}
	file := b.nameOf(report.Path)
	unused := slices.DeleteFunc(slices.Clone(b.known[file]), saysCapped)
	if len(unused) < len(b.known[file]) {
		report = report.Capped()
	}
	rest := *report
	rest.Findings = slices.Clone(report.Findings)
	for _, m := range matchers {
		byKey := map[entry][]*entry{}
		for i, known := range unused {
			if known.Count > 0 {
				byKey[m.key(known)] = append(byKey[m.key(known)], &unused[i])
			}
		}
		rest.Findings = slices.DeleteFunc(rest.Findings, func(f analysis.Finding) bool {
			found := entryOf(file, report, f)
			key := m.key(found)
			if len(byKey[key]) == 0 || !mayHide(f) || !m.applies(*byKey[key][0], found) {
				return false
			}
			if byKey[key][0].Count--; byKey[key][0].Count == 0 {
				byKey[key] = byKey[key][1:]
			}
			return true
		})
	}
	rest.Findings = b.withoutMoved(file, rest.Findings, unused)
	return &rest
}

// withoutMoved takes out the findings that were recorded at a place that they now only point to, or at their
// whole entry of a build file. unused are the entries of their own file that have hidden nothing.
func (b *Baseline) withoutMoved(file string, findings []analysis.Finding, unused []entry) []analysis.Finding {
	left := map[string][]entry{file: slices.DeleteFunc(unused, func(e entry) bool { return e.Count <= 0 })}
	return slices.DeleteFunc(findings, func(f analysis.Finding) bool {
		if f.Object >= 0 || !mayHide(f) { // only what a build finds moves
			return false
		}
		field, homes := listIndex.ReplaceAllString(f.Field, "[]"), []string{file}
		for _, r := range f.Related {
			homes = append(homes, b.nameOf(r.Path))
		}
		for _, home := range homes {
			if _, seen := left[home]; !seen {
				left[home] = slices.Clone(b.known[home])
			}
			for i, known := range left[home] {
				isFailure := known.Code == schema.CodeBuildFailed && (home != file || known.Field != "" && strings.HasPrefix(field, known.Field))
				// An entry of another file may still stand for a fault there, so only its very words count.
				isSame := known.Code == f.Code && known.Field == field && (home == file || wordsOf(known.Message) == wordsOf(f.Message))
				if known.Count > 0 && (isSame || isFailure && slices.Contains(failureCodes, f.Code)) {
					left[home][i].Count--
					return true
				}
			}
		}
		return false
	})
}

// failureCodes are those that a failed build may have.
var failureCodes = []schema.Code{schema.CodeBuildFailed, schema.CodeSyntax, schema.CodeWrongType}

// wordsOf returns a message without the builds that it names.
func wordsOf(message string) string {
	words, _, _ := strings.Cut(message, " (")
	return words
}

// saysCapped reports whether an entry shows that only the first findings of its file were recorded,
// as some releases did. The rest must then stay behind the warning, and not come up as new.
func saysCapped(e entry) bool {
	return e.Code == schema.CodeLimitExceeded && strings.HasPrefix(e.Message, "this file has more than 1000 findings")
}

// A matcher pairs the entries and findings of a file that have the same key.
type matcher struct {
	key     func(entry) entry
	applies func(known, found entry) bool
}

// matchers has the strictest first.
var matchers = []matcher{
	{func(e entry) entry { return entry{place: e.place, Message: e.Message} }, func(_, _ entry) bool { return true }},
	{func(e entry) entry { return entry{place: e.place} }, func(_, _ entry) bool { return true }},
	// Stored baselines may lack the object of a conflict, or spell out a key that is a secret.
	{
		func(e entry) entry { return entry{place: place{Field: e.Field, Code: e.Code}} },
		func(known, _ entry) bool { return known.Object == "" },
	},
	{
		func(e entry) entry { return entry{place: place{Object: e.Object, Code: e.Code}} },
		func(_, found entry) bool { return strings.Contains(found.Field, analysis.Hidden) },
	},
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
