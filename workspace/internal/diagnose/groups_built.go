package diagnose

import (
	"maps"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// builtGroups gives, by root, what the checks say of the objects of a cluster or of a build.
var builtGroups = query.Define("diagnose.builtGroups", func(c *query.Ctx, group render.Group) map[render.Root][]builtFinding {
	roots := rootsOfGroup.Get(c, group)
	results := make([]*rootResult, len(roots))
	c.Each(len(roots), func(i int) { results[i] = rootResults.Get(c, roots[i]) })
	if c.Cancelled() {
		return nil
	}
	var members []member
	apart := apartInGroup.Get(c, group)
	for unit, result := range results {
		isApart := slices.Contains(apart, roots[unit])
		for _, m := range result.Members {
			m.Unit, m.Apart = unit, isApart
			members = append(members, m)
		}
	}
	objectOf := func(i int) *render.Object {
		if objects := render.Build.Get(c, roots[members[i].Unit]).Objects; members[i].Number < len(objects) {
			return objects[members[i].Number]
		}
		c.Volatile() // the build has run out of time, or was cancelled
		return nil
	}
	value := func(i int) schema.Object {
		if o := objectOf(i); o != nil {
			return schema.Get[schema.Object](o.Value())
		}
		return nil
	}
	earlier := func() []check.Member {
		if base.Commit.Get(c, query.Whole) == "" {
			return nil
		}
		var old []*base.Object
		for i, root := range roots {
			for _, o := range base.Earlier(c, root) {
				if !results[i].Partial || slices.Contains(results[i].Built, o.Origin.File) { // else it may be in what was not built
					old = append(old, o)
				}
			}
		}
		if group.Cluster != "" {
			old = append(old, base.Departed(c, group.Cluster)...)
		}
		return membersAtBase(c, old, members)
	}
	found, sources := map[render.Root][]builtFinding{}, newSourceFiles(c)
	byMember := map[int][]check.Problem{}
	for _, p := range runGroupChecks(check.Group{Ctx: c, Value: value, Earlier: earlier}, members) {
		o, problem := objectOf(p.Member), check.Problem{Problem: p.Problem}
		if o == nil || o.Origin.Span == nil && sources.get(o.Origin.File).isRenderedFirst(o.Refusal) {
			continue
		}
		if other := objectOf(p.Other.Member); p.Other.Message != "" && other != nil {
			at := sources.place(other.Origin.Child(p.Other.Path...), nil, schema.Problem{}, nil)
			problem.Elsewhere = []document.Related{{Location: document.Location{Path: at.Path, Range: at.Range}, Message: p.Other.Message}}
		}
		byMember[p.Member] = append(byMember[p.Member], problem)
	}
	for _, i := range slices.Sorted(maps.Keys(byMember)) {
		root := roots[members[i].Unit]
		found[root] = append(found[root], sources.blame(objectOf(i), nil, value(i), byMember[i])...)
	}
	sources.recordReads()
	return found
}).Saved()

var rootsOfGroup = query.DefineProbe("diagnose.rootsOfGroup", func(c *query.Ctx, group render.Group) []render.Root {
	return render.Current(c).RootsIn(group)
}, query.StampOf)

var apartInGroup = query.DefineProbe("diagnose.apartInGroup", func(c *query.Ctx, group render.Group) (roots []render.Root) {
	for _, d := range render.Current(c).All {
		if d.Apart && d.Cluster == group.Cluster {
			roots = append(roots, d.Root)
		}
	}
	return roots
}, query.StampOf)
