package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/heap"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func newRenderCommand(flags *settingFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print what charts, overlays and applications would apply",
		Long: `Prints the objects that the charts, overlays, Flux objects and Argo CD applications
at or below the given paths (default ".") would apply, each under a comment that
names its source. For a base or a manifest, it prints the builds that use it.
The values of Secrets are hidden, so the output is for reading, not for applying.

What could not be built is named on standard error. Exit status: 0 no build
fails, 1 one does, 2 there is nothing to render.`,
		RunE: func(command *cobra.Command, args []string) error {
			if slices.Contains(args, stdinName) {
				return errors.New("render builds files, and cannot build standard input")
			}
			heap.Hurry()
			targets, err := openTargets(command, flags, args, openOptions{})
			if err != nil {
				return err
			}
			var all []analysis.Rendering
			for _, t := range targets {
				all = append(all, analysis.Render(command.Context(), t.Snapshot, t.named...)...)
			}
			return writeRenderings(command, all)
		},
	}
}

func writeRenderings(command *cobra.Command, all []analysis.Rendering) (status error) {
	if len(all) == 0 {
		return errors.New("nothing to render: no chart, overlay, Flux Kustomization or Argo CD application lies there or uses it")
	}
	for _, r := range all {
		if _, err := io.WriteString(command.OutOrStdout(), r.Text); err != nil {
			return err
		}
		for _, gap := range r.Gaps {
			command.PrintErrln(gap)
		}
		if r.Failed {
			status = errFindings
		}
	}
	return status
}
