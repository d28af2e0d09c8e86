package argo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// maxApplications ends applications that declare others under ever new names.
const maxApplications = 5000

// A discovery is all the applications whose sources are this repository, or charts.
type discovery struct {
	checkout     files.Checkout
	unrestricted bool

	applications []*application
	byRoot       map[render.Root]*application
	seen         map[uint64]bool
}

var discovered = query.Define("argo.discovered", func(c *query.Ctx, _ query.All) *discovery {
	d := &discovery{checkout: files.CheckoutOf(c), unrestricted: liftsRestrictor(c), byRoot: map[render.Root]*application{}, seen: map[uint64]bool{}}
	candidates := gitops.Candidates(c, name, applicationKind, setKind)
	declared := make([][]*application, len(candidates))
	c.Each(len(candidates), func(i int) {
		declared[i] = d.applicationsOf(c, candidates[i].Declaration, nil, candidates[i].Tentative)
	})
	// A candidate that another one applies counts only as that one builds it.
	appliers := map[string][]int{}
	for i, apps := range declared {
		for _, app := range apps {
			for path := range app.plan.reads {
				if !app.mayLackValues() {
					appliers[path] = append(appliers[path], i)
				}
			}
		}
	}
	var tops []*application
	for i, k := range candidates {
		if !slices.ContainsFunc(appliers[k.File], func(other int) bool { return candidates[other].File != k.File }) {
			tops = append(tops, declared[i]...)
		}
	}
	d.expand(c, tops)
	// What is left lies in a circle, or below a parent that cannot be built.
	applied, noted := map[string]bool{}, 0
	for i, k := range candidates {
		for _, app := range d.applications[noted:] {
			for path := range app.plan.reads {
				applied[path] = true
			}
		}
		if noted = len(d.applications); !applied[k.File] {
			d.expand(c, declared[i])
		}
	}
	d.seen = nil
	return d
})

// expand adds some applications, and all that they declare.
func (d *discovery) expand(c *query.Ctx, level []*application) {
	for len(level) > 0 && len(d.applications) < maxApplications {
		level = slices.DeleteFunc(slices.Clone(level), func(app *application) bool {
			key := query.Stamp(app.Origin.File, gitops.Digest(app.settings))
			repeated := d.seen[key]
			d.seen[key] = true
			return repeated
		})
		for _, app := range level {
			app.root = render.Root{Renderer: name, File: app.Origin.File, Name: app.settings.Name, Unconfined: d.unrestricted}
			for n := 1; app.root.Params == "" || d.byRoot[app.root] != nil; n++ {
				app.root.Params = fmt.Sprint(app.Title(), " ", n)
			}
			d.applications, d.byRoot[app.root] = append(d.applications, app), app
		}
		children := make([][]*application, len(level))
		c.Each(len(level), func(i int) { children[i] = d.childrenOf(c, level[i]) })
		level = slices.Concat(children...)
	}
}

func isDeclaration(written document.Identity) bool {
	return written.Kind == applicationKind.Kind || written.Kind == setKind.Kind
}

func (d *discovery) childrenOf(c *query.Ctx, app *application) (children []*application) {
	if !app.plan.holds(c, isDeclaration) {
		return nil
	}
	for _, o := range buildOf(c, app.settings).Objects {
		if isDeclaration(o.Origin.Object) {
			child := gitops.Declare(app.settings.finish(c, o, func(*query.Ctx) *application { return app }))
			children = append(children, d.applicationsOf(c, child, app, app.mayLackValues())...)
		}
	}
	return children
}

// applicationsOf returns those of an Application or an ApplicationSet whose sources are this repository, or charts.
func (d *discovery) applicationsOf(c *query.Ctx, declared gitops.Declaration, parent *application, isTentative bool) (apps []*application) {
	switch schema.GVKOf(declared.Manifest).GroupKind() {
	case setKind:
		for _, generated := range generate(c, d.checkout, declared) {
			if generated.refusal != nil {
				s := settings{Name: document.IdentityOf(declared.Manifest).Name, Refusal: generated.refusal}
				apps = append(apps, &application{Declaration: generated.Declaration, parent: parent, settings: s, plan: new(plan)})
				continue
			}
			apps = append(apps, d.sourcesOf(c, generated.Declaration, parent, generated.mayNotExist || isTentative)...)
		}
		return apps
	case applicationKind:
		return d.sourcesOf(c, declared, parent, isTentative)
	}
	return nil
}

func (d *discovery) sourcesOf(c *query.Ctx, declared gitops.Declaration, parent *application, mayNotExist bool) (apps []*application) {
	spec := schema.Get[schema.Object](declared.Manifest, "spec")
	var places []schema.Path
	for i := range schema.Get[[]any](spec, "sources") {
		places = append(places, schema.Path{"spec", "sources", i})
	}
	if places == nil {
		places = []schema.Path{{"spec", "source"}}
	}
	var options []string
	for _, option := range schema.Get[[]any](spec, "syncPolicy", "syncOptions") {
		options = append(options, schema.Get[string](option))
	}
	var kept []string
	for _, ignored := range schema.Get[[]any](spec, "ignoreDifferences") {
		if slices.Contains(options, "RespectIgnoreDifferences=true") {
			kept = append(kept, schema.Get[string](ignored, "kind"))
		}
	}
	for _, at := range places {
		source := schema.Get[schema.Object](declared.Manifest, at...)
		path := schema.Get[string](source, "path")
		kinship := gitops.KinshipOf(d.checkout, schema.Get[string](source, "repoURL"), schema.Get[string](source, "targetRevision"))
		isSure := kinship == gitops.Same && !mayNotExist && !unknown.HasPlaceholder(path)
		s := settings{
			Name: document.IdentityOf(declared.Manifest).Name, Source: source, At: at, Top: d.checkout.Top, Dir: gitops.Join(d.checkout.Top, path),
			Namespace: schema.Get[string](spec, "destination", "namespace"), Unrestricted: d.unrestricted, Refs: d.refsOf(spec), Tentative: mayNotExist,
			SyncOptions: options, Kept: kept,
		}
		if strings.HasPrefix(path, "/") {
			s.Refusal = new(schema.Errorf(schema.CodeBuildFailed, at.Child("path"), "Argo CD refuses an absolute path; leave out the first slash"))
		}
		if s.Pin = chartPin(source); s.Pin != nil {
			s.Dir, s.Refusal = pinned.Find(c, *s.Pin).Path, nil
			apps = append(apps, &application{Declaration: declared, parent: parent, settings: s, plan: planOf(c, s)})
			continue
		}
		isHere := path != "" && source["chart"] == nil && files.Within(files.Root(c), s.Dir)
		if isHere && kinship != gitops.Foreign && (isSure || gitops.IsEvidence(c, s.Top, path)) {
			apps = append(apps, &application{Declaration: declared, parent: parent, settings: s, plan: planOf(c, s)})
		}
	}
	return apps
}

const noRestrictor = "LoadRestrictionsNone"

// liftsRestrictor reports whether Argo CD's build options turn the load restrictor off:
// in argocd-cm, its generator, the values of its chart, or an operator's ArgoCD object.
func liftsRestrictor(c *query.Ctx) (lifts bool) {
	for _, path := range files.Matching.Get(c, name) {
		for d := range document.Open(c, path).Documents(func(text string) bool { return strings.Contains(text, noRestrictor) }) {
			schema.Walk(d.Value, func(at schema.Path, value any) {
				text, _ := value.(string)
				lifts = lifts || strings.Contains(text, noRestrictor) && strings.Contains(strings.ToLower(at.Key()+text), "buildoptions")
			})
		}
	}
	return lifts
}
