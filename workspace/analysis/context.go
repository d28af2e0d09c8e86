package analysis

import (
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/kustomize"
)

// A fileContext is what the rest of the workspace says about how to read a file.
// A result is only good for the context that it was made in.
type fileContext struct {
	// Silent files are not applied as they are written.
	Silent bool
	// Fixture files are the data of a test, and may be partial.
	Fixture bool
	// Early means that the disk is not scanned yet, so a kind that seems unknown may not be.
	Early bool
	// Role is what kustomizations make of the file, and PatchedKind the kind that they aim it at, if they do.
	Role        kustomize.Role
	PatchedKind string
}

func contextOf(s *workspace.Snapshot, f *workspace.File) fileContext {
	return fileContext{Silent: s.IsChartTemplate(f.Path), Fixture: s.IsFixture(f.Path), Early: !s.Scanned()}.withKustomize(s, f.Path)
}
