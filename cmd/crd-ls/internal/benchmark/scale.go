//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A growth is a workspace that can be made in any size.
type growth struct {
	what string
	size int
	// says is in the output of its check.
	says   string
	create func(folder string, size int)
}

const noFinding = "\n0 errors, 0 warnings"

var growths = []growth{
	{"files", manifests, noFinding, generate},
	{"documents in a file", 2000, noFinding, func(folder string, size int) { write(filepath.Join(folder, "all.yaml"), deployments(size)) }},
	{"objects in an overlay", 150, noFinding, func(folder string, size int) {
		write(filepath.Join(folder, "base", "all.yaml"), deployments(size))
		write(filepath.Join(folder, "base", "kustomization.yaml"), "resources: [all.yaml]\n")
		write(filepath.Join(folder, "prod", "kustomization.yaml"), "resources: [../base]\nnamespace: prod\nnamePrefix: prod-\n")
	}},
	{"objects that a replacement renames", 150, noFinding, func(folder string, size int) {
		write(filepath.Join(folder, "all.yaml"), deployments(size))
		write(filepath.Join(folder, "kustomization.yaml"), "resources: [all.yaml]\nconfigMapGenerator: [{name: prod}]\n"+
			"replacements: [{source: {kind: ConfigMap}, targets: [{select: {kind: Deployment}, options: {delimiter: '-', index: -1}}]}]\n")
	}},
	{"objects from one base, 15 for each tenant", 150, noFinding, func(folder string, size int) {
		write(filepath.Join(folder, "base", "all.yaml"), deployments(15))
		write(filepath.Join(folder, "base", "kustomization.yaml"), "resources: [all.yaml]\n")
		for n := range size / 15 {
			write(filepath.Join(folder, fmt.Sprint("tenant-", n), "kustomization.yaml"), fmt.Sprintf("resources: [../base]\nnamespace: tenant-%d\n", n))
		}
		write(filepath.Join(folder, "all", "kustomization.yaml"), "resources:\n"+repeated(size/15, "- ../tenant-%d\n"))
	}},
	{"copies of a CRD", 100, noFinding, func(folder string, size int) {
		for n := range size {
			write(filepath.Join(folder, fmt.Sprint(n), "crd.yaml"), fmt.Sprintf("# copy %d\n%s", n, fill("crd", 0, 0, 1)))
			write(filepath.Join(folder, fmt.Sprint(n), "instance.yaml"), instance(23*n, 0)) // it uses the first backend
		}
	}},
	{"bad items in a set", 2000, "[duplicate-value]", func(folder string, size int) {
		write(filepath.Join(folder, "crd.yaml"), strings.Replace(fill("crd", 0, 0, 1), "type: array\n", "type: array\n"+strings.Repeat(" ", 24)+"x-kubernetes-list-type: set\n", 1))
		write(filepath.Join(folder, "instance.yaml"), strings.Replace(instance(0, 0), "customers]", repeated(size, "s%d, s%[1]d, ")+"customers]", 1))
	}},
	{"unknown kinds and CRDs", 200, "unknown kind", func(folder string, size int) {
		for n := range size {
			write(filepath.Join(folder, fmt.Sprintf("crd-%d.yaml", n)), fill("crd", 0, n, 0))
			write(filepath.Join(folder, fmt.Sprintf("other-%d.yaml", n)), fmt.Sprintf("apiVersion: data.example.com/v1\nkind: Unknown%d\nmetadata: {name: a}\n", n))
		}
	}},
}

// repeated formats each number below a count.
func repeated(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

func (b bench) measureScale() {
	const rounds = 3
	for i, g := range growths {
		var measured [2]runs
		for range rounds {
			for j, size := range []int{g.size, 10 * g.size} {
				folder := b.once(fmt.Sprintf("growth-%d-%d", i, size), func(folder string) { g.create(folder, size) })
				expect(measured[j].run(b.crdLS(folder, "check", "--no-cache")), g.says)
			}
		}
		small, large := measured[0], measured[1]
		amountRow(fmt.Sprintf("%d %s (peer: crd-ls on a tenth)", 10*g.size, g.what), "ms", small.wall.median(), large.wall.median())
		if g.size >= 2000 && g.says == noFinding { // the others take little more than the empty process
			amountRow("its peak memory", "MB", small.memory.median(), large.memory.median())
		}
	}
}
