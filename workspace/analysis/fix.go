package analysis

import (
	"context"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Fix mends a finding, and keeps comments and layout.
type Fix struct {
	Title string
	// Code and Range are those of the finding.
	Code  schema.Code
	Range text.Range
	Edits []text.Edit
	// Import is set, in place of Edits, for a kind whose schema could be imported.
	Import *schema.GVK
}

// Fixes returns the fixes for the findings on the lines of a span.
func Fixes(s *workspace.Snapshot, f *workspace.File, asked text.Span) (fixes []Fix) {
	content, _ := f.Text() // an unreadable file has no places
	lines := text.NewMapper(content).Range(asked)
	for _, found := range (diagnose.Diagnoser{}).Preview(ask(context.Background(), s), []string{f.Path})[0].Findings {
		if found.Range.End.Line < lines.Start.Line || found.Range.Start.Line > lines.End.Line {
			continue
		}
		for _, fix := range found.Fixes {
			if !slices.ContainsFunc(fixes, func(other Fix) bool { return other.Title == fix.Title && other.Range == found.Range }) {
				fixes = append(fixes, Fix{fix.Title, found.Code, found.Range, fix.Edits, fix.Import})
			}
		}
	}
	return fixes
}
