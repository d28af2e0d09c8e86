package render

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Deployer is a renderer whose roots are declared by objects, which may themselves come
// out of builds. So unlike a [Finder] it is slow, and a keystroke does not wait for it.
type Deployer interface {
	Renderer
	// Deployments returns them in the same order on every run. It is asked only if a file passes the tool's filter.
	Deployments(*query.Ctx) []Deployment
}

// A Deployment is a root that the repository says is applied.
type Deployment struct {
	Root
	// Title names the object that declares it.
	Title string
	// Folder is what it builds, or "" if that is not in this workspace.
	Folder string
	// Reads are the files that it is made from, each with the least role that it has.
	Reads map[string]classify.Role
	// Cluster is the same for deployments that go to one cluster, or "" if that is not known.
	Cluster string
	// Exhaustive means that all the deployments of its cluster are found, if they are in this repository.
	Exhaustive bool
	// Doubtful means that nothing is known to apply its declaration.
	Doubtful bool
	// Apart means that its objects may not meet the others of its cluster: it is suspended, or may go elsewhere.
	Apart bool
}

// Deployed is what all deployers have found. The zero value has nothing.
type Deployed struct {
	All []Deployment

	byFile     map[string][]int
	clusters   map[Root]string
	apart      map[Root]bool
	unconfined bool
	// covered are the top folders that exhaustive deployments read from.
	covered map[string]bool
	// awaited is the deployer that has yet to answer for the first time.
	awaited string
}

var deployments = query.Define("render.deployments", func(c *query.Ctx, _ query.All) (all []Deployment) {
	for _, deployer := range activeDeployers(c) {
		if bug.Catch(func() { all = append(all, deployer.Deployments(c)...) }) != nil {
			c.Volatile()
		}
	}
	return all
}).Saved()

func activeDeployers(c *query.Ctx) (active []Deployer) {
	for _, tool := range classify.Installed.Get(c) {
		if deployer, ok := tool.(Deployer); ok && len(files.Matching.Get(c, tool.Filter().Name)) > 0 {
			active = append(active, deployer)
		}
	}
	return active
}

var deployed = query.Define("render.deployed", func(c *query.Ctx, _ query.All) *Deployed {
	d := &Deployed{All: deployments.Get(c, query.Whole), byFile: map[string][]int{}, covered: map[string]bool{}, clusters: map[Root]string{}, apart: map[Root]bool{}}
	for i, one := range d.All {
		if d.unconfined = d.unconfined || one.Unconfined; !one.Doubtful {
			d.clusters[one.Root], d.apart[one.Root] = one.Cluster, one.Apart
		}
		for path := range one.Reads {
			if d.byFile[path] = append(d.byFile[path], i); one.Exhaustive {
				d.covered[topFolder(c, path)] = true
			}
		}
	}
	return d
})

func topFolder(c *query.Ctx, path string) string {
	folder, _, _ := strings.Cut(files.Relative(c, path), "/")
	return folder
}

// LeavesOut reports whether nothing deploys a file, though it lies among those that are. One
// in another top folder may well be applied by hand.
func (d *Deployed) LeavesOut(c *query.Ctx, path string) bool {
	isSure := func(i int) bool { return !d.All[i].Doubtful }
	return len(d.covered) > 0 && !slices.ContainsFunc(d.byFile[path], isSure) && d.covered[topFolder(c, path)]
}

// Current returns what is deployed, which may take builds to find out.
func Current(c *query.Ctx) *Deployed { return deployed.Get(c, query.Whole) }

// Latest is [Current] without waiting. It may be stale, and counts as no read.
func Latest(c *query.Ctx) *Deployed {
	active := activeDeployers(c)
	if len(active) == 0 {
		return new(Deployed)
	}
	if d, ok := deployed.Latest(c, query.Whole); ok {
		return d
	}
	return &Deployed{awaited: active[0].Name()}
}

// Of returns the deployments that read a file.
func (d *Deployed) Of(path string) (found []Deployment) {
	for _, i := range d.byFile[path] {
		found = append(found, d.All[i])
	}
	return found
}

// A Group is the roots whose objects go together: those of a cluster, or else one by itself.
type Group struct {
	Cluster string
	Root    Root
}

// GroupOf returns that of a root.
func (d *Deployed) GroupOf(root Root) Group {
	if cluster := d.clusters[root]; cluster != "" {
		return Group{Cluster: cluster}
	}
	return Group{Root: root}
}

// RootsIn returns those of a group.
func (d *Deployed) RootsIn(group Group) (roots []Root) {
	if group.Cluster == "" {
		return []Root{group.Root}
	}
	for _, one := range d.All {
		if one.Cluster == group.Cluster && !one.Doubtful {
			roots = append(roots, one.Root)
		}
	}
	return roots
}

// Supersedes reports whether a finder's root is only a sample, since deployments build the same with values of their own.
func (d *Deployed) Supersedes(root Root) bool {
	isOwn := func(i int) bool { return d.All[i].Root == root }
	isRelease := func(i int) bool { return !d.All[i].Doubtful && d.All[i].Folder == filepath.Dir(root.File) }
	return slices.ContainsFunc(d.byFile[root.File], isRelease) && !slices.ContainsFunc(d.byFile[root.File], isOwn)
}

// SureRoots gives the roots of a group whose objects surely meet.
var SureRoots = query.DefineProbe("render.sureRoots", func(c *query.Ctx, group Group) []Root {
	d := Current(c)
	return slices.DeleteFunc(d.RootsIn(group), func(root Root) bool { return group.Cluster != "" && d.apart[root] })
}, query.StampOf)

// SureGroup gives the group of a root, or only the root if it may never meet the others of its cluster.
var SureGroup = query.DefineProbe("render.sureGroup", func(c *query.Ctx, root Root) Group {
	if d := Current(c); !d.apart[root] {
		return d.GroupOf(root)
	}
	return Group{Root: root}
}, query.StampOf)

// Applies reports whether a deployment reads a file in its own folder, and so passes it on.
func (d *Deployed) Applies(path string) bool {
	return slices.ContainsFunc(d.byFile[path], func(i int) bool { return d.All[i].Folder != "" && files.Within(d.All[i].Folder, path) })
}

// Use says what the deployments make of a file. Until they are known, any file may be a base.
func (d *Deployed) Use(path string) (use classify.Use) {
	if d.awaited != "" {
		return classify.Use{Role: classify.Base, Tool: d.awaited}
	}
	for _, i := range d.byFile[path] {
		if role := d.All[i].Reads[path]; role > use.Role {
			use = classify.Use{Role: role, Tool: d.All[i].Renderer}
		}
	}
	return use
}

// Roots returns the builds that are declared in some files or read any of them, if they are this
// workspace's to check. A finder's root gives way to the deployments that build it.
func (d *Deployed) Roots(c *query.Ctx, using []string) (roots []Root) {
	var chosen []int
	for _, path := range using {
		chosen = append(chosen, d.byFile[path]...)
	}
	slices.Sort(chosen)
	for _, i := range slices.Compact(chosen) {
		roots = append(roots, d.All[i].Root)
	}
	for _, finder := range Finders.Get(c) {
		for _, root := range finder.Roots(c, using) {
			if root.Unconfined, root.Undeployed = d.unconfined, d.LeavesOut(c, root.File); d.Use(root.File).Role != classify.BuildFile {
				roots = append(roots, root)
			}
		}
	}
	return slices.DeleteFunc(roots, func(root Root) bool { return files.StandingOf.Get(c, root.File) != files.Member })
}
