package diagnose

import (
	"sync"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A lateUnit is a build or a file, for one of the late checks, by its number among all checks.
type lateUnit struct {
	Check int
	Root  render.Root
	File  fileKey
}

// A lateResult is what is kept of a [check.LateResult].
type lateResult struct {
	Findings   []builtFinding
	Undecided  []undecidedObject
	Assertions int
}

// An undecidedObject is one that a rule could not judge. Many builds may have it.
type undecidedObject struct {
	Rule, Need string
	Object     writtenObject
}

// A writtenObject is where an object comes from: a place in a file, or an identity there if it is built.
type writtenObject struct {
	File     string
	Start    int
	Identity document.Identity
}

var lateResults = query.Define("diagnose.lateResults", func(c *query.Ctx, unit lateUnit) *lateResult {
	run := runLate(c, unit)
	result := &lateResult{Assertions: run.Assertions}
	for _, note := range run.Notes {
		if note.Outcome == check.Undecided {
			result.Undecided = append(result.Undecided, undecidedObject{note.Rule, note.Need, run.writtenAs(note.Subject)})
		}
	}
	sources := newSourceFiles(c)
	for _, p := range run.Problems {
		found := run.place(sources, p)
		if found == nil && p.Rule != "" { // it comes from a value that a real release has otherwise
			result.Undecided = append(result.Undecided, undecidedObject{p.Rule, string(policy.NeedsValue), run.writtenAs(p.Subject)})
		}
		for _, f := range found {
			f.Rule = p.Rule
			result.Findings = append(result.Findings, f)
		}
	}
	sources.recordReads()
	return result
}).Saved()

// A lateRun is a late check's pass over a unit. It must not outlive its Ctx.
type lateRun struct {
	check.LatePass
	check.LateResult
	// readAt parses a document of the unit's file, once.
	readAt func(start int) *document.Document
}

func runLate(c *query.Ctx, unit lateUnit) *lateRun {
	run := &lateRun{LatePass: check.LatePass{Ctx: c, Unit: check.Unit{Root: unit.Root, File: unit.File.Path}}}
	if run.File == "" {
		run.addBuilt()
	} else {
		run.addWritten(unit.File)
	}
	one := check.Installed.Get(c)[unit.Check].(check.LateCheck)
	if bug.Catch(func() { run.LateResult = one.RunLate(&run.LatePass) }) != nil && len(run.Subjects) > 0 {
		c.Volatile()
		run.Problems = []check.LateProblem{{Problem: checkFailed(), Subject: run.Subjects[0]}}
	}
	return run
}

func (run *lateRun) addBuilt() {
	c := run.Ctx
	sender := sync.OnceValue(func() builtSender { return senderOfRoot(c, run.Root) })
	for _, m := range rootResults.Get(c, run.Root).Members {
		read := func() check.Manifest {
			objects := render.Build.Get(c, run.Root).Objects
			if m.Number >= len(objects) { // the build has run out of time, or was cancelled
				c.Volatile()
				return check.Manifest{}
			}
			o := objects[m.Number]
			manifest := check.Manifest{Value: schema.Get[schema.Object](o.Value()), Built: o}
			if old := sender().before(o); old != nil {
				manifest.Old = schema.Get[schema.Object](old.Value())
			}
			manifest.IsApplied = o.Mode != "" || o.Origin.Span != nil || sender().isApply()
			return manifest
		}
		if m.IsSound {
			run.Subjects = append(run.Subjects, &check.Subject{GVK: m.WithVersion(m.Version), Namespace: m.Namespace, File: m.File, Read: sync.OnceValue(read)})
		}
	}
}

func (run *lateRun) addWritten(key fileKey) {
	c, parsed := run.Ctx, map[int]*document.Document{}
	report, file := fileReports.Get(c, key), sync.OnceValue(func() *document.File { return document.Open(c, key.Path) })
	run.IsLoose, run.readAt = report.IsLoose, func(start int) *document.Document {
		if parsed[start] == nil {
			parsed[start] = file().ReadAt(start)
		}
		return parsed[start]
	}
	isFaulty := map[int]bool{}
	for _, f := range report.Findings {
		isFaulty[f.Object] = isFaulty[f.Object] || isFault(f.Severity, f.Code)
	}
	sender := sync.OnceValue(func() sender { return senderOfFile(c, key.Path, key.class(c)) })
	for i, o := range report.Objects {
		read := func() check.Manifest {
			manifest := check.Manifest{Value: schema.Get[schema.Object](run.readAt(o.Position.Start).ItemAt(o.Position.Item).Value), IsApplied: sendings.Get(c, query.Whole).isApply()}
			if classify.IsMerged(manifest.Value) {
				return check.Manifest{}
			} else if old := sender().before(manifest.Value); old != nil {
				manifest.Old = schema.Get[schema.Object](old.Value())
			}
			return manifest
		}
		if report.IsLoose && o.Links != "" && o.Skipped == "" && !isFaulty[i] {
			run.Subjects = append(run.Subjects, &check.Subject{GVK: o.GVK, Namespace: o.Links.Namespace(), File: key.Path, Written: o.Position, Read: sync.OnceValue(read)})
		}
	}
}

// isFault reports whether a problem keeps an object from admission as it is.
func isFault(severity schema.Severity, code schema.Code) bool {
	return severity == schema.Error || code == schema.CodeMissingField
}

func (run *lateRun) writtenAs(s *check.Subject) writtenObject {
	if run.File == "" {
		return writtenObject{File: s.File, Identity: s.Read().Built.Origin.Object}
	}
	return writtenObject{s.File, s.Written.Start, document.IdentityOf(run.readAt(s.Written.Start).ItemAt(s.Written.Item).Value)}
}

// place returns no finding for a problem that the object's source map excuses.
func (run *lateRun) place(sources *sourceFiles, p check.LateProblem) []builtFinding {
	if run.File == "" {
		m := p.Subject.Read()
		if m.Built == nil || m.Built.Origin.Span == nil && sources.get(m.Built.Origin.File).isRenderedFirst(nil) {
			return nil
		}
		return sources.blame(m.Built, nil, m.Value, []check.Problem{p.Problem})
	}
	d, f := run.readAt(p.Subject.Written.Start), sources.get(run.File)
	if f.placers[d] == nil {
		f.placers[d] = newPlacer(d, nil, f.view)
	}
	item := d.ItemAt(p.Subject.Written.Item)
	finding := f.placers[d].problem(item, schema.Lookup{}, p.Problem.Problem, nil).in(d.File, d.Start)
	finding.Object, finding.Related = noObject, append(finding.Related, p.Elsewhere...)
	return []builtFinding{{Finding: finding, Path: run.File, Stamp: f.stamp}}
}
