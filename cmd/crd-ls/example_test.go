package main

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
)

func Example() {
	folder, err := filepath.Abs("../../examples")
	if err != nil {
		log.Fatal(err)
	}
	root := workspace.FindRoot(folder, folder)
	settings, err := workspace.LoadSettings(root, config.Settings{}, systems.All{})
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := systems.All{}.Cluster(settings.Cluster)
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	w := workspace.New(root, settings, cluster)
	w.Scan(ctx)
	// A buffer lies over the disk, as in an editor. Nothing is written.
	draft := filepath.Join(folder, "draft.yaml")
	w.Edit(draft, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n", 1)

	var analyzer analysis.Analyzer
	for _, report := range analyzer.Check(ctx, w.Snapshot(), []string{draft}) {
		for _, f := range report.Findings {
			fmt.Printf("%s:%d: %s [%s]\n", filepath.Base(report.Path), f.Range.Start.Line+1, f.Message, f.Code)
		}
	}
	// Output: draft.yaml:4: unknown field "dta"; did you mean "data"? [unknown-field]
}
