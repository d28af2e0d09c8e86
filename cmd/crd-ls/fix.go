package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/rewrite"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// maxFixRounds ends a run in which fixes keep bringing others to light. What is left is reported as usual.
const maxFixRounds = 50

// fixAll applies the certain fixes to the targets' files, and brings their snapshots up to date.
func fixAll(ctx context.Context, targets []target, log report.FixLog) {
	f := fixer{log: log, failed: map[string]bool{}}
	for i := range targets {
		for round := 0; round < maxFixRounds && f.round(ctx, targets[i]); round++ {
			for j := range targets { // workspaces may share files
				targets[j].workspace.Scan(ctx, f.touched...)
				targets[j].Snapshot = targets[j].workspace.Snapshot()
			}
		}
	}
}

type fixer struct {
	log report.FixLog
	// touched are the files that the latest round changed, under all their known names.
	touched []string
	failed  map[string]bool
}

// round applies the fixes that are known now, and reports whether it changed a file.
func (f *fixer) round(ctx context.Context, t target) bool {
	f.touched = nil
	written := map[string]bool{}
	for _, m := range new(analysis.Analyzer).Mend(ctx, t.Snapshot, t.named) {
		if f.failed[m.Path] {
			continue
		}
		resolved, err := filepath.EvalSymlinks(m.Path)
		switch {
		case err != nil, written[resolved]:
		case !isInside(t.Root().Folder, resolved):
			err = errors.New("it is a link that leads out of the workspace")
		default:
			if err = rewrite.File(resolved, m.Before, m.After); err == nil {
				f.log.Fixed(m)
			}
		}
		if f.failed[m.Path] = err != nil; err != nil {
			f.log.Failed(m.Path, err)
			continue
		}
		written[resolved], f.touched = true, append(f.touched, m.Path, resolved)
	}
	return len(f.touched) > 0
}
