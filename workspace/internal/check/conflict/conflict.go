// Package conflict warns of templates that claim the same names differently, and so cannot stand in one cluster.
package conflict

import (
	"fmt"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
)

// Check implements [check.Check].
type Check struct{}

// Applies implements [check.Check].
func (Check) Applies(c *query.Ctx, gvk schema.GVK) bool {
	return given.Cluster.Get(c).Owner(gvk.GroupKind()) != nil
}

// Run implements [check.Check].
func (Check) Run(pass *check.Pass) (problems []check.Problem) {
	if pass.Written == nil { // the registry has only what is written
		return nil
	}
	for _, e := range registry.In(pass.Ctx, pass.File).Entries {
		if source := registry.SourceOf(e); source.Start != pass.Written.Start || !source.Item.Equal(pass.Written.Item) {
			continue
		}
		for _, claim := range e.Claims {
			if others := registry.Whole(pass.Ctx).Rivals(e, claim); len(others) > 0 {
				problems = append(problems, describe(pass.Ctx, claim, others))
			}
		}
	}
	return problems
}

func describe(c *query.Ctx, claim schema.Claim, others []schema.Rival) check.Problem {
	const shown = 5
	file := files.Relative(c, registry.SourceOf(others[0].Entry).File.Path)
	clash := fmt.Sprintf("defines %s differently", claim.Kind)
	if kind := others[0].Claim.Kind; kind != claim.Kind {
		clash = fmt.Sprintf("also claims the plural %s, for the kind %s", schema.Quote(claim.Plural), kind)
	}
	problem := check.Problem{
		Problem: schema.Warningf(schema.CodeConflictingTemplate, claim.Path, "%s %s; a cluster can have only one of them", file, clash).AtKey(),
	}
	for _, other := range others[:min(len(others), shown)] {
		problem.Elsewhere = append(problem.Elsewhere, document.Related{Location: registry.Locate(other.Entry, other.Claim.Path), Message: "the other template"})
	}
	return problem
}
