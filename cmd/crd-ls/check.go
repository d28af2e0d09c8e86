package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/heap"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/internal/gitroot"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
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
	known := newBaselines(command)
	noCache := command.Flags().Bool("no-cache", false, "neither use nor keep the results of other runs")
	changed := command.Flags().Bool("changed", false, "the paths are changed files of any sort: check the manifests among them, and what is built from them; files deleted since the last commit count too")
	fix := command.Flags().Bool("fix", false, "first apply the fixes that are certain, and list them on standard error")
	command.RunE = func(command *cobra.Command, args []string) error {
		style := report.Style{Verbose: *verbose, Colour: takesEscapes(command.OutOrStdout()) && os.Getenv("NO_COLOR") == ""}
		if err := style.FailOn.UnmarshalText([]byte(*failOn)); err != nil {
			return err
		}
		if *fix && slices.Contains(args, stdinName) {
			return errors.New("--fix changes files, and cannot change standard input")
		}
		if command.Flags().Changed("base") && flags.direct.Base == "" {
			return errors.New("--base is empty; is a variable unset?")
		}
		heap.Hurry()
		flags.direct.Baseline = known.file // without a baseline, the engine may cap findings early
		targets, err := openTargets(command, flags, args, openOptions{cached: !*noCache, changed: *changed})
		if err != nil {
			return err
		}
		result, err := check(command, targets, known, *fix)
		if err != nil {
			return err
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

// check diagnoses some targets, after fixing them if that is asked for.
func check(command *cobra.Command, targets []target, known *baselines, fix bool) (*report.Result, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	result := &report.Result{Name: func(path string) string { return displayName(folder, path) }}
	result.Repository = cmp.Or(gitroot.Find(folder), gitroot.Find(targets[0].Root().Folder))
	baselineOf := make([]*baseline.Baseline, len(targets))
	for i, t := range targets { // a run that cannot be done must change no file
		if baselineOf[i], err = known.open(t); err != nil {
			return nil, err
		}
		if err := analysis.BaseFailure(command.Context(), t.Snapshot); err != nil {
			return nil, err
		}
	}
	if fix {
		fixAll(command.Context(), targets, report.FixLog{To: command.ErrOrStderr(), Name: result.Name})
	}
	defer showProgress(command.ErrOrStderr(), "")
	for i, t := range targets {
		showProgress(command.ErrOrStderr(), "Checking in "+schema.Shorten(report.OneLine(filepath.Base(t.Root().Folder)), 50)+"...")
		for _, found := range t.check(command.Context()) {
			if filepath.Base(found.Path) == stdinName {
				content, _ := t.File(found.Path).Text() // it is in memory
				found = withSources(found, content)
			}
			known.of[found] = baselineOf[i]
			result.Add(found, cmp.Or(t.File(found.Path), new(workspace.File)).Text) // a deleted file may have findings too
		}
	}
	if err := command.Context().Err(); err != nil {
		return nil, err
	}
	result.Sort()
	return result, known.apply(result)
}

// check diagnoses a target, and keeps the results for later runs where that pays.
func (t target) check(ctx context.Context) []*analysis.Report {
	analyzer := analysis.Analyzer{Uncapped: true}
	reports := analyzer.Check(ctx, t.Snapshot, t.named)
	if t.cache == nil || len(reports) < minCachedFiles && len(t.Files()) < minCachedFiles {
		return reports
	}
	if saved := analyzer.Save(t.Snapshot); saved != nil {
		_ = t.cache.Write(saved) // the next run is slower, and no less right
	}
	return reports
}
