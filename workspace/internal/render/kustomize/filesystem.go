package kustomize

import (
	"cmp"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// vettedFiles are all that one build may see.
type vettedFiles struct {
	Links map[string]files.Info
	Texts map[string][]byte
	// top is the folder to build.
	top string
}

// A fileSystem serves them. A build only resolves and reads; any other call
// panics on the nil interface, which fails that build.
type fileSystem struct {
	filesys.FileSystem
	vettedFiles
}

func (f fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	switch found := f.Links[filepath.Clean(path)]; {
	case !found.Exists():
		return "", "", fs.ErrNotExist
	case found.IsDir:
		return filesys.ConfirmedDir(found.Resolved), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(found.Resolved)), filepath.Base(found.Resolved), nil
	}
}

func (f fileSystem) ReadFile(path string) ([]byte, error) {
	text, known := f.Texts[cmp.Or(f.Links[filepath.Clean(path)].Resolved, path)]
	if !known {
		return nil, fs.ErrNotExist
	}
	return text, nil
}
