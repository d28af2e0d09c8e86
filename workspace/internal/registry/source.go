package registry

import (
	"crypto/sha256"
	"sync"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Source is where a template is written.
type Source struct {
	File *files.File
	// Start is the offset of its document, and Item its path there if that is a List.
	Start int
	Item  schema.Path
	// Name is the template's own.
	Name string

	// printed is the template as JSON, if a text template prints it.
	printed  []byte
	digest   [sha256.Size]byte
	reader   reader
	keysOnce sync.Once
	keys     *syntax.KeyIndex
	mapper   *text.Mapper
}

// SourceOf returns where an entry of the registry is written.
func SourceOf(e *schema.Entry) *Source { return e.Handle.(*Source) }

func (s *Source) read() *document.Document {
	content, _ := s.File.Text() // a file that has vanished has no places
	f := s.reader.open(content)
	chunk, _ := syntax.ChunkAt(f.Text, s.Start)
	return f.Read(chunk)
}

// Manifest returns the template, or nil if its file can no longer be read.
func (s *Source) Manifest() schema.Object {
	if s.printed != nil {
		return decode(s.printed)
	}
	return s.itemOf(s.read())
}

// load parses a template of which only the outline is at hand.
func (s *Source) load() schema.Object {
	d := s.read()
	s.indexKeys(func() *document.Document { return d }) // an instance has changed, and may well have a finding
	return s.itemOf(d)
}

func (s *Source) itemOf(d *document.Document) schema.Object {
	for _, item := range document.Items(d.Value) {
		if item.Path.Equal(s.Item) {
			object, _ := s.reader.template(item.Value)
			return object
		}
	}
	return nil
}

// Locate returns the key at a path in the template, or the nearest key above it, and whether it is the path's own.
func (s *Source) Locate(path schema.Path) (at document.Location, exact bool) {
	s.indexKeys(s.read)
	span, exact := s.keys.Find(s.Item.Child(path...))
	return document.Location{Path: s.File.Path, Range: s.mapper.Range(span.Shift(s.Start))}, exact
}

func (s *Source) indexKeys(read func() *document.Document) {
	s.keysOnce.Do(func() {
		d := read()
		s.keys, s.mapper = d.KeyIndex(), d.File.Mapper()
	})
}

// Locate is [Source.Locate] for an entry.
func Locate(e *schema.Entry, path schema.Path) document.Location {
	at, _ := SourceOf(e).Locate(path)
	return at
}

// Declaration returns where a derived kind's template declares a field, or the nearest place above.
func Declaration(choice schema.Choice, field schema.Path) (at document.Location, exact bool) {
	var path schema.Path
	bug.Shield(func() { path = choice.Declaration(field) }) // without a path the place is the template as a whole
	at, exact = SourceOf(choice.Entry).Locate(path)
	return at, exact && len(path) > 0
}
