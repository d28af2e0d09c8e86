package files

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/crd-ls/crd-ls/internal/filesize"
	"github.com/crd-ls/crd-ls/workspace/internal/git"
)

// A File is one immutable state of a file on disk or in an editor.
type File struct {
	// Path is absolute.
	Path string
	Hash [sha256.Size]byte
	// Err says why the file cannot be read.
	Err error
	Standing
	// Buffer is nil for a file on disk.
	*Buffer

	// content is empty for a large file on disk, or one that is unread, which is read when needed.
	content string
	// original has the bytes of a file that is not UTF-8.
	original         []byte
	size             int64
	written          written
	fingerprint      uint64
	isLink, isUnread bool
	// matches has a bit for each of the source's filters.
	matches uint32
	source  *Source
	public  atomic.Value
	// fromGit means that it is a file of the base, which the disk does not have.
	fromGit   bool
	gitHashes atomic.Pointer[[]git.Hash]
}

// A Buffer is what an editor adds to a [File].
type Buffer struct {
	Version int32
	// Edited is false from a save to the next edit.
	Edited bool
	// Epoch is the same for all states between two saves.
	Epoch int
}

// Standing says what a file is to its workspace.
type Standing uint8

const (
	// Member files are checked.
	Member Standing = iota
	// Nested files belong to a workspace inside this one, which checks them. Their templates count here too.
	Nested
	// Library files only give schemas.
	Library
	// Excluded files are left out by the settings.
	Excluded
)

// A Filter picks files by a quick look at each text as it is read, so that
// finding them reads nothing again. A buffer that has matched goes on matching,
// as the words that a filter looks for may be half-typed.
type Filter struct {
	Name  string
	Match func(f *File, content string) bool
	// Names are those of files to list even without the extension of YAML or JSON.
	Names []string
}

// Mentions is [strings.Contains] for a filter, which looks at every text. That is quickest from a byte that is rare in manifests.
func Mentions(content, word string) bool {
	rarest := 0
	for i := range len(word) - 2 {
		if commonness[word[i]] < commonness[word[rarest]] {
			rarest = i
		}
	}
	return strings.Contains(content, word[rarest:]) && strings.Contains(content, word)
}

// commonness ranks bytes by how often manifests have them.
var commonness = func() (ranks [256]uint8) {
	for i, b := range []byte("jqzwx:/kyvbhfg-u.dmplcosrnitae ") {
		ranks[b] = uint8(i + 1)
	}
	return ranks
}()

// KeptSize is the size up to which a text stays in memory. Most manifests are
// so small that reading them twice would cost more than checking them.
const KeptSize = 16 << 10

var errChanged = errors.New("the file changed while it was being checked")

// Text returns the file's content.
func (f *File) Text() (string, error) {
	if f.Err != nil || f.Buffer != nil || f.size <= KeptSize && !f.isUnread {
		return f.content, f.Err
	}
	content, err := Read(f.Path)
	// What is learnt from a text is kept under its hash, so it must be the text that was hashed.
	if err == nil && (f.isUnread || !f.isOnDisk()) && hashOf(content) != f.Hash {
		content, err = "", errChanged
	}
	if err != nil && f.isUnread {
		f.source.hasMoved.Store(true)
	}
	return content, err
}

// Known returns a file whose content never changes, without looking at it. Its text is tested against the hash when it is read.
func Known(path string, hash [sha256.Size]byte) *File {
	return &File{Path: path, Hash: hash, Standing: Library, size: filesize.Max}
}

func hashOf(content string) [sha256.Size]byte {
	return sha256.Sum256(unsafe.Slice(unsafe.StringData(content), len(content))) // it only reads, and a copy for each keystroke is much garbage
}

// Public returns the form in which the public API gives out the file, which is made once.
func (f *File) Public(convert func(*File) any) any {
	if f.public.Load() == nil {
		f.public.CompareAndSwap(nil, convert(f))
	}
	return f.public.Load()
}

// Matches reports whether the file has passed the filter of a name.
func (f *File) Matches(filter string) bool {
	return f != nil && f.matches != 0 && f.matches&(1<<f.source.filterIndex(filter)) != 0
}

func (f *File) setContent(content string, source *Source) {
	f.Hash, f.source = hashOf(content), source
	for i, filter := range source.Filters {
		if filter.Match(f, content) {
			f.matches |= 1 << i
		}
	}
	if f.Buffer != nil || f.size <= KeptSize {
		f.content = content
	}
}

// written tells the states of a file apart, also where a copy or an archive has kept its size and time.
type written struct {
	modified, changed int64
	inode             uint64
}

func writtenAt(info fs.FileInfo) written {
	inode, changed := lastChange(info)
	return written{info.ModTime().UnixNano(), changed.UnixNano(), inode}
}

func (f *File) isOnDisk() bool {
	info, err := os.Stat(f.Path)
	return err == nil && f.isAs(info)
}

func (f *File) isAs(info fs.FileInfo) bool {
	return f.Err == nil && f.size == info.Size() && f.written == writtenAt(info)
}

func sameState(a, b *File) bool {
	return a == b || a != nil && b != nil && a.Path == b.Path && a.Err != nil && errors.Is(a.Err, b.Err)
}

func byPath(a, b *File) int { return strings.Compare(a.Path, b.Path) }
