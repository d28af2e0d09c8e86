package workspace

import (
	"os"
	"path/filepath"

	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

var rootMarkers = []string{config.FileName, ".git"}

// A Root says which files make up a workspace.
type Root struct {
	Folder string
	// Shallow leaves out subfolders. It is for a lone file, which may lie in a home folder.
	Shallow bool
}

// FindRoot returns the workspace of a path: the nearest folder at or above it
// that holds .crd-ls.yaml or .git; else opened, the folder that was named or
// opened; and if that is empty too, the files beside it.
func FindRoot(path, opened string) Root {
	for folder := path; ; folder = filepath.Dir(folder) {
		for _, marker := range rootMarkers {
			if _, err := os.Lstat(filepath.Join(folder, marker)); err == nil {
				return Root{Folder: folder}
			}
		}
		if folder == filepath.Dir(folder) {
			break
		}
	}
	if opened != "" {
		return Root{Folder: opened}
	}
	return Root{Folder: filepath.Dir(path), Shallow: true}
}

// Within reports whether path is folder or lies below it.
func Within(folder, path string) bool { return files.Within(folder, path) }

// Deleted returns the files that git's HEAD has and the disk has not, in the repository whose top folder is given.
// The path of a submodule ends in a separator.
func Deleted(top string) []string { return files.Deleted(top) }
