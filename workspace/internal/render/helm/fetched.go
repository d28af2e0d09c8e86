package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// UsePin makes the release one of a chart from elsewhere. It reports whether that is at hand.
func (r *Release) UsePin(c *query.Ctx, p pin.Pin) bool {
	found := pinned.Find(c, p)
	if r.Chart, r.pins = found.Path, append(r.pins, p); found.Path == "" {
		r.faults = append(r.faults, render.Fault{Problem: found.Problem("not rendered"), At: r.At})
	}
	return found.Path != ""
}

// pinOf returns that of a dependency, at the version in the chart's lock if that is still in its range.
func (t *tree) pinOf(c *query.Ctx, dependency chart.Dependency) (p pin.Pin, isRemote bool) {
	if !strings.Contains(dependency.Repository, "://") || strings.HasPrefix(dependency.Repository, "file://") {
		return p, false
	}
	version := dependency.Version
	for _, locked := range locks.Get(c, t.pathOf(strings.TrimSuffix(t.ListedIn, ".yaml")+".lock")) {
		if locked != nil && locked.Name == dependency.Name && locked.Repository == dependency.Repository && chartutil.IsCompatibleRange(cmp.Or(dependency.Version, "*"), locked.Version) {
			version = locked.Version
		}
	}
	return pin.ForChart(dependency.Repository, dependency.Name, version), true
}

// inWorkspace moves a place in a fetched chart to where the workspace names that chart.
func (run *rendering) inWorkspace(c *query.Ctx, place document.Place) document.Place {
	if !pinned.Holds(c, place.File) {
		return place
	}
	named := run.At
	for _, t := range run.tree.all() {
		if t.entry.File != "" && !pinned.Holds(c, t.entry.File) && files.Within(t.Dir, place.File) {
			named = t.entry
		}
	}
	named.Foreign, named.Note = true, "from "+pinned.Shown(c, place.File)+" of this chart"
	if filepath.Base(place.File) == ChartName {
		named.Note = ""
	}
	return named
}

// ownFaults moves faults into the workspace, and leaves out the warnings that only a fetched chart's authors can act on.
func (run *rendering) ownFaults(c *query.Ctx, faults []render.Fault) []render.Fault {
	for i, fault := range faults {
		if faults[i].At = run.inWorkspace(c, fault.At); faults[i].At.Foreign {
			faults[i].Entry, faults[i].Unreadable = fault.At, ""
			faults[i].Entry.Note = "it is in this line of the chart"
		}
	}
	return slices.DeleteFunc(faults, func(f render.Fault) bool { return f.At.Foreign && f.Severity == schema.Warning && !f.SaysUnbuilt() })
}

// locks gives the dependencies in a chart's lock file.
var locks = query.Define("helm.locks", func(c *query.Ctx, path string) []*chart.Dependency {
	var lock chart.Lock
	content, _ := files.Text(c, path)          // a chart needs none
	_ = yaml.Unmarshal([]byte(content), &lock) // and a broken one pins nothing
	return lock.Dependencies
})
