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
	// Code, Field and Range are those of the finding.
	Code  schema.Code
	Field string
	Range text.Range
	Edits []text.Edit
	// Import is set, in place of Edits, for a kind whose schema could be imported.
	Import *schema.GVK
	// Preferred means that it is not one choice among equals.
	Preferred bool
}

func publicFix(found diagnose.Finding, fix diagnose.Fix) Fix {
	return Fix{fix.Title, found.Code, found.Field, found.Range, fix.Edits, fix.Import, fix.Preferred}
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
				fixes = append(fixes, publicFix(found, fix))
			}
		}
	}
	return fixes
}

// A Mending is the text of a file before and after some fixes.
type Mending struct {
	Path, Before, After string
	Fixes               []Fix
}

// Mend applies the fixes that are beyond doubt to the texts of the files at or below the named paths.
// It writes nothing. Once the new texts are in a snapshot, another call may find more. It is nil if ctx ends first.
func (a *Analyzer) Mend(ctx context.Context, s *workspace.Snapshot, named []string) []Mending {
	mendings := diagnose.Diagnoser{Vet: a.Vet}.Mend(ask(ctx, s), named)
	if ctx.Err() != nil {
		return nil
	}
	return each(mendings, func(m diagnose.Mending) Mending {
		return Mending{m.Path, m.Before, m.After, each(m.Mended, func(f diagnose.Finding) Fix { return publicFix(f, f.Fixes[0]) })}
	})
}
