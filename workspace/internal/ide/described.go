package ide

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// describedAt returns what a tool knows of the part of a document that a path lies in, or nil.
func describedAt(c *query.Ctx, file string, value any, at schema.Path) *guide.Description {
	return guide.First(c, guide.Spot{File: file, Value: value, Path: at}, guide.Describer.Describe)
}

func scopeOf(d *guide.Description, root schema.Path, value any) scope.Scope {
	return scope.Scope{Root: root, Object: schema.Get[schema.Object](value, root...), FileFields: d.Fields}
}

// onlyBlock returns a text with all but the lines of a block scalar blanked, so that no offset changes.
func onlyBlock(source string, block text.Span) (only syntax.Source, start int) {
	blanked := []byte(source)
	start, end := text.LineEnd(source, block.Start), text.LineEnd(source, min(block.End, len(blanked)))
	for i, b := range blanked {
		if (i < start || i >= end) && b != '\n' && b != '\r' {
			blanked[i] = ' '
		}
	}
	return syntax.Source{Text: string(blanked)}, start
}
