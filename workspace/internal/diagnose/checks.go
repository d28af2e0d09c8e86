package diagnose

import (
	"sync"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
)

func checksFor(c *query.Ctx, gvk schema.GVK) (applying []check.Check) {
	for _, one := range check.Installed.Get(c) {
		if gvk.Kind != "" && one.Applies(c, gvk) {
			applying = append(applying, one)
		}
	}
	return applying
}

// runChecks returns what the checks say of one object. One that panics costs only its own answer.
func runChecks(pass check.Pass) (problems []check.Problem) {
	for _, one := range checksFor(pass.Ctx, pass.GVK) {
		view := registry.View(pass.Ctx, pass.File)
		pass.Kinds = view
		if err := bug.Catch(func() { problems = append(problems, one.Run(&pass)...) }); err != nil {
			problems = append(problems, checkFailed())
		}
		registry.Record(pass.Ctx, view.Reads())
	}
	return problems
}

// checkFindings returns what the checks say of a file's objects. A file that none applies to costs nothing.
func checkFindings(c *query.Ctx, key fileKey, report *Report) []Finding {
	for i, o := range report.Objects {
		if isNewKind := i == 0 || o.GVK != report.Objects[i-1].GVK; isNewKind && checksFor(c, o.GVK) != nil {
			return checked.Get(c, key)
		}
	}
	return nil
}

var checked = query.Define("diagnose.checked", func(c *query.Ctx, key fileKey) (findings []Finding) {
	path := key.Path
	f, view := document.Open(c, path), registry.View(c, path)
	read := func(start int) func() *placer {
		return sync.OnceValue(func() *placer {
			return newPlacer(f.ReadAt(start), nil, view)
		})
	}
	objects := fileReports.Get(c, key).Objects
	var pl func() *placer
	for i, o := range objects {
		if i == 0 || o.Position.Start != objects[i-1].Position.Start {
			pl = read(o.Position.Start)
		}
		value := func() schema.Object { return schema.Get[schema.Object](pl().ItemAt(o.Position.Item).Value) }
		before := func() *base.Object { return writtenBefore(c, key, i, value) }
		for _, p := range runChecks(check.Pass{Ctx: c, GVK: o.GVK, File: path, Written: &o.Position, Value: value, Before: before}) {
			item := document.Item{Path: o.Position.Item, Value: value()}
			finding := pl().problem(item, schema.Lookup{}, p.Problem, nil).in(f, o.Position.Start)
			finding.Object, finding.Related = i, append(finding.Related, p.Elsewhere...)
			findings = append(findings, finding)
		}
	}
	registry.Record(c, view.Reads())
	return findings
}).Saved()

// checkFailed is what a check that panics says of an object.
func checkFailed() check.Problem {
	return check.Problem{Problem: schema.Warningf(schema.CodeInternalError, schema.Path{"kind"}, "not fully checked: crd-ls failed on it; its log has the details")}
}
