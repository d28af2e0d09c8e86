package flux

import (
	"cmp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// referenceIn returns the object that is named at a path of a spec. Without a kind, that is written there too.
func referenceIn(d gitops.Declaration, kind string, at ...any) document.Identity {
	text := func(key string) string { return schema.Get[string](schema.Get[any](d.Manifest["spec"], at...), key) }
	return document.Identity{Kind: cmp.Or(kind, text("kind")), Name: text("name"), Namespace: cmp.Or(text("namespace"), document.IdentityOf(d.Manifest).Namespace)}
}

// danglingReferences warns of the source and the dependencies of an application that its cluster lacks.
func (cl *cluster) danglingReferences(c *query.Ctx, app *application, known []document.Identity, needs dependencies) (problems []schema.Problem) {
	for i := range schema.Get[[]any](app.Manifest, "spec", "dependsOn") {
		id := referenceIn(app.Declaration, kustomizationKind.Kind, "dependsOn", i)
		problems = append(problems, cl.dangling(schema.Path{"spec", "dependsOn", i}, id, known)...)
		if needs.waitsFor(id, document.IdentityOf(app.Manifest), map[document.Identity]bool{}) {
			problems = append(problems, schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"spec", "dependsOn", i, "name"}, "this leads back to the Kustomization itself, so it is never applied"))
		}
	}
	problems = append(problems, cl.misspeltVariables(c, app)...)
	id := referenceIn(app.Declaration, "", "sourceRef")
	if _, isDefined := cl.find(c, id); !isDefined && app.settings.Artifact.Dir == "" && id != cl.ownSource() && id.Kind != "" {
		problems = append(problems, cl.dangling(schema.Path{"spec", "sourceRef"}, id, cl.identities(c, id.Kind))...)
	}
	return problems
}

// dependencies say what each Kustomization of a cluster depends on.
type dependencies map[document.Identity][]document.Identity

func (cl *cluster) dependencies() dependencies {
	needs := dependencies{}
	for _, app := range cl.applications {
		id := document.IdentityOf(app.Manifest)
		for i := range schema.Get[[]any](app.Manifest, "spec", "dependsOn") {
			needs[id] = append(needs[id], referenceIn(app.Declaration, kustomizationKind.Kind, "dependsOn", i))
		}
	}
	return needs
}

// waitsFor reports whether one Kustomization is another, or depends on it.
func (needs dependencies) waitsFor(id, other document.Identity, seen map[document.Identity]bool) bool {
	if id == other || seen[id] {
		return id == other
	}
	seen[id] = true
	return slices.ContainsFunc(needs[id], func(next document.Identity) bool { return needs.waitsFor(next, other, seen) })
}

// misspeltVariables warns of a source of variables that is one slip from an object of the cluster. Most absent ones are made elsewhere.
func (cl *cluster) misspeltVariables(c *query.Ctx, app *application) (problems []schema.Problem) {
	for i, written := range schema.Get[[]any](app.Manifest, "spec", "postBuild", "substituteFrom") {
		id := referenceIn(app.Declaration, "", "postBuild", "substituteFrom", i)
		if _, isDefined := cl.find(c, id); isDefined || schema.Get[bool](written, "optional") || unknown.HasPlaceholder(id.Name) {
			continue
		}
		var names []string
		for _, other := range cl.applications {
			if other.plan != nil {
				names = append(names, other.plan.Names(id.Kind)...)
			}
		}
		problem := schema.Warningf(schema.CodeUnresolvedReference, schema.Path{"spec", "postBuild", "substituteFrom", i, "name"}, "no %s is named %s", id.Kind, schema.Quote(id.Name))
		if problem = problem.Suggest(id.Name, names); problem.Suggestion != "" && !slices.Contains(names, id.Name) {
			problem.Certain = false
			problems = append(problems, problem)
		}
	}
	return problems
}

// ownSource returns that of the entry, which need not be defined in the repository.
func (cl *cluster) ownSource() document.Identity {
	if cl.entry == nil {
		return document.Identity{}
	}
	return referenceIn(cl.entry.Declaration, "", "sourceRef")
}

// identities returns those of the cluster's objects of a kind.
func (cl *cluster) identities(c *query.Ctx, kind string) (ids []document.Identity) {
	if own := cl.ownSource(); own.Kind == kind {
		ids = append(ids, own)
	}
	switch kind {
	case kustomizationKind.Kind:
		for _, app := range cl.applications {
			ids = append(ids, document.IdentityOf(app.Manifest))
		}
		return ids
	case externalArtifact:
		for _, generator := range cl.list(c, listing{kind: artifactGenerator}) {
			for _, made := range schema.Get[[]any](generator.Manifest, "spec", "artifacts") {
				ids = append(ids, document.Identity{Kind: kind, Namespace: document.IdentityOf(generator.Manifest).Namespace, Name: schema.Get[string](made, "name")})
			}
		}
	}
	for _, d := range cl.list(c, listing{kind: kind}) {
		ids = append(ids, document.IdentityOf(d.Manifest))
	}
	return ids
}

// dangling needs evidence: all of the cluster is known, or the name is one slip from another.
func (cl *cluster) dangling(at schema.Path, id document.Identity, known []document.Identity) []schema.Problem {
	if slices.Contains(known, id) || id.Name == "" || unknown.HasPlaceholder(id.Name+id.Namespace) {
		return nil
	}
	var names []string
	elsewhere := ""
	for _, other := range known {
		if names = append(names, other.Name); other.Name == id.Name {
			elsewhere = other.Namespace
		}
	}
	problem := schema.Warningf(schema.CodeUnresolvedReference, at.Child("name"), "no %s is named %s", id.Kind, schema.Quote(id.Name))
	switch {
	case slices.Contains(names, id.Name) && cl.entry == nil: // whoever applies them may set their namespaces
		return nil
	case slices.Contains(names, id.Name):
		problem.Message += " in the namespace " + schema.Quote(id.Namespace) + "; there is one in " + schema.Quote(elsewhere)
	default:
		problem = problem.Suggest(id.Name, names)
	}
	if problem.Certain = false; problem.Suggestion == "" && !cl.isComplete() {
		return nil
	}
	return []schema.Problem{problem}
}

// isComplete reports whether all of the cluster's Kustomizations are known.
func (cl *cluster) isComplete() bool {
	return cl.entry != nil && !slices.ContainsFunc(cl.applications, func(app *application) bool { return app.mayHideChildren })
}
