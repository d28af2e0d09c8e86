package flux

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

func releaseOf(c *query.Ctx, root render.Root) *release {
	if r := releasesByRoot.Get(c, query.Whole)[root]; r != nil {
		return r
	}
	return &release{application: new(application)} // the work was cancelled
}

// chartSettingsOf spares a release's rendering when the rest of its cluster changes.
var chartSettingsOf = query.Define("flux.chartSettings", func(c *query.Ctx, root render.Root) chartSettings {
	return releaseOf(c, root).chart
}).Stamped(gitops.Digest)

// Render implements [render.Renderer].
func (Releaser) Render(c *query.Ctx, root render.Root) *render.Output {
	s := chartSettingsOf.Get(c, root)
	built, written := &render.Output{Partial: true}, schema.Get[string](s.Template, "chart")
	switch {
	case s.Unfetched.File != "":
		return s.unfetched(c)
	case s.Dir == "":
	case helm.IsChart(c, s.Dir):
		built = s.postRender(c, s.release(c).Render(c))
	case files.Stat.Get(c, s.Dir).IsDir:
		problem := schema.Errorf(schema.CodeMissingFile, nil, "the folder %s has no %s", schema.Quote(written), helm.ChartName)
		built.Faults = []render.Fault{{Problem: problem, At: s.TemplateAt.Child("chart"), InRoot: true}}
	default:
		built.Faults = []render.Fault{{Problem: gitops.NoFolder(c, nil, written, s.Dir), At: s.TemplateAt.Child("chart"), InRoot: true}}
	}
	objects := make([]*render.Object, len(built.Objects))
	for i, o := range built.Objects {
		objects[i] = new(*settings{Spec: s.Spec}.withCommonMetadata(o))
		objects[i].SourceMap, objects[i].Namespace = releaseMap{o.SourceMap, root, s.Spec["commonMetadata"]}, s.Namespace
		if schema.Get[any](s.Spec, "install", "serverSideApply") != false && schema.Get[string](s.Spec, "upgrade", "serverSideApply") != "disabled" && !s.Open {
			objects[i].Mode = schema.ServerSide
		}
	}
	return gitops.Finish(built, objects, func(place document.Place) document.Place { return resolveInRelease(c, root, place) })
}

// postRender passes what the chart printed through each of the release's post-renderers.
func (s chartSettings) postRender(c *query.Ctx, output *render.Output) *render.Output {
	for i, renderer := range schema.Get[[]any](s.Spec, "postRenderers") {
		at, edits := inSpec.Child("postRenderers", i, "kustomize"), schema.Get[schema.Object](renderer, "kustomize")
		if len(edits) == 0 || len(output.Objects) == 0 {
			continue
		}
		output = kustomize.Over(c, output, at, func(e *kustomize.Editor) {
			if output.Partial {
				e.Lacks("the chart is not rendered whole")
			}
			e.AppendPatches(edits["patches"], at.Child("patches"))
			for j, image := range schema.Get[[]any](edits, "images") {
				e.SetNamed("images", kustomize.Strings(image, "name", "newName", "newTag", "digest"), at.Child("images", j))
			}
		})
	}
	return output
}

// resolveInRelease returns where a place in a HelmRelease, or in an object that it names, is written.
func resolveInRelease(c *query.Ctx, root render.Root, place document.Place) document.Place {
	if !strings.HasPrefix(place.File, gitops.Declared.File) {
		return place
	}
	r := releaseOf(c, root)
	d, isOther := r.others[place.File]
	if place.File = gitops.Declared.File; !isOther {
		d = r.Declaration
	}
	if d.Object == nil {
		return document.Place{}
	}
	return d.Resolve(c, place)
}

// A releaseMap leads back from an object as helm-controller applies it.
type releaseMap struct {
	render.SourceMap
	root           render.Root
	commonMetadata any
}

// Locate implements [render.SourceMap].
func (m releaseMap) Locate(c *query.Ctx, object any, p schema.Problem) (cause, base document.Place) {
	cause, base = m.SourceMap.Locate(c, object, p)
	if place, isCommon := inCommonMetadata(m.commonMetadata, p.Path); isCommon {
		cause = place
	}
	return resolveInRelease(c, m.root, cause), resolveInRelease(c, m.root, base)
}

// Describe implements [guide.Describer] for the values of a HelmRelease, or of a patch of one.
func (Releaser) Describe(c *query.Ctx, spot guide.Spot) *guide.Description {
	if schema.GVKOf(spot.Value).GroupKind() != releaseKind || !spot.Path.HasPrefix("spec", "values") {
		return nil
	}
	all, isKnown := releases.Latest(c, query.Whole) // a keystroke does not wait for builds
	if !isKnown {
		all = releases.Get(c, query.Whole)
	}
	for _, r := range all {
		if _, reads := r.reads()[spot.File]; reads && r.Origin.Object.Name == document.IdentityOf(spot.Value).Name {
			return helm.Describe(c, r.chart.Dir, spot.Path[:2])
		}
	}
	return nil
}

var releasesByRoot = query.Define("flux.releasesByRoot", func(c *query.Ctx, _ query.All) map[render.Root]*release {
	byRoot := map[render.Root]*release{}
	for _, r := range slices.Backward(releases.Get(c, query.Whole)) {
		byRoot[r.root] = r
	}
	return byRoot
})
