package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
)

// An Effect is what a policy makes of the objects that it matches. Each is in one of the lists.
type Effect struct {
	// Location is where the policy says its kind.
	Location
	Passed, Undecided, Warned, Refused []Location
}

// Effects returns those of the policies in a file. It waits for every build.
func Effects(ctx context.Context, s *workspace.Snapshot, f *workspace.File) []Effect {
	return each(diagnose.Effects(ask(ctx, s), f.Path), func(e diagnose.Effect) Effect {
		with := func(outcome check.Outcome) []Location {
			return each(e.Objects[outcome], func(at document.Location) Location { return Location(at) })
		}
		return Effect{Location(e.Location), with(check.Passed), with(check.Undecided), with(check.Warned), with(check.Refused)}
	})
}
