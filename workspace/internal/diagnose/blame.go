package diagnose

import (
	"cmp"
	"fmt"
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
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// sourceFiles places the problems of one build in its sources, and parses each of those once. It belongs to one goroutine.
type sourceFiles struct {
	c      *query.Ctx
	open   map[string]*sourceFile
	sender builtSender
}

type sourceFile struct {
	*document.File
	class   classify.Class
	stamp   uint64
	room    *quota
	view    *schema.View
	placers map[*document.Document]*placer
}

func (s *sourceFiles) get(path string) *sourceFile {
	if s.open[path] == nil {
		f := document.Open(s.c, path)
		s.open[path] = &sourceFile{
			File: f, class: classOfSource.Get(s.c, path), stamp: files.Content.Get(s.c, path).Stamp(),
			room: quotaFor(f.Text, hasBaseline.Get(s.c, query.Whole)), view: registry.View(s.c, path), placers: map[*document.Document]*placer{},
		}
	}
	return s.open[path]
}

// recordReads notes the kinds that fixes were written from.
func (s *sourceFiles) recordReads() {
	for _, path := range schema.SortedKeys(s.open) {
		registry.Record(s.c, s.open[path].view.Reads())
	}
}

// classOfSource is the class of a file, without being stale when the file is opened.
var classOfSource = query.DefineProbe("diagnose.classOfSource", func(c *query.Ctx, path string) classify.Class {
	class := classify.Of.Get(c, path)
	class.Open = false
	return class
}, query.StampOf)

// isRenderedFirst reports whether the build that we made is not the one that counts, as a template engine comes first.
func (f *sourceFile) isRenderedFirst(refusal *schema.Problem) bool {
	if refusal != nil {
		return refusal.Code != schema.CodeDuplicateKey && classify.IsTextTemplate(f.File)
	}
	return f.class.AwaitsRendering(f.Text)
}

type sourceObject struct {
	file string
	document.Identity
}

// blame puts each problem of a built object on the place that caused it.
func (s *sourceFiles) blame(o *render.Object, old *base.Object, value schema.Object, problems []check.Problem) (findings []builtFinding) {
	secretPaths, own, others := secret.Paths(value), secret.Of(value), o.Secrets()
	causes, origins := make([]document.Place, len(problems)), make([]document.Place, len(problems))
	missing := map[sourceObject][]schema.Problem{}
	for i, p := range problems {
		if causes[i], origins[i] = o.Locate(s.c, value, p.Problem); p.Code == schema.CodeMissingField && causes[i].Inner == nil {
			lacking := sourceObject{causes[i].File, causes[i].Object}
			p.Path = causes[i].Path
			missing[lacking] = append(missing[lacking], p.Problem)
		}
	}
	for i, p := range problems {
		cause, origin := s.sender.toChange(s.c, old, p.Problem, causes[i], origins[i]), origins[i]
		all := missing[sourceObject{cause.File, cause.Object}]
		if isExcused := cause.Foreign && !p.OfCluster; isExcused && p.Severity == schema.Warning { // nobody here can mend it
			continue
		} else if isExcused { // its authors have tried it, with a tool that may be more lenient
			p.Severity, p.Suggestion = max(p.Severity, schema.Warning), ""
		}
		if cause.File == "" || !s.get(cause.File).room.take(findingSort{code: p.Code, severity: p.Severity, limit: p.Limit}) {
			continue
		}
		found := s.place(cause, value, p.Problem, all)
		found.Field, found.InRoot = p.Path.String(), p.Severity != schema.Info
		found.Base = document.Location{Path: origin.File, Range: s.place(origin, value, p.Problem, missing[sourceObject{origin.File, origin.Object}]).Range}
		found.Related = append(found.Related, p.Elsewhere...)
		if origin.File != cause.File || origin.Note != "" {
			found.Related = append(found.Related, document.Related{Location: found.Base, Message: cmp.Or(origin.Note, "it changes this object")})
		}
		if slices.ContainsFunc(secretPaths, func(at schema.Path) bool { return p.Path.HasPrefix(at...) || at.HasPrefix(p.Path...) }) {
			found.Secret = true
			found.hide(own)
		}
		found.hide(others)
		// A part of a secret may have been copied to where it is not written.
		if built, _ := p.Path.Find(value); others.Holds(textOf(built)) && !s.writtenAt(cause).Holds(textOf(built)) {
			copied := new(secret.Texts)
			copied.AddValue(built)
			found.hide(copied)
		}
		if found.Secret {
			found.hide(s.writtenAt(cause))
		}
		found.Secret = found.Secret || secretPaths != nil && origin.File != cause.File // a patch may have its data on the same line
		findings = append(findings, found)
	}
	return findings
}

// placeFault puts a fault of the build itself at its place.
func (s *sourceFiles) placeFault(fault render.Fault) builtFinding {
	if fault.Path = fault.At.Path; fault.At.Inner != nil {
		fault.Path = fault.At.Inner
	}
	found := s.place(fault.At, nil, fault.Problem, nil)
	found.Field, found.Unreadable, found.InRoot, found.Idle = fault.At.Path.String(), fault.Unreadable, fault.InRoot, fault.Idle
	if found.Secret = found.Secret || fault.Secret; fault.Entry.File != "" {
		entry := s.place(fault.Entry, nil, schema.Problem{}, nil)
		found.Related = append(found.Related, document.Related{Location: document.Location{Path: entry.Path, Range: entry.Range}, Message: cmp.Or(fault.Entry.Note, "it is listed here")})
	}
	return found
}

// textOf returns a string or a number as text, and anything else as "".
func textOf(value any) string {
	switch value.(type) {
	case string, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// writtenAt returns what is written at a place, which may be spelt otherwise than what is built from it.
func (s *sourceFiles) writtenAt(at document.Place) *secret.Texts {
	texts := new(secret.Texts)
	if d, item, ok := s.get(at.File).Find(at.Object); ok && at.Inner == nil && at.Span == nil {
		if place := d.Find(item.Path.Child(at.Path...)); place.Exact {
			texts.Add(place.Value.Text)
		}
	}
	return texts
}

// place puts a problem of a built value, or of a build file if that is nil, at a place.
// missing has the fields that the object there lacks.
func (s *sourceFiles) place(at document.Place, built any, p schema.Problem, missing []schema.Problem) builtFinding {
	f := s.get(at.File)
	found := builtFinding{Finding: Finding{Severity: p.Severity, Code: p.Code, Message: p.Message}, Path: at.File, Stamp: f.stamp}
	if at.Span != nil {
		found.Finding = inTemplate(f.Text, *at.Span, built, p).in(f.File, 0)
	} else if d, item, ok := f.Find(at.Object); ok {
		if f.placers[d] == nil {
			f.placers[d] = newPlacer(d, f.class.Format(s.c), f.view)
		}
		moved, lacksQuotes := schema.Problem{Path: at.Path, Severity: p.Severity, Code: p.Code, Message: p.Message}, false
		if !at.Foreign {
			moved, lacksQuotes = toSource(at, d, item, built, p, document.DialectOf(s.c))
		}
		placed := f.placers[d].problem(item, schema.Lookup{}, moved, missing)
		if lacksQuotes && placed.fixes == nil {
			placed.fixes = quote(placed.span, "")
		}
		found.Finding = placed.in(f.File, d.Start)
	} else {
		found.Secret = true // nothing is known of its first line
	}
	if found.Object = noObject; at.Note != "" {
		found.Message += " (" + at.Note + ")"
	}
	if p.Code == schema.CodeUnknownKind {
		found.Unknown, found.Limit = unknownKind(built, p), p.Limit
	}
	return found
}

func newSourceFiles(c *query.Ctx) *sourceFiles {
	return &sourceFiles{c: c, open: map[string]*sourceFile{}}
}
