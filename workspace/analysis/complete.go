package analysis

import (
	"context"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/ide"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Completion is something that may be typed at a cursor.
type Completion struct {
	Label  string
	Sort   CompletionSort
	Detail string
	Doc    *Doc
	// Edit is for editors without snippets. It is on the cursor's line.
	Edit text.Edit
	// Snippet, if set, replaces Edit's text. Its later lines are indented
	// relative to the white space that the cursor's line starts with.
	Snippet string
	// Filter, if set, is matched against the replaced text in place of Label.
	Filter string
	// Also are edits elsewhere that go with it.
	Also []text.Edit
	// Continues means that it leaves the cursor where more is to be typed, so that completion is worth asking again.
	Continues bool
}

// CompletionSort says what a completion is.
type CompletionSort int

// The sorts of completion.
const (
	CompletesField = CompletionSort(ide.CompletesField)
	CompletesValue = CompletionSort(ide.CompletesValue)
	CompletesKind  = CompletionSort(ide.CompletesKind)
	CompletesName  = CompletionSort(ide.CompletesName)
	// CompletesFreeValue is a value for a place that takes others too.
	CompletesFreeValue = CompletionSort(ide.CompletesFreeValue)
)

// Complete returns what may be typed at an offset, the best first.
func Complete(ctx context.Context, s *workspace.Snapshot, f *workspace.File, offset int) []Completion {
	return each(ide.Complete(ask(ctx, s), f.Path, offset), func(c ide.Completion) Completion {
		return Completion{c.Label, CompletionSort(c.Sort), c.Detail, publicDoc(c.Doc), c.Edit, c.Snippet, c.Filter, c.Also, c.Continues}
	})
}

// Skeleton returns a snippet for a new object in a file at from, or "" for an unknown kind.
func Skeleton(s *workspace.Snapshot, from string, gvk schema.GVK) string {
	return ide.Skeleton(ask(context.Background(), s), from, gvk)
}

// KnownKinds lists the preferred version of every kind, those of the workspace first.
func KnownKinds(s *workspace.Snapshot) []schema.Listing {
	return ide.KnownKinds(ask(context.Background(), s))
}
