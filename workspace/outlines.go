package workspace

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// Outlines say what documents define, so that another process can index them
// without parsing them. All that matters in them is exported, for encoding/gob.
type Outlines struct {
	mu     sync.Mutex
	ByFile map[string]*fileOutlines
}

// fileOutlines are those of one state of a file, by the hash of each document.
type fileOutlines struct {
	Hash     [sha256.Size]byte
	Standing Standing
	Chunks   map[[sha256.Size]byte]chunkOutline
}

type chunkOutline struct {
	Templates         []templateOutline
	Nameless, Damaged bool
}

type templateOutline struct {
	schema.Outline
	// Kind is the template's own.
	Kind schema.GroupKind
	// Digest is the same for equal templates, however they are written.
	Digest [sha256.Size]byte
	Item   schema.Path
	Loose  bool
}

// UseOutlines makes the workspace index from outlines, and add to them. It first drops those that are outdated.
func (s *Snapshot) UseOutlines(o *Outlines) {
	current := map[string]*fileOutlines{}
	for path, known := range o.ByFile {
		if f := s.File(path); f != nil && f.Hash == known.Hash && f.Standing == known.Standing {
			current[path] = known
		}
	}
	o.ByFile = current
	s.workspace.outlines.Store(o)
}

type chunkReader func(*File, syntax.Source) (outline chunkOutline, encoded [][]byte)

// recall returns what read does, but puts off reading a known document until its templates are asked for.
func (o *Outlines) recall(f *File, source syntax.Source, read chunkReader) (chunkOutline, func() [][]byte) {
	if o == nil || f.Open {
		outline, encoded := read(f, source)
		return outline, func() [][]byte { return encoded }
	}
	key := sha256.Sum256(fmt.Append(nil, source))
	if outline, known := o.find(f, key); known {
		return outline, sync.OnceValue(func() [][]byte {
			_, encoded := read(f, source)
			return encoded
		})
	}
	outline, encoded := read(f, source)
	o.add(f, key, outline)
	return outline, func() [][]byte { return encoded }
}

func (o *Outlines) find(f *File, key [sha256.Size]byte) (outline chunkOutline, known bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if file := o.ByFile[f.Path]; file != nil {
		outline, known = file.Chunks[key]
	}
	return outline, known
}

func (o *Outlines) add(f *File, key [sha256.Size]byte, outline chunkOutline) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ByFile[f.Path] == nil {
		o.ByFile[f.Path] = &fileOutlines{f.Hash, f.Standing, map[[sha256.Size]byte]chunkOutline{}}
	}
	o.ByFile[f.Path].Chunks[key] = outline
}
