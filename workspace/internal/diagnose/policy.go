package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// applyPolicy leaves out the findings that comments silence, and gives the others the severities that the settings ask for.
func applyPolicy(c *query.Ctx, path string, findings []Finding) (kept []Finding) {
	if len(findings) == 0 {
		return nil
	}
	policy, silenced := given.Settings.Get(c).PolicyFor(files.Relative(c, path)), silencesOf(c, path)
	for _, f := range findings {
		f.Severity = max(policy.Severity(f.Code, f.Unknown.Group, f.Severity), f.Limit)
		if f.Severity != schema.Ignore && !silenced.hide(f) {
			kept = append(kept, f)
		}
	}
	return kept
}

// finish returns a report with more findings, in order.
func finish(report *Report, more []Finding) *Report {
	if len(report.Findings)+len(more) == 0 {
		return report
	}
	findings := slices.Concat(report.Findings, more)
	sortFindings(findings)
	return &Report{Path: report.Path, Findings: findings, Objects: report.Objects}
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Range.Start.Compare(b.Range.Start), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
}

// A quota spares placing the findings that the cap would drop under any policy.
// The settings treat all findings of one sort alike, so each sort is counted by itself.
type quota struct {
	// unlimited is for a text in which a comment or a baseline may silence any single finding.
	unlimited bool
	taken     map[findingSort]int
}

type findingSort struct {
	code            schema.Code
	severity, limit schema.Severity
	// group is that of an unknown kind.
	group    string
	deferred bool
}

var hasBaseline = query.DefineProbe("diagnose.hasBaseline", func(c *query.Ctx, _ query.All) bool {
	return given.Settings.Get(c).Baseline != ""
}, query.BoolStamp)

func quotaFor(content string, hasBaseline bool) *quota {
	return &quota{unlimited: hasBaseline || strings.Contains(content, DirectivePrefix)}
}

// take reports whether there is room for one more finding. It lets one too many through, so that the cap says so.
func (q *quota) take(sort findingSort) bool {
	if q.taken == nil {
		q.taken = map[findingSort]int{}
	}
	q.taken[sort]++
	return q.unlimited || q.taken[sort] <= MaxFindings+1
}
