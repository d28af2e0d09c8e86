package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// A builtSender is the sender of one build's objects.
type builtSender struct {
	sending
	pairs base.Pairs
	root  render.Root
}

func senderOfRoot(c *query.Ctx, root render.Root) builtSender {
	s := builtSender{root: root}
	if !root.Undeployed {
		s.sending = sendings.Get(c, query.Whole)
	}
	if s.Base != "" {
		s.pairs = base.OfRoot(c, root)
	}
	return s
}

// judge returns the verdict on a built object, and what it updates.
func (s builtSender) judge(c *query.Ctx, o *render.Object) (verdict, *base.Object) {
	if s.Base == "" || o.NeverUpdated || s.pairs.Same {
		if v := judgeBuilt(c, o, s.Mode, nil); s.Base == "" || o.NeverUpdated || !schema.HasErrors(v.problems) {
			return v, nil
		}
	}
	old := s.before(o)
	return judgeBuilt(c, o, s.Mode, old), old
}

// before returns what a built object updates, or nil.
func (s builtSender) before(o *render.Object) *base.Object {
	if s.Base == "" || o.NeverUpdated {
		return nil
	}
	return sender{find: func(object schema.Object) *base.Object { return s.pairs.Find(object, o.Origin.File) }}.before(schema.Get[schema.Object](o.Value()))
}

// uncompared says that objects of a build may be updates which were judged as new.
func (s builtSender) uncompared(output *render.Output) []render.Fault {
	isUnpaired := func(o *render.Object) bool {
		return s.pairs.Find(schema.Get[schema.Object](o.Value()), o.Origin.File) == nil
	}
	if !s.pairs.Partial || !slices.ContainsFunc(output.Objects, isUnpaired) {
		return nil
	}
	problem := schema.Problem{Code: schema.CodeNotBuilt, Severity: schema.Info, Message: "some objects are judged as new: at the base this cannot be built whole, or its chart is not at hand"}
	return []render.Fault{render.FaultIn(s.root.File, problem)}
}

// toChange moves the cause of a refused update to a file that has changed, as a value that is gone or derived has no place of its own.
func (s builtSender) toChange(c *query.Ctx, old *base.Object, p schema.Problem, cause, origin document.Place) document.Place {
	if p.Code != schema.CodeRefusedUpdate || cause.File == "" || base.Differs.Get(c, cause.File) && !cause.Foreign {
		return cause
	}
	if !cause.Foreign && origin.File != "" && base.Differs.Get(c, origin.File) {
		return origin
	}
	paths := []string{cause.File}
	if old != nil && old.SourceMap != nil {
		was, _ := old.Locate(base.ReaderOf(c).Ctx, old.Value(), schema.Problem{Path: p.Path})
		paths = append(paths, was.File)
	}
	paths = append(paths, s.root.File)
	for _, path := range base.Changed.Get(c, query.Whole) {
		if slices.Contains(render.Current(c).Roots(c, []string{path}), s.root) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if path != "" && files.Stat.Get(c, path).Exists() && files.StandingOf.Get(c, path) == files.Member && base.Differs.Get(c, path) {
			return document.Place{File: path, Span: new(base.FirstChange(c, path))}
		}
	}
	return cause
}
