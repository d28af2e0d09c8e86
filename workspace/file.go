package workspace

import (
	"crypto/sha256"
	"io"

	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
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

	state *files.File
}

// DirectivePrefix starts a comment that is meant for crd-ls.
const DirectivePrefix = diagnose.DirectivePrefix

// Standing says what a file is to its workspace.
type Standing int

const (
	// Member files are checked.
	Member = Standing(files.Member)
	// Nested files belong to a workspace inside this one, which checks them. Their templates count here too.
	Nested = Standing(files.Nested)
	// Library files only give schemas.
	Library = Standing(files.Library)
	// Excluded files are left out. Only an open file can be one.
	Excluded = Standing(files.Excluded)
)

// Text returns the file's content.
func (f *File) Text() (string, error) {
	if f.state == nil {
		return "", f.Err
	}
	return f.state.Text()
}

func publicFile(f *files.File) *File {
	if f == nil {
		return nil
	}
	return f.Public(func(f *files.File) any {
		public := &File{Path: f.Path, Hash: f.Hash, Err: f.Err, Standing: Standing(f.Standing), MayHaveDirectives: f.Matches(diagnose.DirectiveFilter.Name), state: f}
		if f.Buffer != nil {
			public.Open, public.Version = true, f.Version
		}
		return public
	}).(*File)
}

func publicFiles(all []*files.File) []*File {
	public := make([]*File, len(all))
	for i, f := range all {
		public[i] = publicFile(f)
	}
	return public
}

// ReadStream returns the text of a stream such as standard input, read as a file would be.
func ReadStream(r io.Reader) (string, error) { return files.ReadStream(r) }
