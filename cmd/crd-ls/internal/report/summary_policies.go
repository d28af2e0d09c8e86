package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// Undecided is an object, a policy, and what that would have needed to judge it.
type Undecided struct {
	File   string `json:"file"`
	Object string `json:"object"`
	Policy string `json:"policy"`
	Needs  string `json:"needs"`
}

func (s *Summary) addTally(file string, report *analysis.Report) {
	s.Assertions, s.Remarks = s.Assertions+report.Assertions, append(s.Remarks, report.Remarks...)
	for _, u := range report.Undecided {
		s.Undecided = append(s.Undecided, Undecided{file, u.Object, u.Policy, u.Need})
	}
}

func (s Summary) writePolicies(b *strings.Builder, style Style) {
	for _, remark := range s.Remarks {
		fmt.Fprintln(b, OneLine(remark))
	}
	if len(s.Undecided) > 0 {
		fmt.Fprintf(b, "A policy could not judge an object in %s%s:\n", count(len(s.Undecided), "case"), map[bool]string{false: ", listed by --verbose"}[style.Verbose])
	}
	byNeed := map[string]map[string]int{}
	for _, u := range s.Undecided {
		if style.Verbose {
			fmt.Fprintln(b, OneLine(fmt.Sprintf("  %s: %s: %s needs %s", u.File, u.Object, u.Policy, u.Needs)))
			continue
		} else if byNeed[u.Needs] == nil {
			byNeed[u.Needs] = map[string]int{}
		}
		byNeed[u.Needs][u.Policy+":"]++
	}
	for _, need := range slices.Sorted(maps.Keys(byNeed)) {
		fmt.Fprintf(b, "  it needs %s (%s)\n", need, tally(byNeed[need], style))
	}
	if s.Assertions > 0 {
		fmt.Fprintf(b, "Assertions of Suites that hold: %d\n", s.Assertions)
	}
}
