package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// keysInFolder gives the workspace's files in a folder that no deployment is known to apply.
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
	type documentAt struct{ unit, start int }
	opened, parsed := map[int]*document.File{}, map[documentAt]*document.Document{}
	read := func(i int) (*document.Document, document.Item) {
		m := members[i]
		if opened[m.Unit] == nil {
			opened[m.Unit] = document.Open(c, m.File)
		}
		position := reports[m.Unit].Objects[m.Number].Position
		at := documentAt{m.Unit, position.Start}
		if parsed[at] == nil {
			parsed[at] = opened[m.Unit].ReadAt(position.Start)
		}
		d := parsed[at]
		return d, d.ItemAt(position.Item)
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
	placers := map[*document.Document]*placer{}
	for _, p := range runGroupChecks(group, members) {
		d, item := read(p.Member)
		if placers[d] == nil {
			view := registry.View(c, d.File.Path)
			defer func() { registry.Record(c, view.Reads()) }()
			placers[d] = newPlacer(d, nil, view)
		}
		finding := placers[d].problem(item, schema.Lookup{}, p.Problem, nil).in(d.File, d.Start)
		if finding.Object = noObject; p.Other.Message != "" {
			other, item := read(p.Other.Member)
			finding.Related = append(finding.Related, document.Related{Location: other.Location(other.Find(item.Path.Child(p.Other.Path...)).Value.Span), Message: p.Other.Message})
		}
		findings = append(findings, builtFinding{Finding: finding, Path: d.File.Path, Stamp: files.Content.Get(c, d.File.Path).Stamp()})
	}
	return findings
}).Saved()
