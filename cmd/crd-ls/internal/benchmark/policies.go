//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// measurePolicies times a keystroke beside the templates of a checkout of gatekeeper-library, each with its first sample constraint.
func (b bench) measurePolicies(library string) {
	templates := must(filepath.Glob(filepath.Join(library, "library", "*", "*", "template.yaml")))
	var servers [2]server
	var pages [2]page
	var own [2]samples
	for i, name := range []string{"without-policies", "with-policies"} {
		folder := b.path(name)
		orPanic(os.RemoveAll(folder))
		write(filepath.Join(folder, ".crd-ls.yaml"), []string{"", "policies: [policies]\n"}[i])
		for n, template := range templates {
			constraint := must(filepath.Glob(filepath.Join(filepath.Dir(template), "samples", "*", "constraint.yaml")))[0]
			write(filepath.Join(folder, "policies", fmt.Sprint(n, ".yaml")), read(template)+"\n---\n"+read(constraint))
		}
		// The second document has no error of its own, so the policies judge it.
		text := fill("deployment", 0, 0, containers)
		pages[i] = withTypo(filepath.Join(folder, "open.yaml"), text)
		pages[i].text += "---\n" + fill("deployment", 1, 0, containers)
		servers[i] = start(b.crdLS("", "serve", "--stdio"), folder, nil)
		defer servers[i].stop()
		servers[i].show(pages[i])
		servers[i].Settle()
	}
	servers[1].awaitError(pages[1].path, "refuses")
	var late samples
	for n := 1; n <= keystrokes; n++ {
		for i, s := range servers {
			own[i].time(func() { s.keystroke(pages[i], n) })
		}
		if n%8 == 0 { // the others come while policies are at work, or waiting to be
			late.time(func() { servers[1].awaitError(pages[1].path, "refuses") })
		}
	}
	amountRow(fmt.Sprintf("keystroke to its own errors, %d library templates in force (peer: crd-ls without them)", len(templates)), "ms", own[0].median(), own[1].median())
	ownRow("from there to their refusals, with the pause of 300 ms", "ms", late)
}
