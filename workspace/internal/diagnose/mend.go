package diagnose

import (
	"regexp"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/edit"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Mending is the text of a file before and after some certain fixes.
type Mending struct {
	Path, Before, After string
	// Mended are the findings that are gone. The first fix of each was applied.
	Mended []Finding
}

// generatedHeader matches the comment above a file that its generator would write again.
var generatedHeader = regexp.MustCompile(`^(?:(?:#.*|---)?\s*\n)*#.*(?i:do not (?:edit|modify))`)

// Mend applies certain fixes to the texts of the files at or below the named paths.
// Those that could get in each other's way are left for another call.
func (d Diagnoser) Mend(c *query.Ctx, named []string) (mendings []Mending) {
	inside, _ := classify.Members(c, named)
	for _, report := range d.Check(c, named) {
		role := classify.Of.Get(c, report.Path).Role
		certain := slices.DeleteFunc(slices.Clone(report.Findings), func(f Finding) bool {
			if (f.Field == "apiVersion" || f.Field == "kind") && (role == classify.Base || role == classify.Patch) {
				return true // patches find their object by these, and miss it in silence
			}
			// What the settings let pass may be right for this cluster.
			return f.Severity != schema.Error || len(f.Fixes) == 0 || !f.Fixes[0].Certain
		})
		if _, isInside := slices.BinarySearch(inside, report.Path); !isInside || len(certain) == 0 {
			continue
		}
		if content, err := files.Text(c, report.Path); err == nil && !generatedHeader.MatchString(content) {
			mendings = append(mendings, mend(report.Path, content, certain))
		}
	}
	return mendings
}

// mend applies, in each document, either one move or all the fixes that change a token where it is.
func mend(path, content string, findings []Finding) Mending {
	m, mapper, chunks := Mending{Path: path, Before: content}, text.NewMapper(content), syntax.Split(content)
	offset := func(p text.Position) int { return mapper.Offset(p.Line, p.UTF16) }
	var edits []edit.Edit
	// The findings are in order, so only the latest one can be in the way.
	lastDocument, lastEnd, lastMoves := -1, -1, false
	for _, f := range findings {
		fix, start := f.Fixes[0], offset(f.Range.Start)
		document, _ := slices.BinarySearchFunc(chunks, start+1, func(chunk syntax.Chunk, offset int) int { return chunk.Start - offset })
		if document == lastDocument && (fix.Moves || lastMoves || start <= lastEnd) {
			continue
		}
		for _, e := range fix.Edits {
			edits = append(edits, edit.Edit{Span: text.Span{Start: offset(e.Range.Start), End: offset(e.Range.End)}, With: e.NewText})
		}
		m.Mended, lastDocument, lastEnd, lastMoves = append(m.Mended, f), document, offset(f.Range.End), fix.Moves
	}
	m.After = edit.Apply(content, edits)
	return m
}
