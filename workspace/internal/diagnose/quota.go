package diagnose

import (
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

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
