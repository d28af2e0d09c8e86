// Package git reads commits, trees and blobs through go-git's storage layer.
//
// Invariants:
//   - It runs no program, fetches nothing and writes nothing.
//   - Each error says what to do.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/crd-ls/crd-ls/internal/filesize"
)

// A Hash names an object.
type Hash = plumbing.Hash

// HashOf returns that of a file's content.
func HashOf(content []byte) Hash { return plumbing.ComputeHash(plumbing.BlobObject, content) }

// ErrTooLarge is the error for an object above [filesize.Max].
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", filesize.Max>>20)

var errAbsent = errors.New("git does not have all of it here; in a partial clone, clone again without --filter")

// A Repository is safe for parallel use.
type Repository struct {
	// own is the work tree's folder in .git, and common the one that it shares with others.
	own, common string

	mu      sync.Mutex
	objects []*filesystem.ObjectStorage
}

// Open reads nothing yet.
func Open(own, common string) *Repository { return &Repository{own: own, common: common} }

// Release closes the files that are open, which on Windows would keep git from repacking. The repository stays usable.
func (r *Repository) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, storage := range r.objects {
		_ = storage.Close() // nothing was written
	}
}

// stores returns that of the repository, and those that it borrows from.
func (r *Repository) stores() []*filesystem.ObjectStorage {
	const maxAlternates = 8
	if r.objects != nil {
		return r.objects
	}
	shared := cache.NewObjectLRU(16 * cache.MiByte)
	folders := []string{filepath.Join(r.common, "objects")}
	for i := 0; i < min(len(folders), maxAlternates); i++ {
		options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: filesize.Max}
		folder := dotgit.NewWithOptions(withLoosePacks{osfs.New(filepath.Dir(folders[i]))}, dotgit.Options{KeepDescriptors: true})
		r.objects = append(r.objects, filesystem.NewObjectStorageWithOptions(folder, shared, options))
		alternates, _ := os.ReadFile(filepath.Join(folders[i], "info", "alternates")) // few have any
		for line := range strings.Lines(string(alternates)) {
			if line = filepath.FromSlash(strings.TrimSpace(line)); filepath.IsAbs(line) {
				folders = append(folders, line)
			} else if line != "" && line[0] != '#' {
				folders = append(folders, filepath.Join(folders[i], line))
			}
		}
	}
	return r.objects
}

// withLoosePacks shows the packs that `git maintenance` writes under the name that go-git looks for.
type withLoosePacks struct{ billy.Filesystem }

type renamed struct{ os.FileInfo }

func (r renamed) Name() string { return strings.Replace(r.FileInfo.Name(), "loose-", "pack-", 1) }

func (f withLoosePacks) ReadDir(path string) ([]os.FileInfo, error) {
	entries, err := f.Filesystem.ReadDir(path)
	for i := range entries {
		entries[i] = renamed{entries[i]}
	}
	return entries, err
}

func (f withLoosePacks) Open(path string) (billy.File, error) {
	file, err := f.Filesystem.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return f.Filesystem.Open(strings.Replace(path, "pack-", "loose-", 1))
	}
	return file, err
}

func (r *Repository) read(hash Hash) (kind plumbing.ObjectType, content []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for range 2 {
		for _, storage := range r.stores() {
			if kind, content, err = readFrom(storage, hash); !errors.Is(err, plumbing.ErrObjectNotFound) && !errors.Is(err, dotgit.ErrPackfileNotFound) {
				return kind, content, err
			}
			_ = storage.Close() // nothing was written
		}
		r.objects = nil // git may have fetched or repacked since
	}
	return kind, nil, errAbsent
}

func readFrom(storage *filesystem.ObjectStorage, hash Hash) (kind plumbing.ObjectType, content []byte, err error) {
	object, err := storage.EncodedObject(plumbing.AnyObject, hash)
	if err == nil && object.Size() > filesize.Max {
		return kind, nil, ErrTooLarge
	}
	var reader io.ReadCloser
	if err == nil {
		reader, err = object.Reader()
	}
	if err == nil {
		kind = object.Type()
		content, err = io.ReadAll(reader)
		err = errors.Join(err, reader.Close())
	}
	if err != nil {
		return kind, nil, damaged(hash, err)
	}
	return kind, content, nil
}

func damaged(hash Hash, cause error) error {
	return fmt.Errorf("git's object %.12s cannot be read (%w); run `git fsck`", hash, cause)
}

// Blob returns the content of a file, or the target of a link.
func (r *Repository) Blob(hash Hash) ([]byte, error) {
	_, content, err := r.read(hash)
	return content, err
}

// An Entry is a file, a link, a folder or a submodule.
type Entry struct {
	Mode filemode.FileMode
	Hash Hash
}

// Tree returns the entries of a folder by their names.
func (r *Repository) Tree(hash Hash) (map[string]Entry, error) {
	_, content, err := r.read(hash)
	if err != nil {
		return nil, err
	}
	return parseTree(hash, content)
}

func parseTree(hash Hash, content []byte) (entries map[string]Entry, err error) {
	entries = map[string]Entry{}
	for len(content) > 0 {
		var e Entry
		head, rest, _ := bytes.Cut(content, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		if e.Mode, err = filemode.New(mode); err != nil || len(rest) < len(e.Hash) {
			return nil, damaged(hash, errors.New("it is no tree"))
		}
		content = rest[copy(e.Hash[:], rest):]
		if !slices.Contains([]string{"", ".", ".."}, name) && !strings.ContainsAny(name, `/\`) {
			entries[name] = e
		}
	}
	return entries, nil
}
