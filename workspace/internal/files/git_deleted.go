package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/crd-ls/crd-ls/workspace/internal/git"
)

// Deleted returns the files below a root that HEAD has and the disk has not, or their folder if that is gone too.
// It has none outside git, before the first commit, and in a sparse checkout, which lacks files on purpose.
func Deleted(root string) (deleted []string) {
	head, sparse, err := NewSource(Options{Root: root, Base: "HEAD"}).State().findCommit()
	if err != nil || sparse != nil {
		return nil
	}
	defer head.Release()
	var visit func(path string, e git.Entry)
	visit = func(path string, e git.Entry) {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && e.Mode != filemode.Submodule {
			deleted = append(deleted, path)
			return
		}
		entries, _ := head.entries(e) // a partial clone may lack them
		for name, below := range entries {
			visit(filepath.Join(path, name), below)
		}
	}
	top, _, _ := head.find(root)
	visit(root, top)
	slices.Sort(deleted)
	return deleted
}
