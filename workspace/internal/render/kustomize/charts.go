package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
)

const chartsField = "helmCharts"

// chartFolder returns where kustomize looks for the chart of an entry, or "" if it would have to pull it.
func chartFolder(c *query.Ctx, dir string, kustomization, entry any) string {
	text := func(key string) string { return schema.Get[string](entry, key) }
	home := reference{Target: cmp.Or(schema.Get[string](kustomization, "helmGlobals", "chartHome"), "charts")}.in(dir)
	if text("repo") != "" && text("version") != "" {
		home = filepath.Join(home, text("name")+"-"+text("version"))
	}
	if chart := filepath.Join(home, text("name")); text("name") != "" && files.Within(files.Root(c), chart) && helm.IsChart(c, chart) {
		return chart
	}
	return ""
}

func chartPin(entry any) (p pin.Pin, isRemote bool) {
	text := func(key string) string { return schema.Get[string](entry, key) }
	return pin.ForChart(text("repo"), text("name"), text("version")), text("repo") != "" && text("name") != ""
}

// chartAtHand is [chartFolder], or else the fetched chart.
func chartAtHand(c *query.Ctx, dir string, kustomization, entry any) string {
	folder := chartFolder(c, dir, kustomization, entry)
	if p, isRemote := chartPin(entry); folder == "" && isRemote {
		return pinned.Find(c, p).Path
	}
	return folder
}

// followChart renders an entry of helmCharts as kustomize would have the helm program do.
func followChart(c *query.Ctx, st *step) {
	f, entry := st.folder, schema.Get[schema.Object](st.item)
	at, text := document.Place{File: f.file, Path: st.at}, func(key string) string { return schema.Get[string](entry, key) }
	r := helm.Release{
		Chart: chartFolder(c, f.dir, f.spec, entry), At: at.Child("name"),
		Name: text("releaseName"), NameAt: at.Child("releaseName"), Namespace: text("namespace"), NamespaceAt: at.Child("namespace"),
		KubeVersion: text("kubeVersion"), WithCRDs: entry["includeCRDs"] == true, SkipsTests: entry["skipTests"] == true, SkipsHooks: entry["skipHooks"] == true,
	}
	if r.Namespace == "" {
		r.Namespace, r.NamespaceAt = schema.Get[string](f.spec, "namespace"), document.Place{File: f.file, Path: schema.Path{"namespace"}}
	}
	if p, isRemote := chartPin(entry); r.Chart == "" && isRemote {
		if r.Chart = st.find(c, p, st.at.Child("name"), true); r.Chart == "" {
			return
		}
	} else if r.Chart == "" {
		st.leaveOut(st.at[:1], true, "it renders a Helm chart that is not in this workspace")
		return
	} else if p.HasCopy = true; isRemote {
		st.pins = append(st.pins, p)
	}
	for _, version := range schema.Get[[]any](entry, "apiVersions") {
		r.APIVersions = append(r.APIVersions, fmt.Sprint(version))
	}
	addFile := func(named ...any) {
		switch written := schema.Get[string](entry, named...); {
		case isRemote(written):
			r.AddUnknown("")
		case written != "":
			r.AddFile(c, reference{Target: written}.in(f.dir), at.Child(named...))
		}
	}
	switch merge := text("valuesMerge"); {
	case merge == "merge": // the file wins, and without one the chart's own does
		r.AddObject(entry["valuesInline"], at.Child("valuesInline"))
		if own := filepath.Join(r.Chart, engine.ValuesName); text("valuesFile") == "" && files.Stat.Get(c, own).Exists() {
			r.AddFile(c, own, at)
		}
		addFile("valuesFile")
	case merge == "replace" && entry["valuesInline"] != nil:
		r.AddObject(entry["valuesInline"], at.Child("valuesInline"))
	default:
		addFile("valuesFile")
		r.AddObject(entry["valuesInline"], at.Child("valuesInline"))
	}
	for i := range schema.Get[[]any](entry, "additionalValuesFiles") {
		addFile("additionalValuesFiles", i)
	}
	st.reads = r.Reads(c)
	if st.take(r.Render(c)); st.given.Partial {
		f.gaps = append(f.gaps, gap{at: st.at, reason: "its chart is not rendered whole", adds: true})
	}
}

// take makes a step bring in objects that no file holds.
func (st *step) take(given *render.Output) {
	f := st.folder
	file := fmt.Sprintf(".objects-%s.yaml", st.at)
	st.given, st.item, st.resources = given, file, filepath.Join(f.dir, file)
	st.source, f.links[st.resources] = &source{origins: map[string]*origin{}}, files.Info{Resolved: st.resources}
	for i, o := range given.Objects {
		one := newSource(fmt.Sprintf("%s#%d", st.resources, i), o.JSON)
		for id, from := range one.origins {
			from.Place, from.given = o.Origin, o
			st.source.origins[id] = from
		}
		if one.err == nil {
			st.source.ids, st.source.text = append(st.source.ids, one.ids...), append(st.source.text, one.text...)
		} else { // it is judged as it is
			st.refused = append(st.refused, o)
		}
	}
	st.origins = st.source.origins
}

// addGiven adds to an output what is known of the objects that steps were given.
func (p *Plan) addGiven(output *render.Output) {
	for _, st := range p.steps {
		if output.Pins = append(output.Pins, st.pins...); st.given == nil {
			continue
		}
		output.Pins = append(output.Pins, st.given.Pins...)
		if i := slices.Index(output.Built, st.resources); i >= 0 {
			output.Built = slices.Sorted(slices.Values(slices.Concat(output.Built[:i], output.Built[i+1:], st.given.Built)))
			for _, o := range st.refused { // copies, since other builds share the step
				output.Objects = append(output.Objects, new(*o))
			}
		}
		output.Faults, output.Effective = append(output.Faults, st.given.Faults...), append(output.Effective, st.given.Effective...)
	}
}

// Over returns what a kustomization that lists only some objects builds. at is the place that asks for it.
func Over(c *query.Ctx, given *render.Output, at document.Place, edit func(*Editor)) *render.Output {
	output := NewPlan(c, Options{Dir: files.Root(c), Generated: &at, MayBeEmpty: true, Unfilled: true, Edit: edit, given: given}).Build(c)
	output.Partial = output.Partial || given.Partial
	return output
}

// Describe implements [guide.Describer] for valuesInline, and for the files that an entry of helmCharts names.
func (Renderer) Describe(c *query.Ctx, spot guide.Spot) *guide.Description {
	if isKustomizationFile(spot.File) && spot.Path.HasPrefix(chartsField, schema.Any, "valuesInline") {
		return helm.Describe(c, chartAtHand(c, filepath.Dir(spot.File), spot.Value, schema.Get[any](spot.Value, spot.Path[:2]...)), spot.Path[:3])
	}
	for _, file := range GraphOf(c).users[spot.File] {
		k := listings.Get(c, file)
		for _, t := range k.targets {
			if t.named == spot.File && t.Path.HasPrefix(chartsField) {
				return helm.Describe(c, chartAtHand(c, filepath.Dir(file), k.value, schema.Get[any](k.value, t.Path[:2]...)), nil)
			}
		}
	}
	return nil
}
