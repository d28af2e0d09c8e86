package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/base"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A judge gives verdicts on the objects of one file. It belongs to one goroutine,
// and reads nothing through a Ctx, so that nobody need wait for it to stop.
type judge struct {
	view *schema.View
	// reads has the look-ups of each object, which gets a view of its own.
	reads *[]schema.Reads
	class classify.Class
	tools classify.Tools
	// renderer builds the file, if anything does.
	renderer    render.Renderer
	hasBaseline bool
	// applied is zero for an object as it is written.
	applied render.Applied
	dialect document.Dialect
	cluster *schema.Cluster
	sender
	// old is what the object at hand updates, or nil.
	old *base.Object
}

func newJudge(c *query.Ctx, path string, class classify.Class) judge {
	return judge{
		cluster: given.Cluster.Get(c), dialect: document.DialectOf(c), view: registry.View(c, path), reads: new([]schema.Reads), class: class,
		tools: classify.Installed.Get(c), renderer: render.Named(c, class.Tool), hasBaseline: hasBaseline.Get(c, query.Whole),
	}
}

// A verdict is what the cluster says of one object.
type verdict struct {
	Object
	problems []schema.Problem
	lookup   schema.Lookup
	// forTool means that a tool reads the object, and no cluster ever sees it.
	forTool bool
}

// object gives the verdict on one value that kubectl would send.
func (j judge) object(value any) verdict {
	switch {
	case j.tools.IsToolKind(schema.GVKOf(value)), classify.IsLocalConfig(value):
		return verdict{forTool: true}
	case j.marks().HideKind(value):
		return verdict{Object: Object{Skipped: SkippedUnrendered}}
	}
	if problems := checkIdentity(value); problems != nil {
		if j.class.Role == classify.Patch { // its target may say what it is
			return verdict{}
		}
		return verdict{problems: problems}
	}
	object := unknown.WithoutSOPS(value.(schema.Object)) // checkIdentity has seen to it
	if j.class.InPackage {
		object = classify.AsInstalled(object)
	}
	if j.class.Rendered {
		object = classify.WithOwnerUIDs(object)
	}
	gvk := schema.GVKOf(object)
	v := verdict{Object: Object{GVK: gvk, Name: schema.Get[string](object, "metadata", "name")}}
	v.Links, v.MayRepeat = index.LinksOf(object).Pack(), j.applied.MayBePartial || classify.IsMerged(object) || classify.IsNeverUpdated(object)
	view := j.view.Fork()
	j.old = j.before(value.(schema.Object))
	defer func() { *j.reads = append(*j.reads, view.Reads()) }() // also after a panic
	v.lookup, v.problems = j.validate(view, object)
	if len(v.lookup.Choices) > 0 {
		v.problems = j.marks().Certain(v.lookup.Choices[0].Kind, object, v.problems, func(trial schema.Object) []schema.Problem {
			_, problems := j.validate(view, trial)
			return problems
		})
		if j.applied.NeedsNamespace && v.lookup.Choices[0].Namespaced && !isLoose(v.lookup) && schema.Get[any](object, "metadata", "namespace") == nil {
			v.problems = append(v.problems, schema.Errorf(schema.CodeMissingField, schema.Path{"metadata", "namespace"}, "this %s needs a namespace, and what deploys it gives none", gvk.Kind))
		}
	}
	noteUnknownVersion(v.lookup, v.problems)
	if j.class.Sample {
		v.problems = ofSample(object, v.problems)
	} else if j.class.Fixture {
		v.problems = ofFixture(object, v.problems)
	}
	if j.class.Rendered && len(v.lookup.Choices) > 0 && classify.IsRenderedComposite(v.lookup.Choices[0].Kind, object) {
		v.problems = slices.DeleteFunc(v.problems, func(p schema.Problem) bool { return len(p.Path) == 0 || p.Path.HasPrefix("spec") })
	}
	v.Reads = view.Reads()
	var heldProblems []schema.Problem
	for _, held := range view.Held(object) {
		inner := j.held(object, held)
		v.Reads.Kinds = append(v.Reads.Kinds, inner.Reads.Kinds...)
		heldProblems = append(heldProblems, schema.Below(held.Path, schema.AtMost(schema.Warning, inner.problems))...)
	}
	switch {
	case len(v.lookup.Choices) > 0:
		if parts := v.lookup.Choices[0].Parts; parts != nil && parts.Unread != nil {
			v.Unread = parts.Unread(object)
		}
		if e := v.lookup.Choices[0].Entry; e != nil {
			v.Template = registry.SourceOf(e).File.Path
		}
	case hasCode(v.problems, schema.CodeUnknownKind):
		v.Skipped = SkippedUnknownKind
	case hasCode(v.problems, schema.CodeBrokenTemplate):
		v.Skipped = SkippedBrokenTemplate
	}
	if v.problems = append(v.problems, heldProblems...); j.class.Early && len(v.Reads.Kinds) > 0 {
		v.problems = nil
	}
	return v
}

// held gives the verdict on a manifest inside an object, as the controller that applies it would get it.
func (j judge) held(outer schema.Object, held schema.Held) verdict {
	manifest := maps.Clone(schema.Get[schema.Object](outer, held.Path...))
	if checkIdentity(manifest) != nil { // that is for the outer kind's schema to say
		return verdict{}
	}
	if metadata := maps.Clone(schema.Get[schema.Object](manifest, "metadata")); metadata["name"] == nil {
		if metadata == nil {
			metadata = schema.Object{}
		}
		metadata["name"], manifest["metadata"] = cmp.Or(held.Name, "a"), metadata
	}
	j.applied, j.sender = render.Applied{Literal: j.applied.Literal, MayBePartial: j.applied.MayBePartial || held.Partial}, sender{}
	return j.object(manifest)
}

// isLoose reports whether a kind comes from a JSON Schema, which does not say whether it has namespaces.
func isLoose(lookup schema.Lookup) bool {
	return lookup.Choices[0].Entry != nil && lookup.Choices[0].Entry.Loose
}

// noteUnknownVersion tells, with each error from a catalog's schema, that the cluster's CRD may differ.
func noteUnknownVersion(lookup schema.Lookup, problems []schema.Problem) {
	if len(lookup.Choices) == 0 || !isLoose(lookup) || !strings.Contains(lookup.Choices[0].Entry.Place, "/"+config.SchemaFolder+"/") {
		return
	}
	for i, p := range problems {
		if p.Severity == schema.Error && !p.Path.HasPrefix("metadata") {
			problems[i].Message += " (by a catalog's schema of unknown version; `crd-ls import --auto` takes the CRD from a pinned chart, and `crd-ls import` from your cluster)"
		}
	}
}

func (j judge) marks() unknown.Marks {
	return unknown.Marks{Own: j.dialect.Placeholders, None: j.applied.Literal}
}

func hasCode(problems []schema.Problem, code schema.Code) bool {
	return slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Code == code })
}
