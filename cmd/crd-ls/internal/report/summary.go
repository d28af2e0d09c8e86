package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A Summary counts what was checked and found, so that a green run cannot hide
// that nothing was checked.
type Summary struct {
	Files     int `json:"files"`
	Documents int `json:"documents"`
	Checked   int `json:"checked"`
	Skipped   int `json:"skipped"`
	Errors    int `json:"errors"`
	Warnings  int `json:"warnings"`
	Infos     int `json:"infos"`
	Baselined int `json:"baselined"`
	// CheckedByGroup and SkippedByGroup divide Checked and Skipped.
	CheckedByGroup map[string]int `json:"checkedByGroup"`
	SkippedByGroup []Skip         `json:"skippedByGroup"`
	// UnreadSteps counts, by their function, the steps of checked Compositions whose code was not read.
	UnreadSteps map[string]int `json:"unreadSteps,omitempty"`

	// Undecided has an element for each object and each policy that could not judge it.
	Undecided []Undecided `json:"undecided,omitempty"`
	Remarks   []string    `json:"remarks,omitempty"`
	// Assertions counts those of gator Suites that hold.
	Assertions int `json:"assertions,omitempty"`

	infosByCode map[string]int
}

// A Skip counts the documents of one API group that were skipped for one reason.
type Skip struct {
	Group     string              `json:"group"`
	Reason    analysis.SkipReason `json:"reason"`
	Documents int                 `json:"documents"`
	Kinds     []string            `json:"kinds"`
}

// noGroup is the group of the documents whose kind is not known.
const noGroup = "(no group)"

// kindless says what such documents are.
var kindless = map[analysis.SkipReason]string{
	analysis.SkippedUnrendered:  "in templates that were not rendered; a finding says why for a chart's, and for others pipe their output into `crd-ls check -`",
	analysis.SkippedSwitchedOff: "in chart templates that no values switch on; give values in the chart's ci folder, or with the setting helmValues",
	analysis.SkippedUnreadable:  "with a syntax error or past a limit; each has a finding",
}

// Summary adds up the result.
func (r *Result) Summary() Summary {
	s := Summary{
		Files: len(r.Files), Baselined: r.Baselined, CheckedByGroup: map[string]int{}, SkippedByGroup: []Skip{},
		UnreadSteps: map[string]int{}, infosByCode: map[string]int{},
	}
	counts := map[schema.Severity]*int{schema.Error: &s.Errors, schema.Warning: &s.Warnings, schema.Info: &s.Infos}
	for _, file := range r.Files {
		for _, object := range file.Objects {
			s.addObject(object)
		}
		for _, finding := range file.Findings {
			if *counts[finding.Severity]++; finding.Severity == schema.Info {
				s.infosByCode[string(finding.Code)]++
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.tallied)) {
		s.addTally(r.Name(path), r.tallied[path])
	}
	return s
}

func (s *Summary) addObject(object analysis.Object) {
	s.Documents++
	for _, function := range object.Unread {
		s.UnreadSteps[function]++
	}
	group := cmp.Or(object.Group, "core")
	if object.Kind == "" {
		group = noGroup
	}
	if object.Skipped == "" {
		s.Checked++
		s.CheckedByGroup[group]++
		return
	}
	s.Skipped++
	fresh := Skip{Group: group, Reason: object.Skipped, Kinds: []string{}}
	i, found := slices.BinarySearchFunc(s.SkippedByGroup, fresh, func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Group, b.Group))
	})
	if !found {
		s.SkippedByGroup = slices.Insert(s.SkippedByGroup, i, fresh)
	}
	skip := &s.SkippedByGroup[i]
	skip.Documents++
	if at, listed := slices.BinarySearch(skip.Kinds, object.Kind); !listed && object.Kind != "" {
		skip.Kinds = slices.Insert(skip.Kinds, at, object.Kind)
	}
}

// text is the end of a report for people. Its last line has the totals.
func (s Summary) text(style Style) string {
	var b strings.Builder
	if s.Checked > 0 {
		fmt.Fprintf(&b, "Checked: %s\n", strings.Replace(tally(s.CheckedByGroup, style), noGroup, "without a kind", 1))
	}
	for i, skip := range s.SkippedByGroup {
		if i == 0 || skip.Reason != s.SkippedByGroup[i-1].Reason {
			fmt.Fprintf(&b, "Skipped (%s):\n", skip.Reason)
		}
		line := fmt.Sprintf("%5d in %s", skip.Documents, skip.Group)
		if skip.Group == noGroup {
			line = fmt.Sprintf("%5d %s", skip.Documents, cmp.Or(kindless[skip.Reason], "without a kind"))
		} else if len(skip.Kinds) > 0 {
			line += ": " + enumerate(skip.Kinds, style)
		}
		fmt.Fprintln(&b, OneLine(line))
	}
	if slices.ContainsFunc(s.SkippedByGroup, func(skip Skip) bool { return skip.Reason == analysis.SkippedUnknownKind }) {
		b.WriteString("To check unknown kinds, run `crd-ls import --auto`, or name their CRDs with --schemas.\n")
	}
	if stale := s.infosByCode[string(schema.CodeStalePin)]; stale > 0 {
		fmt.Fprintf(&b, "Not checked in %s: a pin has moved, or its content is absent; run `crd-ls import --auto`.\n", count(stale, "place"))
	}
	if absent := s.infosByCode[string(schema.CodeNotFetched)]; absent > 0 {
		fmt.Fprintf(&b, "Not checked in %s: a chart or a schema is not fetched; run `crd-ls import --auto`.\n", count(absent, "place"))
	}
	if len(s.UnreadSteps) > 0 {
		fmt.Fprintln(&b, OneLine("Pipeline steps that were not read: "+tally(s.UnreadSteps, style)))
	}
	s.writePolicies(&b, style)
	if s.Infos > 0 && !style.Verbose {
		fmt.Fprintf(&b, "%s, listed by --verbose: %s\n", count(s.Infos, "info"), tally(s.infosByCode, style))
	}
	if s.Baselined > 0 {
		fmt.Fprintf(&b, "The baseline hides %s.\n", count(s.Baselined, "finding"))
	}
	totals := fmt.Sprintf("%s, %s; checked %d of %s in %s",
		count(s.Errors, "error"), count(s.Warnings, "warning"), s.Checked, count(s.Documents, "document"), count(s.Files, "file"))
	return b.String() + style.paint(bold, totals) + "\n"
}

// tally lists names with their counts, the commonest first.
func tally(counts map[string]int, style Style) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprint(name, " ", counts[name])
	}
	return OneLine(enumerate(names, style))
}

func enumerate(items []string, style Style) string {
	const shown = 6
	if style.Verbose || len(items) <= shown+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
