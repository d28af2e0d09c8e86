// Package cache keeps data from one run for the next, in the user's cache folder.
//
// Invariants:
//   - Read returns what the same program wrote for the same subject, whole, or nothing.
//   - A file is replaced in one step, so parallel runs need no lock.
//   - The folder is bounded in size and age, and only the cache's own files are ever deleted.
package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/crd-ls/crd-ls/internal/atomicfile"
	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/internal/pin"
)

const (
	// FolderVariable is the environment variable that moves the cache, or with the value [Off] turns it off.
	FolderVariable = pin.CacheVariable
	// Off is the value of [FolderVariable] for no cache.
	Off = pin.CacheOff

	maxSize = 256 << 20
	maxAge  = 30 * 24 * time.Hour
	suffix  = ".crd-ls-results"
)

// An Entry is the place for one subject's data. Without a cache it is nil, and keeps nothing.
type Entry struct {
	path string
	// program is in the checksum and not in the name, so that a new release replaces the files of the old.
	program string
}

// Open returns the entry for a subject.
func Open(subject string) *Entry {
	folder, program := folder(), thisProgram()
	if folder == "" || program == "" {
		return nil
	}
	name := sha256.Sum256([]byte(subject))
	return &Entry{filepath.Join(folder, fmt.Sprintf("%x%s", name[:16], suffix)), program}
}

func folder() string {
	if os.Getenv(FolderVariable) == Off {
		return ""
	}
	return pin.UserFolder("")
}

// thisProgram tells binaries apart without reading one, which would cost more than the cache saves.
// The build information is for packagers that give every file the same time.
func thisProgram() string {
	self, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(self)
	if err != nil {
		return ""
	}
	build, _ := debug.ReadBuildInfo() // nil prints too
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano(), build)
}

func (e *Entry) checksum(data []byte) []byte {
	hash := sha256.New()
	for _, part := range [][]byte{[]byte(filepath.Base(e.path) + e.program), data} {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

// Read returns the entry's data, or nil.
func (e *Entry) Read() []byte {
	if e == nil {
		return nil
	}
	if info, err := os.Stat(e.path); err != nil || !filemode.IsRegular(info) || info.Size() > maxSize {
		return nil
	}
	content, err := os.ReadFile(e.path)
	if err != nil || len(content) < sha256.Size || !bytes.Equal(content[:sha256.Size], e.checksum(content[sha256.Size:])) {
		return nil
	}
	return content[sha256.Size:]
}

// Write replaces the entry's data. Only the user can read it: messages quote manifests.
func (e *Entry) Write(data []byte) error {
	if e == nil {
		return nil
	}
	folder := filepath.Dir(e.path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	err = atomicfile.WritePrivate(root, filepath.Base(e.path), e.checksum(data), data)
	if err := errors.Join(err, root.Close()); err != nil {
		return err
	}
	return trim(folder, maxSize, time.Now().Add(-maxAge))
}

// trim keeps the newest files that fit into room and were written since a time.
func trim(folder string, room int64, since time.Time) error {
	entries, err := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(atomicfile.Target(entry.Name()), suffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if file.Size() <= room && file.ModTime().After(since) {
			room -= file.Size()
		} else {
			err = errors.Join(err, os.Remove(filepath.Join(folder, file.Name())))
		}
	}
	return err
}
