//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// besidePipes compares a check of a repository with a loop that pipes one build after another to kubeconform.
func (b bench) besidePipes(repository, noun string, builds [][]string) {
	schemas := b.path("schemas-of-" + noun)
	new(runs).run(b.crdLS(repository, "crds", "--format", "jsonschema", "--output-dir", schemas))
	var peer samples
	var built int
	ours := b.coldChecks(repository, func() {
		built = 0
		peer.time(func() {
			for _, line := range builds {
				build, validate := exec.Command(line[0], line[1:]...), b.kubeconform(schemas, "-ignore-missing-schemas")
				validate.Stdin = must(build.StdoutPipe())
				orPanic(build.Start())
				if _ = validate.Run(); build.Wait() == nil { // a real repository has faults
					built++
				}
			}
		})
	})
	speedRow(fmt.Sprintf("cold `check` of %s (peer: %d %s, of which %d build)", filepath.Base(repository), len(builds), noun, built), peer, ours.wall)
	ownRow("its peak memory", "MB", ours.memory)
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
