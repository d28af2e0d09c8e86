package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

const (
	gitRepository     = "GitRepository"
	externalArtifact  = "ExternalArtifact"
	artifactGenerator = "ArtifactGenerator"
)

// An artifact is the files of a source, as far as they are this repository's. The zero value is none.
type artifact struct {
	// Root is the folder that the source has, and Dir the one that is built.
	Root, Dir string
	// IsGit means that Flux leaves out what .sourceignore and Ignore name.
	IsGit  bool
	Ignore string
	// HasMore means that it may have files from elsewhere too.
	HasMore bool
}

func (a artifact) isFolder(c *query.Ctx) bool { return a.Dir != "" && files.Stat.Get(c, a.Dir).IsDir }

func (app *application) findArtifact(c *query.Ctx) artifact {
	written := schema.Get[string](app.Manifest, "spec", "path")
	if unknown.HasPlaceholder(written) && !app.Literal {
		return artifact{}
	}
	a := app.artifactOf(c, referenceIn(app.Declaration, "", "sourceRef"), written)
	if !files.Within(files.Root(c), a.Dir) || a.HasMore && !a.isFolder(c) {
		return artifact{}
	}
	return a
}

// artifactOf returns the files of a source, for a path in it.
func (app *application) artifactOf(c *query.Ctx, id document.Identity, written string) artifact {
	if id.Kind == externalArtifact {
		return app.generatedArtifact(c, id, written)
	}
	cl := app.cluster
	source, isDefined := cl.find(c, id)
	var spec schema.Object
	if isDefined {
		spec, app.consulted = schema.Get[schema.Object](source.Manifest, "spec"), append(app.consulted, source.Origin.File)
	}
	a := artifact{
		Root: cl.checkout.Top, IsGit: id.Kind == gitRepository, Ignore: schema.Get[string](spec, "ignore"),
		HasMore: spec["include"] != nil || spec["recurseSubmodules"] == true,
	}
	if cl.entry != nil {
		a.Root = cl.entry.root
	}
	switch cl.kinshipOf(c, id, spec) {
	case gitops.Foreign:
		return artifact{}
	case gitops.Likely:
		roots := gitops.Ancestors(a.Root, cmp.Or(cl.folder, a.Root))
		i := slices.IndexFunc(roots, func(root string) bool { return gitops.IsEvidence(c, root, written) })
		if i < 0 {
			return artifact{}
		}
		a.Root, a.HasMore = roots[i], true
	}
	a.Dir = gitops.Join(a.Root, written)
	return a
}

// kinshipOf says whether a source is this repository. Its spec is nil if nothing defines it.
func (cl *cluster) kinshipOf(c *query.Ctx, id document.Identity, spec schema.Object) gitops.Kinship {
	url := schema.Get[string](spec, "url")
	if cl.entry != nil {
		own, ownSpec := cl.ownSource(), cl.entry.source
		if id == own {
			return gitops.Same
		}
		if source, isDefined := cl.find(c, own); isDefined {
			ownSpec = schema.Get[schema.Object](source.Manifest, "spec")
		}
		if ownSpec != nil {
			if id.Kind == own.Kind && gitops.Address(url) == gitops.Address(schema.Get[string](ownSpec, "url")) && revisionOf(spec) == revisionOf(ownSpec) {
				return gitops.Same
			}
			return gitops.Foreign
		}
	}
	switch {
	case spec == nil && cl.entry == nil && id.Name == "flux-system": // what bootstrap makes
		return gitops.Likely
	case spec == nil || id.Kind != gitRepository:
		return gitops.Foreign
	}
	return gitops.KinshipOf(cl.checkout, url, revisionOf(spec))
}

// revisionOf returns what a source's ref picks. The first key that is set wins.
func revisionOf(spec schema.Object) string {
	for _, key := range []string{"commit", "digest", "name", "semver", "tag", "branch"} {
		if revision := schema.Get[string](spec, "ref", key); revision != "" {
			return strings.TrimPrefix(revision, "refs/heads/")
		}
	}
	return "master"
}

// generatedArtifact follows the copies of an ArtifactGenerator back to the source of a path.
func (app *application) generatedArtifact(c *query.Ctx, id document.Identity, written string) artifact {
	for _, generator := range app.cluster.list(c, listing{kind: artifactGenerator}) {
		for _, made := range schema.Get[[]any](generator.Manifest, "spec", "artifacts") {
			if schema.Get[string](made, "name") == id.Name && document.IdentityOf(generator.Manifest).Namespace == id.Namespace {
				app.consulted = append(app.consulted, generator.Origin.File)
				return app.copiedArtifact(c, generator, schema.Get[[]any](made, "copy"), path.Clean("/"+written))
			}
		}
	}
	return artifact{}
}

// copiedArtifact is sure only of whole folders that keep their places relative to each other.
func (app *application) copiedArtifact(c *query.Ctx, generator gitops.Declaration, copies []any, inArtifact string) artifact {
	var alias, root string
	isCopied := false
	for i, one := range copies {
		from, isFolder := strings.CutSuffix(schema.Get[string](one, "from"), "/**")
		source, from, _ := strings.Cut(strings.TrimPrefix(from, "@"), "/")
		to := strings.TrimSuffix(path.Clean("/"+strings.TrimPrefix(schema.Get[string](one, "to"), "@artifact")), "/")
		above, keepsPlace := strings.CutSuffix(strings.TrimSuffix("/"+from, "/"), to)
		if !isFolder || !keepsPlace || strings.ContainsAny(from, "*?[{") || len(schema.Get[schema.Object](one)) > 2 || i > 0 && (source != alias || above != root) {
			return artifact{}
		}
		alias, root, isCopied = source, above, isCopied || strings.HasPrefix(inArtifact+"/", to+"/")
	}
	for i, source := range schema.Get[[]any](generator.Manifest, "spec", "sources") {
		id := referenceIn(generator, "", "sources", i)
		if isCopied && schema.Get[string](source, "alias") == alias && id.Kind != externalArtifact {
			return app.artifactOf(c, id, root+inArtifact)
		}
	}
	return artifact{}
}
