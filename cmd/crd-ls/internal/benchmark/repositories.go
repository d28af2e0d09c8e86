//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// coldChecks measures checks of a folder with an empty result cache.
func (b bench) coldChecks(folder string, between func()) (ours runs) {
	const rounds = 3
	for range rounds {
		between()
		check(os.RemoveAll(b.path("cache")))
		expect(ours.run(b.crdLS(folder, "check")), "; checked ")
	}
	return ours
}

// besidePipes compares a check of a repository with a loop that pipes each build to kubeconform.
func (b bench) besidePipes(repository, noun string, builds [][]string) {
	schemas := b.path("schemas-of-" + noun)
	new(runs).run(b.crdLS(repository, "crds", "--format", "jsonschema", "--output-dir", schemas))
	var peer samples
	ours := b.coldChecks(repository, func() {
		peer.time(func() {
			for _, line := range builds {
				build, validate := exec.Command(line[0], line[1:]...), b.kubeconform(schemas, "-ignore-missing-schemas")
				validate.Stdin = must(build.StdoutPipe())
				check(build.Start())
				_, _ = validate.Run(), build.Wait() // a real repository has faults
			}
		})
	})
	speedRow(fmt.Sprintf("cold `check` of %s (peer: %d %s)", filepath.Base(repository), len(builds), noun), peer, ours.wall)
	row("its peak memory", "", amount(ours.memory.median(), "MB"), "")
}

func (b bench) measureCharts(repository string) {
	var builds [][]string
	for _, chart := range must(filepath.Glob(filepath.Join(repository, "charts", "*", "Chart.yaml"))) {
		builds = append(builds, []string{"helm", "template", filepath.Dir(chart)})
	}
	b.besidePipes(repository, "charts", builds)
}

func (b bench) measureFlux(repository string) {
	cpuRows("cold `check` of "+filepath.Base(repository), b.coldChecks(repository, func() {}))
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
	row(what+", CPU time", "", amount(ours.cpu.median(), "ms"), "")
	row("its peak memory", "", amount(ours.memory.median(), "MB"), "")
}
