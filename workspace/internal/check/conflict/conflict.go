// Package conflict warns of templates that claim the same names differently, and so cannot stand in one cluster.
package conflict

import (
	"fmt"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// Check implements [check.Check].
type Check struct{}

// Applies implements [check.Check].
func (Check) Applies(c *query.Ctx, gvk schema.GVK) bool {
	return given.Cluster.Get(c).Owner(gvk.GroupKind()) != nil
}

// Run implements [check.Check]. Releases of one template are no rivals until they are applied together.
func (Check) Run(pass *check.Pass) (problems []check.Problem) {
	for _, e := range registry.In(pass.Ctx, pass.File).Entries {
		source := registry.SourceOf(e)
		if pass.Written != nil && (source.Start != pass.Written.Start || !source.Item.Equal(pass.Written.Item)) {
			continue
		}
		for _, claim := range e.Claims {
			others := registry.Whole(pass.Ctx).RivalsAmong(e, claim, func(other *schema.Entry) bool {
				theirs := registry.SourceOf(other)
				isRelease := other.System.Name() == e.System.Name() && theirs.Name == source.Name && theirs.File.Path != pass.File
				if pass.Written != nil {
					return !isRelease
				}
				return isRelease && goesWith(pass, theirs.File.Path) && document.IdentityOf(pass.Value()).Name == source.Name
			})
			if len(others) > 0 {
				problems = append(problems, describe(pass.Ctx, claim, others))
			}
		}
	}
	return problems
}

// goesWith reports whether another build applies a file to the cluster of a built object.
func goesWith(pass *check.Pass, file string) bool {
	deployed := render.Current(pass.Ctx)
	return slices.ContainsFunc(deployed.Of(pass.File), func(ours render.Deployment) bool {
		return ours.Root == pass.Root && ours.Cluster != "" && slices.ContainsFunc(deployed.Of(file), func(theirs render.Deployment) bool {
			return theirs.Cluster == ours.Cluster && theirs.Root != ours.Root
		})
	})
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
