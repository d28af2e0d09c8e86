package analysis

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"sync"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// buildFiles gives builds the snapshot's files, and from the disk those that no snapshot has, such as .env files.
type buildFiles struct {
	*workspace.Snapshot
	// realRoot is the root without links.
	realRoot string
	stamps   sync.Map // path → stamp
}

// A stamp changes whenever what is at a path does. It is zero if nothing is there.
type stamp struct {
	Hash           [sha256.Size]byte
	Size, Modified int64
	IsDir, InChart bool
	// Target is where a folder is, links followed.
	Target string
}

func newBuildFiles(s *workspace.Snapshot) *buildFiles {
	realRoot, _ := filepath.EvalSymlinks(s.Root().Folder) // nothing is within a root that is gone
	return &buildFiles{Snapshot: s, realRoot: realRoot}
}

func (b *buildFiles) Resolve(path string) (resolved string, isDir bool, err error) {
	b.stamp(path) // before it is read, so that a change during the build outdates the result
	if resolved, err = filepath.EvalSymlinks(path); err != nil {
		if b.File(path) != nil {
			return path, false, nil // not saved yet
		}
		return "", false, err
	}
	if relative, err := filepath.Rel(b.realRoot, resolved); err == nil && filepath.IsLocal(relative) {
		resolved = filepath.Join(b.Root().Folder, relative)
	}
	return resolved, b.stamp(resolved).IsDir, nil
}

func (b *buildFiles) Read(path string) ([]byte, error) {
	content, err := b.text(path)
	return []byte(content), err
}

func (b *buildFiles) text(path string) (string, error) {
	if f := b.File(path); f != nil {
		return f.Text()
	}
	return files.Read(path)
}

func (b *buildFiles) stamp(path string) stamp {
	if f := b.File(path); f != nil {
		return stamp{Hash: f.Hash, Size: -1, InChart: b.IsChartTemplate(path)}
	}
	known, ok := b.stamps.Load(path)
	if !ok {
		var fresh stamp
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			fresh.IsDir = true
			fresh.Target, _ = filepath.EvalSymlinks(path) // if it has gone, so much the more of a change
		} else if err == nil {
			fresh.Size, fresh.Modified = info.Size(), info.ModTime().UnixNano()
		}
		known, _ = b.stamps.LoadOrStore(path, fresh)
	}
	return known.(stamp)
}
