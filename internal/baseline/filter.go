package baseline

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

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
