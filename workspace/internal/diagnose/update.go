package diagnose

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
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
