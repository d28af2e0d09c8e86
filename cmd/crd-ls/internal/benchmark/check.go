//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func (b bench) crdLS(folder string, args ...string) *exec.Cmd {
	command := exec.Command(b.path("bin", "crd-ls"), args...)
	command.Dir = folder
	return command
}

// kubeconform reads local schemas only: the built-in ones, and those of custom kinds in a folder.
func (b bench) kubeconform(customSchemas string, args ...string) *exec.Cmd {
	return exec.Command(b.path("bin", "kubeconform"), append([]string{
		"-strict", "-summary",
		"-schema-location", b.path("schemas", "{{.ResourceKind}}{{.KindSuffix}}.json"),
		"-schema-location", filepath.Join(customSchemas, "{{.Group}}", "{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"),
	}, args...)...)
}

// expect stops a benchmark that would measure something else than it says.
func expect(output, want string) {
	if !strings.Contains(output, want) {
		log.Panicf("want %q in the output, which ends in:\n%s", want, output[max(0, len(output)-2000):])
	}
}

// cleanSummary is what a check says when it has passed every document.
func cleanSummary(documents int) string {
	return fmt.Sprintf("0 errors, 0 warnings; checked %d of %[1]d documents", documents)
}

func (b bench) measureCheck() {
	const rounds = 9
	workspace := b.path("workspace")
	changed := manifestPath(workspace, customManifest)
	original := read(changed)
	defer write(changed, original)
	var peer, cold, warm runs
	for round := range rounds {
		// It has no schemas for templates, so it is spared them.
		expect(peer.run(b.kubeconform(b.path("schemas"), filepath.Join(workspace, "apps"))), fmt.Sprintf("Valid: %d,", manifests))
		orPanic(os.RemoveAll(b.path("cache")))
		expect(cold.run(b.crdLS(workspace, "check")), cleanSummary(manifests+definitions))
		write(changed, fmt.Sprintf("%s  typo%d: 1\n", original, round))
		expect(warm.run(b.crdLS(workspace, "check")), fmt.Sprintf("typo%d", round))
		write(changed, original)
	}
	speedRow("cold `check` of 10,000 files", peer.wall, cold.wall)
	amountRow("its peak memory", "MB", peer.memory.median(), cold.memory.median())
	speedRow("`check` again after one file changed", peer.wall, warm.wall)
}

// coldChecks measures checks of a folder with an empty result cache.
func (b bench) coldChecks(folder string, between func()) (ours runs) {
	const rounds = 3
	for range rounds {
		between()
		orPanic(os.RemoveAll(b.path("cache")))
		expect(ours.run(b.crdLS(folder, "check")), "; checked ")
	}
	return ours
}

// measureReleases checks what a project keeps of its past: each release has all its CRDs again, and changes one.
func (b bench) measureReleases() {
	const releases, kinds, sections = 30, 10, 90
	folder := b.once("releases", func(folder string) {
		for release := range releases {
			var bundle []string
			for kind := range kinds {
				changes := (release + kind) / kinds
				stamp := fmt.Sprintf("metadata:\n  annotations: {example.com/release: v1.%d}\n", release)
				bundle = append(bundle, strings.Replace(fill("crd", 0, kind, sections+changes), "metadata:\n", stamp, 1))
			}
			write(filepath.Join(folder, fmt.Sprint("v1.", release), "install.yaml"), strings.Join(bundle, "---\n"))
		}
	})
	cpuRows("cold `check` of 40 MB of release bundles", b.coldChecks(folder, func() {}))
}

func cpuRows(what string, ours runs) {
	ownRow(what+", CPU time", "ms", ours.cpu)
	ownRow("its peak memory", "MB", ours.memory)
}
