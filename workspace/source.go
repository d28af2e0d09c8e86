package workspace

import (
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Source is where a template is written.
type Source struct {
	File *File
	// Start is the offset of its document, and Item its path there if that is a List.
	Start int
	Item  schema.Path

	chart    bool
	cluster  *schema.Cluster
	keysOnce sync.Once
	keys     *syntax.KeyIndex
	mapper   *text.Mapper
}

// SourceOf returns where an entry of a snapshot's registry is written.
func SourceOf(e *schema.Entry) *Source { return e.Handle.(*Source) }

// Locate returns the range of the key at a path in the template, or of the
// nearest key above it, and whether it is the path's own.
func (s *Source) Locate(path schema.Path) (at text.Range, exact bool) {
	s.keysOnce.Do(func() {
		content, _ := s.File.Text() // a file that has vanished has no places
		chunk, _ := syntax.ChunkAt(templateText(content, s.chart), s.Start)
		document := role.Read(chunk.Source, s.cluster)
		if document == nil {
			document = syntax.Parse(chunk.Source)
		}
		s.keys, s.mapper = document.KeyIndex(), text.NewMapper(content)
	})
	span, exact := s.keys.Find(s.Item.Child(path...))
	return s.mapper.Range(span.Shift(s.Start)), exact
}
