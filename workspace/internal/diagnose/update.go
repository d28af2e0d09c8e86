package diagnose

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// A sending is what the settings say of how objects reach the cluster.
type sending struct {
	Mode schema.Mode
	// Base is the commit that has what they update, if there is one.
	Base string
}

// isApply reports whether objects are applied, and not simply created.
func (s sending) isApply() bool { return s.Mode != schema.Create && (s.Mode != "" || s.Base != "") }

var sendings = query.DefineProbe("diagnose.sending", func(c *query.Ctx, _ query.All) sending {
	return sending{given.Settings.Get(c).Apply, base.Commit.Get(c, query.Whole)}
}, func(s sending) uint64 { return query.Stamp(string(s.Mode), s.Base) })

// A sender makes the requests for the objects of one file or build. The zero sender creates them.
type sender struct {
	mode schema.Mode
	// find is nil without a base.
	find   func(schema.Object) *base.Object
	reader base.Reader
	// onlySpares means that a build has the last word, so that the request may only take errors away.
	onlySpares bool
}

// senderOfFile returns that of the objects as they are written.
func senderOfFile(c *query.Ctx, path string, class classify.Class) sender {
	how := sendings.Get(c, query.Whole)
	if how == (sending{}) || class.Fixture || class.Rendered || class.Undeployed || class.IsPatch() {
		return sender{}
	}
	s := sender{mode: how.Mode, onlySpares: class.Role >= classify.Resource || class.Deployed}
	if how.Base != "" {
		pairs := base.OfFile(c, path)
		s.find, s.reader = func(object schema.Object) *base.Object { return pairs.Find(object, path) }, base.ReaderOf(c)
	}
	return s
}

// before returns what an object updates, or nil.
func (s sender) before(object schema.Object) *base.Object {
	if s.find == nil || classify.IsNeverUpdated(object) {
		return nil
	}
	old := s.find(object)
	if old != nil && bytes.Contains(old.JSON, []byte("hook-delete-policy")) { // it has been deleted after its run
		return nil
	}
	return old
}

// send returns the verdict on the request that takes an object, or a trial of it, to the cluster.
func (j judge) send(view *schema.View, object schema.Object) (schema.Lookup, []schema.Problem) {
	request := schema.Request{Mode: cmp.Or(j.mode, j.applied.Mode), Normalized: j.applied.Normalized, Replaces: j.applied.Replaces}
	var old schema.Object
	if j.old != nil {
		old = schema.Get[schema.Object](j.old.Value())
		now, _ := view.Resolve(schema.GVKOf(object))
		request.Old = j.marks().Aligned(now, old, object)
		if now != nil && (now.Definition != nil || old["apiVersion"] != object["apiVersion"]) {
			request.OldKind = j.reader.KindOf(j.old, schema.GVKOf(old))
		}
	}
	if j.onlySpares {
		return spare(view, object, request)
	}
	lookup, problems := view.Apply(object, request)
	for i, p := range problems {
		if p.Code == schema.CodeRefusedUpdate {
			problems[i].Message = j.hideOld(old, p.Message) + j.wayOut(object)
		}
	}
	return lookup, problems
}

// spare returns those problems of a create that a request has too.
func spare(view *schema.View, object schema.Object, request schema.Request) (schema.Lookup, []schema.Problem) {
	lookup, created := view.Validate(object)
	if !schema.HasErrors(created) {
		return lookup, created
	}
	lookup, sent := view.Apply(object, request)
	return lookup, slices.DeleteFunc(sent, func(p schema.Problem) bool {
		return !slices.ContainsFunc(created, func(q schema.Problem) bool { return q.Code == p.Code && q.Path.Equal(p.Path) })
	})
}

func (j judge) hideOld(old schema.Object, message string) string {
	if j.old.SourceMap != nil {
		message = j.old.Secrets().HideQuoted(message)
	}
	return secret.Of(old).HideQuoted(message)
}

func (j judge) wayOut(object schema.Object) string {
	_, outline := j.cluster.Outline(object)
	switch kind := schema.GVKOf(object).Kind; {
	case outline.Claims != nil:
		return "; keep what it had, or define a new kind, since recreating this one deletes its instances"
	case kind == "PersistentVolumeClaim" || kind == "PersistentVolume":
		return "; give it a new name and move the data, which recreating it may delete"
	}
	return "; give it a new name, or to recreate it " + cmp.Or(j.applied.Recreation, "delete it first")
}

// changedFrom returns the Before of a check's pass.
func changedFrom(old *base.Object, now []byte, isRefused bool) *base.Object {
	if old == nil || isRefused || bytes.Equal(old.JSON, now) {
		return nil
	}
	return old
}

// writtenBefore is [changedFrom] for an object of a file.
func writtenBefore(c *query.Ctx, key fileKey, number int, value func() schema.Object) *base.Object {
	s := senderOfFile(c, key.Path, key.class(c))
	if s.find == nil || !base.Differs.Get(c, key.Path) {
		return nil
	}
	isRefused := slices.ContainsFunc(fileReports.Get(c, key).Findings, func(f Finding) bool { return f.Object == number && f.Code == schema.CodeRefusedUpdate })
	encoded, _ := json.Marshal(value()) // it came from JSON
	return changedFrom(s.before(value()), encoded, isRefused)
}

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
