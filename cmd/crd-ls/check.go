package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/cache"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/heap"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// minCachedFiles keeps small workspaces, which are checked in a moment, out of the cache.
const minCachedFiles = 100

func newCheckCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what the cluster would refuse",
		Long: `Reports what the editor would show, for the given files and folders (default ".";
"-" is standard input). Naming a template also checks its instances.

Exit status: 0 no error, 1 at least one error, 2 the check could not be done.`,
	}
	format := choiceFlag(command, "format", "output format", report.Formats()...)
	failOn := choiceFlag(command, "fail-on", "the mildest severity that gives exit status 1", schema.Error.String(), schema.Warning.String())
	verbose := command.Flags().BoolP("verbose", "v", false, "list infos too, not only count them")
	baselineFile := command.Flags().String("baseline", "", "leave out the findings that this `file` records")
	writeBaseline := command.Flags().Bool("write-baseline", false, "record this run's errors and warnings in the --baseline file")
	noCache := command.Flags().Bool("no-cache", false, "neither use nor keep the results of other runs")
	command.RunE = func(command *cobra.Command, args []string) error {
		style := report.Style{Verbose: *verbose, Colour: takesEscapes(command.OutOrStdout()) && os.Getenv("NO_COLOR") == ""}
		if err := style.FailOn.UnmarshalText([]byte(*failOn)); err != nil {
			return err
		}
		known, err := openBaseline(*baselineFile, *writeBaseline)
		if err != nil {
			return err
		}
		heap.Hurry()
		result, err := check(command, flags, args, *noCache)
		if err != nil {
			return err
		}
		if known != nil {
			if err := applyBaseline(known, *writeBaseline, result); err != nil {
				return err
			}
		}
		if err := result.Write(command.OutOrStdout(), *format, style); err != nil {
			return err
		}
		if result.Fails(style.FailOn) {
			return errFindings
		}
		return nil
	}
	return command
}

// check diagnoses the paths on a command line.
func check(command *cobra.Command, flags *settingFlags, args []string, noCache bool) (*report.Result, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	targets, err := openTargets(command, flags, args)
	if err != nil {
		return nil, err
	}
	result := &report.Result{Name: func(path string) string { return displayName(folder, path) }}
	defer showProgress(command.ErrOrStderr(), "")
	for _, t := range targets {
		showProgress(command.ErrOrStderr(), "Checking in "+schema.Shorten(report.OneLine(filepath.Base(t.Root().Folder)), 50)+"...")
		for _, found := range t.check(command.Context(), noCache) {
			result.Add(found, t.File(found.Path).Text)
		}
	}
	result.Sort()
	return result, command.Context().Err()
}

// check diagnoses a target, with the help of earlier runs where that pays.
func (t target) check(ctx context.Context, noCache bool) []*analysis.Report {
	var analyzer analysis.Analyzer
	if noCache || len(t.Files()) < minCachedFiles {
		return analyzer.Check(ctx, t.Snapshot, t.named)
	}
	entry := cache.Open(analysis.Subject(t.Snapshot))
	analyzer.Load(t.Snapshot, entry.Read())
	reports := analyzer.Check(ctx, t.Snapshot, t.named)
	if saved := analyzer.Save(t.Snapshot); saved != nil {
		_ = entry.Write(saved) // the next run is slower, and no less right
	}
	return reports
}

// openBaseline returns the baseline that the flags name, if any. One that is to be written starts empty.
func openBaseline(file string, write bool) (*baseline.Baseline, error) {
	if file == "" {
		if write {
			return nil, errors.New("--write-baseline needs --baseline FILE")
		}
		return nil, nil
	}
	path, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	known := baseline.New(path)
	err = known.Load()
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case write && (missing || err == nil):
		return baseline.New(path), nil
	case write: // `--baseline app.yaml` must not cost the user a manifest
		return nil, fmt.Errorf("%w; delete it if a baseline is to take its place", err)
	case missing:
		return nil, fmt.Errorf("there is no baseline %s; add --write-baseline to create it", file)
	}
	return known, err
}

func applyBaseline(known *baseline.Baseline, write bool, result *report.Result) error {
	if write {
		for _, file := range result.Files {
			known.Record(file.Report)
		}
		if err := known.Save(); err != nil {
			return fmt.Errorf("writing the baseline: %w", err)
		}
	}
	for i, file := range result.Files {
		rest := known.Filter(file.Report)
		result.Baselined += len(file.Findings) - len(rest.Findings)
		result.Files[i].Report = rest
	}
	return nil
}
