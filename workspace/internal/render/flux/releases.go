package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

const releaserName = "flux-helm"

var releaseKind = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}

// Releaser is the [render.Deployer] of HelmReleases.
type Releaser struct{ gitops.Tool }

// Name implements [classify.Tool].
func (Releaser) Name() string { return releaserName }

// Noun implements [render.Renderer].
func (Releaser) Noun() string { return "release" }

// Filter implements [classify.Tool].
func (Releaser) Filter() files.Filter {
	return files.Filter{Name: releaserName, Match: func(f *files.File, content string) bool {
		return f.Standing == files.Member && files.Mentions(content, releaseKind.Group+"/v2")
	}}
}

// Use implements [classify.Tool].
func (Releaser) Use(*query.Ctx, string) classify.Use { return classify.Use{} }

// Deployments implements [render.Deployer].
func (Releaser) Deployments(c *query.Ctx) (deployments []render.Deployment) {
	for _, r := range releases.Get(c, query.Whole) {
		d := render.Deployment{Root: r.root, Title: r.Title(), Reads: r.reads(), Doubtful: r.chart.Open, Apart: isApart(r.Manifest)}
		if r.chart.Dir != "" && helm.IsChart(c, r.chart.Dir) {
			d.Folder = r.chart.Dir
			maps.Copy(d.Reads, r.chart.release(c).Reads(c))
		}
		if r.cluster.entry != nil {
			d.Cluster = r.cluster.name
		}
		deployments = append(deployments, d)
	}
	return deployments
}

// A release is one HelmRelease in one cluster. It finds its source as a Kustomization does.
type release struct {
	*application
	chart chartSettings
	// others are the objects that it names, by the files that stand for them in places.
	others map[string]gitops.Declaration
}

// chartSettings are all that the output of a release depends on, besides files.
type chartSettings struct {
	Spec            schema.Object
	Name, Namespace string
	// Top is the folder of the source, and Dir that of the chart.
	Top, Dir string
	// Pin is set for a chart from elsewhere, which the release names at NamedAt. It has a Dir only if it is at hand.
	Pin     *pin.Pin
	NamedAt schema.Path
	// Unfetched is the release's origin, if its chart is not at hand. Finding the very line would take builds.
	Unfetched document.Place
	// Template is the spec of the HelmChart, which is written at TemplateAt.
	Template   schema.Object
	TemplateAt document.Place
	From       []valuesSource
	// Open means that it is not known to be applied as it is.
	Open bool
}

var releases = query.Define("flux.releases", func(c *query.Ctx, _ query.All) (all []*release) {
	applications := discovered.Get(c, query.Whole).applications
	declared := make([][]gitops.Declaration, len(applications))
	c.Each(len(applications), func(i int) { declared[i] = applications[i].objects(c, listing{kind: releaseKind.Kind}) })
	views, applied, hasEntry := map[*cluster]*cluster{}, map[string]bool{}, false
	roots, unfetched := map[render.Root]bool{}, map[string]bool{}
	add := func(d gitops.Declaration, cl *cluster, parent *application, isOpen bool) {
		if views[cl] == nil { // the cluster is shared, and a look-up writes to it
			views[cl] = new(*cl)
			views[cl].listed = map[listing][]gitops.Declaration{}
		}
		r := &release{application: &application{Declaration: d, cluster: views[cl], parent: parent}, others: map[string]gitops.Declaration{}}
		if schema.GVKOf(d.Manifest).GroupKind() != releaseKind {
			return
		}
		r.chart.Open = isOpen
		isAtHand := r.findChart(c)
		switch key := fmt.Sprint(d.Origin.File, d.Origin.Object, r.chart.Pin); {
		case isAtHand:
			r.findValues(c)
		case unfetched[key], r.chart.Template == nil && r.chart.Spec["chartRef"] == nil:
			return // that is said once, however many clusters have it
		default:
			unfetched[key], r.chart.Dir, r.chart.Unfetched = true, "", d.Origin
		}
		r.name(roots)
		all = append(all, r)
	}
	for i, app := range applications {
		hasEntry = hasEntry || app.cluster.entry != nil
		for _, d := range declared[i] {
			applied[d.Origin.File] = true
			add(d, app.cluster, app, false)
		}
	}
	none := &cluster{checkout: files.CheckoutOf(c), folder: files.Root(c)}
	for _, k := range gitops.Candidates(c, releaserName, releaseKind) {
		if !applied[k.Origin.File] {
			add(k.Declaration, none, nil, hasEntry || k.Tentative)
		}
	}
	return all
})

// other returns the place that stands for an object which the release names.
func (r *release) other(d gitops.Declaration) document.Place {
	file := fmt.Sprint(gitops.Declared.File, len(r.others))
	r.others[file], r.consulted = d, append(r.consulted, d.Origin.File)
	return document.Place{File: file}
}

// findChart reports whether the chart is to be found in this workspace, or is fetched.
func (r *release) findChart(c *query.Ctx) bool {
	s := &r.chart
	s.Spec = schema.Get[schema.Object](r.Manifest, "spec")
	s.Template, s.TemplateAt = schema.Get[schema.Object](s.Spec, "chart", "spec"), inSpec.Child("chart", "spec")
	source := referenceIn(r.Declaration, "", "chart", "spec", "sourceRef")
	if id := referenceIn(r.Declaration, "", "chartRef"); id.Kind == "HelmChart" {
		if chart, found := r.cluster.find(c, id); found {
			s.Template, s.TemplateAt, source = schema.Get[schema.Object](chart.Manifest, "spec"), r.other(chart).Child("spec"), referenceIn(chart, "", "sourceRef")
		}
	}
	if s.NamedAt = (schema.Path{"spec", "chart", "spec", "chart"}); s.Spec["chartRef"] != nil {
		s.NamedAt = schema.Path{"spec", "chartRef", "name"}
	}
	if id := referenceIn(r.Declaration, "", "chartRef"); id.Kind == ociRepository {
		return r.findPin(c, id)
	} else if source.Kind == helmRepository {
		return r.findPin(c, source)
	}
	written := schema.Get[string](s.Template, "chart")
	if written == "" || unknown.HasPlaceholder(written) || strings.HasSuffix(written, ".tgz") {
		return false
	}
	a := r.artifactOf(c, source, written)
	s.Top, s.Dir = a.Root, a.Dir
	return files.Within(files.Root(c), a.Dir) && (!a.HasMore && a.IsGit || helm.IsChart(c, a.Dir))
}

// name gives the release its name in Helm, and a root that is not taken yet.
func (r *release) name(taken map[render.Root]bool) {
	const longest, kept = 53, 40
	s, id := &r.chart, document.IdentityOf(r.Manifest)
	target := schema.Get[string](s.Spec, "targetNamespace")
	if s.Name, s.Namespace = id.Name, cmp.Or(target, id.Namespace); target != "" {
		s.Name = target + "-" + id.Name
	}
	if s.Name = cmp.Or(schema.Get[string](s.Spec, "releaseName"), s.Name); len(s.Name) > longest {
		s.Name = fmt.Sprintf("%s-%x", s.Name[:kept], sha256.Sum256([]byte(s.Name)))[:longest]
	}
	r.root = render.Root{Renderer: releaserName, File: r.Origin.File, Name: id.Name, Unconfined: r.parent != nil}
	if r.cluster.entry != nil {
		r.root.Name += " of cluster " + r.cluster.name
	}
	for n := 1; n == 1 || taken[r.root]; n++ {
		r.root.Params = fmt.Sprint(r.Title(), " ", n)
	}
	taken[r.root] = true
}
