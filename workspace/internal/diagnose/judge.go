package diagnose

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A judge gives verdicts on the objects of one file. It belongs to one goroutine,
// and reads nothing through a Ctx, so that nobody need wait for it to stop.
type judge struct {
	cluster *schema.Cluster
	view    *schema.View
	// reads has the look-ups of each object, which gets a view of its own.
	reads *[]schema.Reads
	class classify.Class
	tools classify.Tools
	// renderer builds the file, if anything does.
	renderer    render.Renderer
	hasBaseline bool
}

func newJudge(c *query.Ctx, path string, class classify.Class) judge {
	return judge{
		cluster: given.Cluster.Get(c), view: registry.View(c, path), reads: new([]schema.Reads), class: class,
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
	case j.tools.IsToolKind(schema.GVKOf(value)):
		return verdict{forTool: true}
	case unknown.HidesKind(value):
		return verdict{Object: Object{Skipped: SkippedUnrendered}}
	}
	if problems := checkIdentity(value); problems != nil {
		if j.class.Role == classify.Patch { // its target may say what it is
			return verdict{}
		}
		return verdict{problems: problems}
	}
	object := unknown.WithoutSOPS(value.(schema.Object)) // checkIdentity has seen to it
	gvk := schema.GVKOf(object)
	v := verdict{Object: Object{GVK: gvk, Name: schema.Get[string](object, "metadata", "name")}}
	view := j.view.Fork()
	defer func() { *j.reads = append(*j.reads, view.Reads()) }() // also after a panic
	v.lookup, v.problems = j.validate(view, object)
	if len(v.lookup.Choices) > 0 {
		v.problems = unknown.Certain(v.lookup.Choices[0].Kind, object, v.problems, func(trial schema.Object) []schema.Problem {
			_, problems := j.validate(view, trial)
			return problems
		})
	}
	if j.class.Fixture {
		v.problems = ofFixture(object, v.problems)
	}
	v.Reads = view.Reads()
	switch {
	case len(v.lookup.Choices) > 0:
		if e := v.lookup.Choices[0].Entry; e != nil {
			v.Template = registry.SourceOf(e).File.Path
		}
	case hasCode(v.problems, schema.CodeUnknownKind):
		v.Skipped = SkippedUnknownKind
	case hasCode(v.problems, schema.CodeBrokenTemplate):
		v.Skipped = SkippedBrokenTemplate
	}
	if j.class.Early && len(v.Reads.Kinds) > 0 {
		v.problems = nil
	}
	return v
}

func hasCode(problems []schema.Problem, code schema.Code) bool {
	return slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.Code == code })
}
