package flux

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
)

const (
	// maxPasses bounds the rounds in which sources and variables that one pass has found change the next.
	maxPasses = 4
	// maxApplications ends Kustomizations that declare others under ever new names.
	maxApplications = 2000
)

// A cluster is some Kustomizations, and all that they declare.
type cluster struct {
	name     string
	checkout files.Checkout
	// entry is nil if the repository has none. All that is known then is that the seeds lie in folder.
	entry  *entry
	folder string
	seeds  []gitops.Declaration
	// hasSiblings means that there are other clusters without an entry, which repeat names.
	hasSiblings bool

	applications []*application
	// earlier are those of the pass before, and listed what this pass has looked up.
	earlier []*application
	listed  map[listing][]gitops.Declaration
}

// expand finds the applications. One may need an object that a later one builds, so it goes round until nothing changes.
func (cl *cluster) expand(c *query.Ctx) {
	sameSettings := func(a, b *application) bool { return gitops.Digest(a.settings) == gitops.Digest(b.settings) }
	for range maxPasses {
		cl.earlier, cl.applications = cl.applications, nil
		cl.pass(c)
		if slices.EqualFunc(cl.applications, cl.earlier, sameSettings) || c.Cancelled() {
			break
		}
	}
	cl.listed = map[listing][]gitops.Declaration{}
	known, needs := cl.identities(c, kustomizationKind.Kind), cl.dependencies()
	for _, app := range cl.applications {
		app.settings.Problems = cl.danglingReferences(c, app, known, needs)
	}
	cl.earlier, cl.listed = nil, nil
}

func (cl *cluster) pass(c *query.Ctx) {
	var level []*application
	for _, seed := range cl.seeds {
		level = append(level, &application{Declaration: seed, cluster: cl})
	}
	seen := map[document.Identity]bool{}
	for len(level) > 0 && len(cl.applications) < maxApplications {
		cl.listed = map[listing][]gitops.Declaration{}
		level = slices.DeleteFunc(level, func(app *application) bool {
			id := document.IdentityOf(app.Manifest)
			repeated := seen[id]
			seen[id] = true
			return repeated
		})
		for _, app := range level {
			app.settle(c)
		}
		children := make([][]*application, len(level))
		c.Each(len(level), func(i int) { children[i] = level[i].children(c) })
		cl.applications = append(cl.applications, level...)
		level = slices.Concat(children...)
	}
}

// A listing asks for the objects of a kind that have a name, or any if that is "".
type listing struct{ kind, name string }

// mayBe goes by what is written, before a build adds a prefix or fills in a variable.
func (l listing) mayBe(written document.Identity) bool {
	return written.Kind == l.kind && (l.name == "" || strings.Contains(l.name, written.Name) || strings.Contains(written.Name, "${"))
}

// list returns objects of the cluster. It builds only the applications that may have one.
func (cl *cluster) list(c *query.Ctx, wanted listing) []gitops.Declaration {
	found, known := cl.listed[wanted]
	if known {
		return found
	}
	for _, app := range slices.Concat(cl.applications, cl.earlier) {
		found = append(found, app.objects(c, wanted)...)
	}
	if cl.entry == nil {
		found = append(found, cl.written(c, wanted)...)
	}
	found = slices.DeleteFunc(found, func(d gitops.Declaration) bool {
		return wanted.name != "" && document.IdentityOf(d.Manifest).Name != wanted.name
	})
	cl.listed[wanted] = found
	return found
}

// written returns the objects beside the seeds, which whoever applies those is likely to apply too.
func (cl *cluster) written(c *query.Ctx, wanted listing) (found []gitops.Declaration) {
	for _, path := range files.Below.Get(c, cl.folder) {
		content, _ := files.Text(c, path) // an unreadable file has no objects
		if !strings.Contains(content, wanted.kind) || !strings.Contains(content, wanted.name) || !gitops.HoldsObjects(c, path) {
			continue
		}
		for _, o := range gitops.Written.Get(c, path).Objects {
			if wanted.mayBe(o.Origin.Object) {
				found = append(found, gitops.Declare(o))
			}
		}
	}
	return found
}

// find returns the object that a reference names. Copies that differ are as good as none.
func (cl *cluster) find(c *query.Ctx, id document.Identity) (found gitops.Declaration, ok bool) {
	if id.Name == "" {
		return found, false
	}
	for _, d := range cl.list(c, listing{id.Kind, id.Name}) {
		switch namespace := schema.Get[string](d.Manifest, "metadata", "namespace"); {
		case namespace != id.Namespace && (cl.entry != nil || namespace != "" && id.Namespace != ""):
		case !ok:
			found, ok = d, true
		case d.Origin.File != found.Origin.File && string(d.JSON) != string(found.JSON):
			return found, false
		}
	}
	return found, ok
}
