package kustomize

import (
	"context"
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// A fileSystem holds the vetted files of one build. A build only resolves and reads;
// any other call panics on the nil interface, which fails that build.
type fileSystem struct {
	filesys.FileSystem
	// ctx ends a build at its next read, since kustomize takes no context.
	ctx   context.Context
	links map[string]link
	texts map[string][]byte
}

func (f *fileSystem) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	switch found, known := f.links[filepath.Clean(path)]; {
	case !known:
		return "", "", fs.ErrNotExist
	case found.isDir:
		return filesys.ConfirmedDir(found.resolved), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(found.resolved)), filepath.Base(found.resolved), nil
	}
}

func (f *fileSystem) ReadFile(path string) ([]byte, error) {
	if found, known := f.links[filepath.Clean(path)]; known {
		path = found.resolved
	}
	text, known := f.texts[path]
	if !known {
		return nil, fs.ErrNotExist
	}
	return text, f.ctx.Err()
}
