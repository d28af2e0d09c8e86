package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/ide"
)

// A Rendering is what one overlay or application applies, without the values of Secrets.
type Rendering struct {
	// Text is YAML documents, each after a separator and a comment that names its source.
	Text string
	// Gaps say why objects are missing from it, and Failed that the real build would fail too.
	Gaps   []string
	Failed bool
}

// Render builds what is at or below some absolute paths. For a path without any build, such as a base, it builds what uses it.
func Render(ctx context.Context, s *workspace.Snapshot, paths ...string) []Rendering {
	return each(ide.Render(ask(ctx, s), paths), func(r ide.Rendering) Rendering { return Rendering(r) })
}
