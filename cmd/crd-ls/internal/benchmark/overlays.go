//go:build linux

package main

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"
)

// measureOverlays compares a check of a repository with a build of each overlay.
func (b bench) measureOverlays(repository string) {
	var builds [][]string
	for _, overlay := range localOverlays(repository) {
		builds = append(builds, []string{"kubectl", "kustomize", overlay})
	}
	b.besidePipes(repository, "overlays", builds)
}

// remotePath matches a URL where a kustomization names a single file.
var remotePath = regexp.MustCompile(`(?m)^\s*(-|(- )?path:)\s+["']?(https?|ssh|git)[:@]`)

// localOverlays returns the folders of the kustomizations that no other uses, but for those that kustomize would fetch something for.
func localOverlays(repository string) []string {
	uses, used, remote := map[string][]string{}, map[string]bool{}, map[string]bool{}
	orPanic(filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !slices.Contains(konfig.RecognizedKustomizationFileNames(), entry.Name()) {
			return err
		}
		var k struct {
			Kind                                                               string
			Resources, Bases, Components, Generators, Transformers, Validators []string
		}
		folder, content := filepath.Dir(path), read(path)
		remote[folder] = yaml.Unmarshal([]byte(content), &k) != nil || remotePath.MatchString(content)
		used[folder] = used[folder] || k.Kind == "Component"
		for _, name := range slices.Concat(k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators) {
			target := filepath.Join(folder, name)
			uses[folder], used[target] = append(uses[folder], target), true
		}
		return nil
	}))
	var fetches func(path string) bool
	fetches = func(path string) bool {
		if !remote[path] {
			remote[path] = true // until it is known better, which ends a cycle
			remote[path] = !exists(path) || slices.ContainsFunc(uses[path], fetches)
		}
		return remote[path]
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(remote)), func(folder string) bool { return used[folder] || fetches(folder) })
}
