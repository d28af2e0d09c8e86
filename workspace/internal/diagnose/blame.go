package diagnose

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// sourceFiles places the problems of one build in its sources, and parses each of those once. It belongs to one goroutine.
type sourceFiles struct {
	c    *query.Ctx
	open map[string]*sourceFile
}

type sourceFile struct {
	*document.File
	class   classify.Class
	stamp   uint64
	room    *quota
	placers map[*document.Document]*placer
}

func (s *sourceFiles) get(path string) *sourceFile {
	if s.open[path] == nil {
		f := document.Open(s.c, path)
		s.open[path] = &sourceFile{f, classOfSource.Get(s.c, path), files.Content.Get(s.c, path).Stamp(), quotaFor(f.Text), map[*document.Document]*placer{}}
	}
	return s.open[path]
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

// blame puts each problem of a built object on the place that caused it.
func (s *sourceFiles) blame(o *render.Object, value schema.Object, problems []check.Problem) (findings []builtFinding) {
	secretPaths, own, others := secret.Paths(value), secret.Of(value), o.Secrets()
	for _, p := range problems {
		cause, base := o.Locate(value, p.Path)
		if !s.get(cause.File).room.take(findingSort{code: p.Code, severity: p.Severity, limit: p.Limit}) {
			continue
		}
		found := s.place(cause, value, p.Problem)
		found.Field, found.InRoot = p.Path.String(), true
		found.Base = document.Location{Path: base.File, Range: s.place(base, value, p.Problem).Range}
		found.Related = append(found.Related, p.Elsewhere...)
		if base.File != cause.File {
			found.Related = append(found.Related, document.Related{Location: found.Base, Message: "it changes this object"})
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
		found.Secret = found.Secret || secretPaths != nil && base.File != cause.File // a patch may have its data on the same line
		findings = append(findings, found)
	}
	return findings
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
	if d, item, ok := s.get(at.File).Find(at.Object); ok && at.Inner == nil {
		if place := d.Find(item.Path.Child(at.Path...)); place.Exact {
			texts.Add(place.Value.Text)
		}
	}
	return texts
}

// place puts a problem of a built value, or of a build file if that is nil, at a place.
func (s *sourceFiles) place(at document.Place, built any, p schema.Problem) builtFinding {
	f := s.get(at.File)
	found := builtFinding{Finding: Finding{Severity: p.Severity, Code: p.Code, Message: p.Message}, Path: at.File, Stamp: f.stamp}
	if d, item, ok := f.Find(at.Object); ok {
		if f.placers[d] == nil {
			f.placers[d] = newPlacer(d, f.class.Format(s.c), nil)
		}
		found.Finding = f.placers[d].problem(item, schema.Lookup{}, movedTo(at, item, built, p, given.Cluster.Get(s.c)), nil).in(f.File, d.Start)
	} else {
		found.Secret = true // nothing is known of its first line
	}
	found.Object = noObject
	return found
}

// movedTo returns a problem of a built value as a problem of the item that a place is in.
func movedTo(at document.Place, item document.Item, built any, p schema.Problem, cluster *schema.Cluster) schema.Problem {
	if at.Inner != nil {
		p.Path, p.Related, p.Expected, p.Suggestion = at.Inner, nil, "", ""
		var within *schema.Range
		inline := document.NewFile("", schema.Get[string](item.Value, at.Path...), cluster)
		if d, _, ok := inline.Find(at.InnerObject); ok {
			span, _ := d.Blame(p)
			within = &schema.Range{Start: d.Start + span.Start, End: d.Start + span.End}
		}
		p.Path, p.OnKey, p.Within = at.Path, false, within
		return p
	}
	if at.Path.Key() != p.Path.Key() { // the value is written there, and the key elsewhere
		p.OnKey, p.Expected = false, ""
	}
	// A suggestion replaces what is written, which must be what was built.
	if !p.OnKey && !reflect.DeepEqual(schema.Get[any](item.Value, at.Path...), schema.Get[any](built, p.Path...)) {
		p.Suggestion = ""
	}
	p.Path, p.Related = at.Path, nil
	return p
}
