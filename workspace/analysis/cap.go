package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
)

// MaxFindings is how many findings a file may have before the rest are left out.
const MaxFindings = diagnose.MaxFindings

// Capped returns the report with only its gravest [MaxFindings], and a finding that says so if it had more.
func (r *Report) Capped() *Report {
	if len(r.Findings) <= MaxFindings {
		return r
	}
	findings := slices.Clone(r.Findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	first := findings[MaxFindings]
	findings = append(slices.Clone(findings[:MaxFindings]), Finding{
		Range: first.Range, Secret: first.Secret, Severity: max(first.Severity, schema.Warning), Code: schema.CodeLimitExceeded, Object: -1,
		Message: fmt.Sprintf("this file has more than %d findings; the rest are left out", MaxFindings),
	})
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Range.Start.Compare(b.Range.Start) })
	capped := *r
	capped.Findings = findings
	return &capped
}
