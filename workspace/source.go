package workspace

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Source is where a template is written.
type Source struct {
	File *File
	// Start is the offset of its document, and Item its path there if that is a List.
	Start int
	Item  schema.Path

	source *registry.Source
}

// SourceOf returns where an entry of a snapshot's registry is written.
func SourceOf(e *schema.Entry) *Source { return publicSource(registry.SourceOf(e)) }

func publicSource(s *registry.Source) *Source { return &Source{publicFile(s.File), s.Start, s.Item, s} }

// Locate returns the range of the key at a path in the template, or of the
// nearest key above it, and whether it is the path's own.
func (s *Source) Locate(path schema.Path) (at text.Range, exact bool) {
	found, exact := s.source.Locate(path)
	return found.Range, exact
}
