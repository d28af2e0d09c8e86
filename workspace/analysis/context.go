package analysis

import "github.com/crd-ls/crd-ls/workspace"

// A fileContext is what the rest of the workspace says about how to read a file.
// A result is only good for the context that it was made in.
type fileContext struct {
	// Silent files are not applied as they are written.
	Silent bool
	// Fixture files are the data of a test, and may be partial.
	Fixture bool
	// Early means that the disk is not scanned yet, so a kind that seems unknown may not be.
	Early bool
}

func contextOf(s *workspace.Snapshot, f *workspace.File) fileContext {
	return fileContext{Silent: s.IsChartTemplate(f.Path), Fixture: s.IsFixture(f.Path), Early: !s.Scanned()}
}
