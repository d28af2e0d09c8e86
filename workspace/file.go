package workspace

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
)

// A File is one immutable state of a file on disk or in an editor.
type File struct {
	// Path is absolute.
	Path string
	Hash [sha256.Size]byte
	// Err says why the file cannot be read.
	Err error
	Standing
	// Open files come from an editor's buffer, in the given Version.
	Open    bool
	Version int32
	// MayHaveDirectives is false if no comment starts with [DirectivePrefix].
	MayHaveDirectives bool

	// content is empty for a large file on disk, which is read again when needed.
	content  string
	size     int64
	modified time.Time

	// mayDefine is false if the text surely holds no template.
	mayDefine bool
	indexOnce sync.Once
	index     *fileIndex
	// fixtures is nil if the text surely holds no test.
	fixtures func() []string
	// values are kept only for the files that the graph of kustomizations is made from.
	valuesOnce sync.Once
	values     []any
	// buffer is what the states of one open file share.
	buffer *buffer
	// unsaved means that a buffer was edited since it was opened or saved.
	unsaved bool
}

// DirectivePrefix starts a comment that is meant for crd-ls.
const DirectivePrefix = "crd-ls:"

// Standing says what a file is to its workspace.
type Standing int

const (
	// Member files are checked.
	Member Standing = iota
	// Nested files belong to a workspace inside this one, which checks them. Their templates count here too.
	Nested
	// Library files only give schemas.
	Library
	// Excluded files are left out. Only an open file can be one.
	Excluded
)

// keptSize is the size up to which a text stays in memory. Most manifests are
// so small that reading them twice would cost more than checking them.
const keptSize = 16 << 10

// Text returns the file's content.
func (f *File) Text() (string, error) {
	if f.Err != nil || f.Open || f.size <= keptSize {
		return f.content, f.Err
	}
	content, err := files.Read(f.Path)
	// What is learnt from a text is kept under its hash, so it must be the text that was hashed.
	if info, statErr := os.Stat(f.Path); err == nil && (statErr != nil || !f.unchanged(info)) {
		return "", errChanged
	}
	return content, err
}

var errChanged = errors.New("the file changed while it was being checked")

func (f *File) setContent(content string, templateKinds []string) {
	hash := sha256.New()
	_, _ = io.WriteString(hash, content) // a hash never fails to write
	hash.Sum(f.Hash[:0])
	f.MayHaveDirectives = strings.Contains(content, DirectivePrefix)
	f.mayDefine = f.Standing == Library || f.Standing != Excluded && mentionsAny(content, templateKinds)
	if !f.Open && role.MayBeTest(content) {
		f.fixtures = sync.OnceValue(f.readFixtures)
	}
	if f.Open || f.size <= keptSize {
		f.content = content
	}
}

func (f *File) unchanged(info fs.FileInfo) bool {
	return f.Err == nil && f.size == info.Size() && f.modified.Equal(info.ModTime())
}

// ReadStream returns the text of a stream such as standard input, read as a file would be.
func ReadStream(r io.Reader) (string, error) { return files.ReadStream(r, 0) }
