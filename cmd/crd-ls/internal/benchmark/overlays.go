//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/yaml"
)

// measureOverlays compares a check of a repository with a loop that builds each overlay and pipes it to kubeconform.
func (b bench) measureOverlays(repository string) {
	const rounds = 3
	schemas := b.path("overlay-schemas")
	new(runs).run(b.crdLS(repository, "crds", "--format", "jsonschema", "--output-dir", schemas))
	overlays := localOverlays(repository)
	var peer samples
	var ours runs
	for range rounds {
		peer.time(func() {
			for _, overlay := range overlays {
				build, validate := exec.Command("kubectl", "kustomize", overlay), b.kubeconform(schemas, "-ignore-missing-schemas")
				validate.Stdin = must(build.StdoutPipe())
				check(build.Start())
				_, _ = validate.Run(), build.Wait() // a real repository has faults
			}
		})
		check(os.RemoveAll(b.path("cache")))
		expect(ours.run(b.crdLS(repository, "check")), "; checked ")
	}
	speedRow(fmt.Sprintf("cold `check` of %s, %d overlays built", filepath.Base(repository), len(overlays)), peer, ours.wall, 3)
}

// remotePath matches a URL where a kustomization names a single file.
var remotePath = regexp.MustCompile(`(?m)^\s*(-|(- )?path:)\s+["']?(https?|ssh|git)[:@]`)

// localOverlays returns the folders of the kustomizations that no other uses, but for those that kustomize would fetch something for.
func localOverlays(repository string) []string {
	uses, used, remote := map[string][]string{}, map[string]bool{}, map[string]bool{}
	check(filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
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
