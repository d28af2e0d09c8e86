package files

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/crd-ls/crd-ls/workspace/internal/git"
)

// Deleted returns the files that HEAD has and the disk has not, in the repository whose top folder is given. The path of a submodule
// ends in a separator. There are none before the first commit, in a repository that cannot be read, and in a sparse checkout.
func Deleted(top string) (deleted []string) {
	head, sparse, err := NewSource(Options{Root: top, Base: "HEAD"}).State().findCommit()
	if err != nil || sparse != nil {
		return nil
	}
	defer head.Release()
	var visit func(path string, e git.Entry)
	visit = func(path string, e git.Entry) {
		entries, _ := head.entries(e) // a partial clone may lack them
		for name, below := range entries {
			visit(filepath.Join(path, name), below)
		}
		if _, err := os.Lstat(path); err != nil && e.Mode == filemode.Submodule {
			deleted = append(deleted, path+string(filepath.Separator))
		} else if err != nil && e.Mode != filemode.Dir {
			deleted = append(deleted, path)
		}
	}
	visit(top, git.Entry{Mode: filemode.Dir, Hash: head.tree})
	slices.Sort(deleted)
	return deleted
}
