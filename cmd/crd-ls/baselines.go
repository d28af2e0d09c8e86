package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// baselines are those of one check: the flag's, or else the one that each workspace's settings name.
type baselines struct {
	command *cobra.Command
	file    string
	write   bool
	byPath  map[string]*baseline.Baseline
	of      map[*analysis.Report]*baseline.Baseline
}

func newBaselines(command *cobra.Command) *baselines {
	bs := &baselines{command: command, byPath: map[string]*baseline.Baseline{}, of: map[*analysis.Report]*baseline.Baseline{}}
	command.Flags().StringVar(&bs.file, "baseline", "", "leave out the findings that this `file` records, in place of the settings' baseline")
	command.Flags().BoolVar(&bs.write, "write-baseline", false, "record this run's errors and warnings in the baseline")
	return bs
}

// open returns a target's baseline, or nil. One that is to be written starts empty.
func (bs *baselines) open(t target) (*baseline.Baseline, error) {
	path, read := baseline.PathOf(t.Snapshot), t.Text
	if bs.command.Flags().Changed("baseline") {
		path, read = bs.file, readText
	} else if bs.write && path != "" && !isInside(t.Root().Folder, filepath.Dir(path)) {
		return nil, fmt.Errorf("the settings' baseline %s is in no folder of the workspace; name it with --baseline to write it", path)
	}
	if path == "" {
		if bs.write {
			return nil, errors.New("--write-baseline needs --baseline FILE, or the setting baseline")
		}
		return nil, nil
	}
	absolute, err := filepath.Abs(path)
	if known := bs.byPath[absolute]; known != nil || err != nil {
		return known, err
	}
	var known *baseline.Baseline
	content, err := read(absolute)
	if err == nil {
		known, err = baseline.Parse(absolute, content)
	}
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case bs.write && (missing || err == nil):
		if _, err := os.Stat(filepath.Dir(absolute)); err != nil { // before --fix changes a file
			return nil, fmt.Errorf("writing the baseline: %w", err)
		}
		known, err = baseline.New(absolute), nil
	case bs.write: // `--baseline app.yaml` must not cost the user a manifest
		return nil, fmt.Errorf("%w; delete it if a baseline is to take its place", err)
	case missing:
		return nil, fmt.Errorf("there is no baseline %s; add --write-baseline to create it", path)
	}
	bs.byPath[absolute] = known
	return known, err
}

func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	return text.Decode(content), err
}

// isInside reports whether a path is at or below a folder, with links followed.
func isInside(root, path string) bool {
	root, rootErr := filepath.EvalSymlinks(root)
	path, pathErr := filepath.EvalSymlinks(path)
	return rootErr == nil && pathErr == nil && workspace.Within(root, path)
}

// apply takes the known findings out of a result, after recording them all if that was asked for, and caps the rest.
func (bs *baselines) apply(result *report.Result) error {
	if bs.write {
		for _, file := range result.Files {
			bs.of[file.Report].Record(file.Report)
		}
		for _, path := range schema.SortedKeys(bs.byPath) {
			if err := bs.byPath[path].Save(); err != nil {
				return fmt.Errorf("writing the baseline: %w", err)
			}
		}
	}
	for i, file := range result.Files {
		rest := bs.of[file.Report].Filter(file.Report)
		result.Baselined += len(file.Findings) - len(rest.Findings)
		result.Files[i].Report = rest.Capped()
	}
	return nil
}
