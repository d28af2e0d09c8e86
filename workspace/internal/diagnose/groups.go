package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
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
	found, sources := map[render.Root][]builtFinding{}, &sourceFiles{c: c, open: map[string]*sourceFile{}}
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

// keysInFolder gives the members that no deployment is known to apply.
var keysInFolder = query.DefineProbe("diagnose.keysInFolder", func(c *query.Ctx, folder string) (keys []fileKey) {
	d := Diagnoser{deployed: render.Current(c)}
	for _, path := range classify.FilesIn(c, folder) {
		if key := d.keyOf(c, path); key.Role <= classify.Beside && !key.Deployed && files.StandingOf.Get(c, path) == files.Member {
			keys = append(keys, key)
		}
	}
	return keys
}, func(keys []fileKey) (stamp uint64) {
	for _, key := range keys {
		stamp = query.Stamp(stamp, key.Path, int(key.Role), key.Undeployed)
	}
	return stamp
})

// looseGroups gives what the checks say of the objects of a folder that no build reads.
var looseGroups = query.Define("diagnose.looseGroups", func(c *query.Ctx, folder string) (findings []builtFinding) {
	keys := keysInFolder.Get(c, folder)
	reports := make([]*Report, len(keys))
	c.Each(len(keys), func(i int) { reports[i] = fileReports.Get(c, keys[i]) })
	if c.Cancelled() {
		return nil
	}
	reports = slices.DeleteFunc(reports, func(report *Report) bool { return !report.IsLoose })
	var members []member
	isUnread := false
	for unit, report := range reports {
		isFaulty := slices.ContainsFunc(report.Findings, func(f Finding) bool { return isFault(f.Severity, f.Code) })
		for i, o := range report.Objects {
			if isUnread = isUnread || o.Links == ""; o.Links != "" {
				m := member{Member: memberOf(o, report.Path), Number: i}
				m.Unit, m.Faulty = unit, isFaulty
				members = append(members, m)
			}
		}
	}
	opened, parsed := map[int]*document.File{}, map[int]*document.Document{}
	read := func(i int) (*document.Document, document.Item) {
		m := members[i]
		if opened[m.Unit] == nil {
			opened[m.Unit] = document.Open(c, m.File)
		}
		position := reports[m.Unit].Objects[m.Number].Position
		if parsed[i] == nil {
			parsed[i] = opened[m.Unit].ReadAt(position.Start)
		}
		d := parsed[i]
		return d, document.Item{Path: position.Item, Value: schema.Get[any](d.Value, position.Item...)}
	}
	group := check.Group{Ctx: c, Loose: true}
	group.Value = func(i int) schema.Object {
		_, item := read(i)
		return schema.Get[schema.Object](item.Value)
	}
	group.Earlier = func() []check.Member {
		if isUnread {
			return nil
		}
		return membersAtBase(c, base.EarlierIn(c, folder), members)
	}
	placers := map[int]*placer{}
	for _, p := range runGroupChecks(group, members) {
		d, item := read(p.Member)
		if placers[p.Member] == nil {
			view := registry.View(c, d.File.Path)
			defer func() { registry.Record(c, view.Reads()) }()
			placers[p.Member] = newPlacer(d, nil, view)
		}
		finding := placers[p.Member].problem(item, schema.Lookup{}, p.Problem, nil).in(d.File, d.Start)
		if finding.Object = noObject; p.Other.Message != "" {
			other, item := read(p.Other.Member)
			finding.Related = append(finding.Related, document.Related{Location: other.Location(other.Find(item.Path.Child(p.Other.Path...)).Value.Span), Message: p.Other.Message})
		}
		findings = append(findings, builtFinding{Finding: finding, Path: d.File.Path, Stamp: files.Content.Get(c, d.File.Path).Stamp()})
	}
	return findings
}).Saved()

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

// answer is Get, or for a preview Latest.
func answer[K comparable, V any](c *query.Ctx, isPreview bool, q *query.Query[K, V], key K) V {
	if isPreview {
		latest, _ := q.Latest(c, key) // without one there is nothing to show yet
		return latest
	}
	return q.Get(c, key)
}
