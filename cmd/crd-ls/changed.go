package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/internal/gitroot"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// mayBreakAnything reports whether a change is to the settings, or has deleted a manifest or a folder, whose users can no longer be found.
func mayBreakAnything(path string, isGone bool) bool {
	mayBeFolder := filepath.Ext(path) == ""
	return filepath.Base(path) == config.FileName || isGone && (mayBeFolder || mayBeManifest(path))
}

func mayBeManifest(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

// withDeleted counts the files that are gone since the last commit as changed, as pre-commit names none of them.
func withDeleted(requests []*request) []*request {
	var tops []string
	for _, r := range requests {
		if top := gitroot.Find(r.root.Folder); top != "" && !slices.Contains(tops, top) {
			tops = append(tops, top)
		}
	}
	isWhole := map[workspace.Root]bool{}
	for _, top := range tops {
		for _, path := range workspace.Deleted(top) {
			root := workspace.FindRoot(filepath.Clean(path), top)
			if isWhole[root] {
				continue
			}
			isSubmodule := os.IsPathSeparator(path[len(path)-1])
			if isSubmodule || mayBeManifest(path) {
				path, isWhole[root] = root.Folder, true
			}
			requests = addRequest(requests, root, path)
		}
	}
	return requests
}
