package diagnose

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A member is an object of a group. Number is its index in its build, or in its file's report.
type member struct {
	check.Member
	Number int
	// Version is that of its kind. IsSound means that it goes to the cluster whole, and that its kind accepts it.
	Version string
	IsSound bool
}

func memberOf(o Object, file string) check.Member {
	return check.Member{GroupKind: o.GroupKind(), Name: o.Name, Links: o.Links.Unpack(), File: file, MayRepeat: o.MayRepeat}
}

func (o Object) withoutLinks() Object {
	o.Links = ""
	return o
}

// membersAtBase leaves out those that are gone from the present ones, and that something new elsewhere is or may make.
func membersAtBase(c *query.Ctx, objects []*base.Object, present []member) (members []check.Member) {
	isPresent := map[base.ID]bool{}
	for _, m := range present {
		isPresent[base.ID{GroupKind: m.GroupKind, Name: m.Name}] = true
	}
	for _, o := range objects {
		value := schema.Get[schema.Object](o.Value())
		id := base.IDOf(value)
		succeeds := func(other *base.Object) bool {
			successor := schema.Get[schema.Object](other.Value())
			links, theirs := index.LinksOf(successor), base.IDOf(successor)
			return slices.ContainsFunc(links.Makes, func(name string) bool { return strings.HasPrefix(id.Name, name) }) ||
				theirs.Namespace == id.Namespace && slices.ContainsFunc(links.With(theirs.Kind, theirs.Name), func(t index.Target) bool { return t.Kind == id.Kind && t.Name == id.Name })
		}
		if !isPresent[base.ID{GroupKind: id.GroupKind, Name: id.Name}] && slices.ContainsFunc(base.Namesakes(c, o), succeeds) {
			continue
		}
		m := memberOf(Object{GVK: schema.GVKOf(value), Name: document.IdentityOf(value).Name, Links: index.LinksOf(value).Pack()}, o.Origin.File)
		m.WrittenName = o.WrittenName
		members = append(members, m)
	}
	return members
}

// runGroupChecks gives the group its members. A check that panics costs only its own answer.
func runGroupChecks(g check.Group, members []member) (problems []check.MemberProblem) {
	g.Members = make([]check.Member, len(members))
	for i, m := range members {
		g.Members[i] = m.Member
	}
	for _, one := range check.Installed.Get(g.Ctx) {
		if one, ok := one.(check.GroupCheck); ok && len(members) > 0 && bug.Catch(func() { problems = append(problems, one.RunGroup(&g)...) }) != nil {
			failure := schema.Warningf(schema.CodeInternalError, schema.Path{"kind"}, "not checked with the objects that go with it: crd-ls failed; its log has the details")
			problems = append(problems, check.MemberProblem{Problem: failure})
		}
	}
	return problems
}

// withGroups adds to some builds, and to the files of some reports, what is said of their groups. A preview takes what is at hand.
func (d Diagnoser) withGroups(c *query.Ctx, roots []render.Root, results []*rootResult, own []*Report) ([]render.Root, []*rootResult) {
	if !files.Current.Get(c).Scanned() {
		return roots, results
	}
	c.Each(len(roots), func(i int) {
		if more := answer(c, d.isPreview, builtGroups, d.deployed.GroupOf(roots[i]))[roots[i]]; more != nil && results[i] != nil {
			results[i] = new(*results[i])
			results[i].Findings = slices.Concat(results[i].Findings, more)
		}
	})
	var folders []string
	isAsked := make(map[string]bool, len(own))
	for _, report := range own {
		if isAsked[report.Path] = true; report.IsLoose {
			folder, _ := files.Split(report.Path)
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	found := make([][]builtFinding, len(folders))
	c.Each(len(folders), func(i int) { found[i] = answer(c, d.isPreview, looseGroups, folders[i]) })
	if loose := slices.DeleteFunc(slices.Concat(found...), func(f builtFinding) bool { return !isAsked[f.Path] }); len(loose) > 0 {
		return append(slices.Clip(roots), render.Root{}), append(results, &rootResult{Findings: loose})
	}
	return roots, results
}
