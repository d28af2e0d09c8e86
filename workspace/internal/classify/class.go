// Package classify is the one place that says what a file is.
package classify

import (
	"path/filepath"

	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Class is what the rest of the workspace says about how to read a file.
type Class struct {
	files.Standing
	Use
	// InChart files are templates that Helm renders.
	InChart bool
	// Fixture files are the data of a test, and may be partial.
	Fixture bool
	// Asserted files are fixtures that a test only compares with, and Sample files those that it only shows to a policy.
	Asserted, Sample bool
	// InPackage files are completed by Crossplane's package manager.
	InPackage bool
	// Rendered files hold what `crossplane render` prints. [Of] never says so, as it takes their text to know.
	Rendered bool
	// Undeployed files may be parts of objects, and Deployed ones are sent by a tool. [Of] says neither, as it takes builds to know.
	Undeployed, Deployed bool
	// Open files have a buffer.
	Open bool
	// Early means that the disk is not scanned yet, so a kind that seems unknown may not be.
	Early bool
}

// A Use is what a [Tool] makes of a file.
type Use struct {
	Role Role
	// Tool is the tool's name.
	Tool string
	// PatchedKind is the pattern for the kinds that a patch is aimed at, or "" if it names its own object.
	PatchedKind string
}

// A Role is the part that a file has in a build. Of several, the last here counts.
type Role int

const (
	// Plain files are applied as they are written.
	Plain Role = iota
	// Beside files are in no build but lie beside one, so they may be patches that fell out of use.
	Beside
	// UnusedPatch files are in no build, and their names, their folders' or a comment say that they are patches.
	UnusedPatch
	// Input files are no manifests, such as those that a ConfigMap is generated from.
	Input
	// Patch files hold parts of objects.
	Patch
	// Resource files come out of every build as they are written.
	Resource
	// Base files are resources that a build may change, so only what comes out can be judged.
	Base
	// BuildFile files say what is built, in their tool's [Format].
	BuildFile
	// Settings files are crd-ls's own.
	Settings
)

// Of gives the class of the file at a path.
var Of = query.DefineProbe("classify.class", classOf, func(class Class) uint64 {
	return query.Stamp(int(class.Standing), int(class.Role), class.Tool, class.PatchedKind, class.InChart, class.Fixture, class.Asserted, class.Sample, class.InPackage, class.Open, class.Early)
})

func classOf(c *query.Ctx, path string) Class {
	state := files.Current.Get(c)
	listed := state.Listed(path)
	class := Class{
		Standing: state.Standing(path), Open: listed != nil && listed.Buffer != nil, Early: !state.Scanned(),
		InChart: InChart(c, path), InPackage: InPackage(c, path),
	}
	part := partOf(c, path)
	if class.Fixture, class.Asserted, class.Sample = part != 0, part == asAsserted, part == asSample; inPatchFolder(path) {
		class.Role = UnusedPatch
	}
	if filepath.Base(path) == config.FileName {
		class.Role = Settings
		return class
	}
	for _, tool := range Installed.Get(c) {
		if use := tool.Use(c, path); use.Role > class.Role {
			class.Use, class.Tool = use, tool.Name()
		}
	}
	return class
}

// IsPatch reports whether a file's objects are parts of others, so that nothing is required of them.
func (class Class) IsPatch() bool { return class.Role == Patch || class.Role == UnusedPatch }

// IsLoose reports whether a file is applied as it is written, if at all.
func (class Class) IsLoose() bool {
	return class.Role <= Beside && !class.Deployed && !class.InChart && !class.Fixture
}

// Format describes a file that is known not to be a manifest. It is nil for any other.
func (class Class) Format(c *query.Ctx) *Format {
	switch class.Role {
	case Settings:
		return settingsFormat(given.Cluster.Get(c))
	case BuildFile:
		return Installed.Get(c).Named(class.Tool).Format()
	}
	return nil
}
