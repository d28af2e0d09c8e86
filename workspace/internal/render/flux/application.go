package flux

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// An application is one Kustomization in one cluster.
type application struct {
	gitops.Declaration
	cluster *cluster
	parent  *application

	root     render.Root
	settings settings
	// plan is nil if its folder is not in this workspace.
	plan *kustomize.Plan
	// definitions say where its variables are set, and consulted has the files of its source and of those.
	definitions map[string]definition
	consulted   []string
	// mayHideChildren means that it builds Kustomizations which are not known, or may.
	mayHideChildren bool
}

// settings are all that the output of an application depends on, besides files. They hold no places.
type settings struct {
	Spec      schema.Object
	Artifact  artifact
	Variables variables
	// Certain means that nothing outside the repository changes the spec or the files.
	Certain bool
	// Problems have paths in the declaration.
	Problems []schema.Problem
}

// settle works out the application's settings from what its cluster knows so far.
func (app *application) settle(c *query.Ctx) {
	cl, s := app.cluster, &app.settings
	app.root = render.Root{Renderer: name, File: app.Origin.File, Params: cl.name + " " + app.Title(), Unconfined: true}
	switch {
	case cl.entry != nil:
		app.root.Noun, app.root.Name = "cluster", cl.name
	case cl.hasSiblings:
		app.root.Noun, app.root.Name = "cluster", clusterName(c, cl.folder)
	default:
		app.root.Name = document.IdentityOf(app.Manifest).Name
	}
	s.Spec = schema.Get[schema.Object](app.Manifest, "spec")
	s.Artifact = app.findArtifact(c)
	s.Certain = app.Literal && s.Artifact.IsGit && !s.Artifact.HasMore // an OCI artifact may be changed as it is pushed
	s.Variables = app.findVariables(c)
	_, hasSource := cl.find(c, referenceIn(app.Declaration, "", "sourceRef"))
	app.mayHideChildren = hasSource || s.Artifact.Dir != "" // until its folder is found
}

// children returns the Kustomizations that the application applies.
func (app *application) children(c *query.Ctx) (children []*application) {
	if app.settings.Artifact.isFolder(c) {
		app.plan = planOf(c, app.settings)
		app.mayHideChildren = app.plan.Holds(listing{kind: kustomizationKind.Kind}.mayBe) && buildOf(c, app.settings).Partial
	}
	for _, d := range app.objects(c, listing{kind: kustomizationKind.Kind}) {
		if schema.GVKOf(d.Manifest).GroupKind() == kustomizationKind {
			children = append(children, &application{Declaration: d, cluster: app.cluster, parent: app})
		}
	}
	return children
}

// objects returns what the application applies of a kind.
func (app *application) objects(c *query.Ctx, wanted listing) (found []gitops.Declaration) {
	if app.plan == nil || !app.plan.Holds(wanted.mayBe) {
		return nil
	}
	built := slices.DeleteFunc(slices.Clone(buildOf(c, app.settings).Objects), func(o *render.Object) bool {
		return o.Origin.Object.Kind != "" && !wanted.mayBe(o.Origin.Object) || o.Refusal != nil
	})
	s := app.settings
	s.Variables = s.Variables.withoutSecrets()                                     // paths and names are written to the cache
	objects, _ := s.finish(c, built, func(*query.Ctx) *application { return app }) // the application's own build says why not
	for _, o := range objects {
		if d := gitops.Declare(o); d.Manifest["kind"] == wanted.kind {
			found = append(found, d)
		}
	}
	return found
}

// reads returns the files of its build, and those that its declaration is made from.
func (app *application) reads() map[string]classify.Role {
	reads := map[string]classify.Role{}
	for a := app; a != nil; a = a.parent {
		for _, path := range append(slices.Clip(a.consulted), a.Origin.File) {
			reads[path] = max(reads[path], classify.Plain)
		}
		if a.plan == nil {
			continue
		}
		for path, role := range a.plan.Reads() {
			switch {
			case a == app && role == classify.Resource && app.settings.alters():
				reads[path] = classify.Base
			case a == app:
				reads[path] = role
			case role != classify.Resource:
				reads[path] = max(reads[path], classify.Plain)
			}
		}
	}
	return reads
}
