package kustomize

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// vettedFiles are all that one build may see.
type vettedFiles struct {
	Links map[string]files.Info
	Texts map[string][]byte
	// TextsByRead has a text for each time that a file is read. In a batch, two visits to a base need not get the same objects.
	TextsByRead map[string][][]byte
	// top is the folder to build.
	top string
}

func newVettedFiles(top *folder) vettedFiles {
	return vettedFiles{Links: map[string]files.Info{}, Texts: map[string][]byte{}, TextsByRead: map[string][][]byte{}, top: top.dir}
}

// addNamedBy adds what a kustomization leads to, but for its resources.
func (f vettedFiles) addNamedBy(folder *folder) {
	maps.Copy(f.Links, folder.links)
	maps.Copy(f.Texts, folder.texts)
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
	path = cmp.Or(f.Links[filepath.Clean(path)].Resolved, path)
	if texts := f.TextsByRead[path]; len(texts) > 0 {
		f.TextsByRead[path] = texts[1:]
		return texts[0], nil
	}
	text, known := f.Texts[path]
	if !known {
		return nil, fs.ErrNotExist
	}
	return text, nil
}
