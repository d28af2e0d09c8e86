package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func newCheckCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what the cluster would refuse",
		Long: `Reports what the editor would show, for the given files and folders (default ".";
"-" is standard input). Naming a template also checks its instances.

Exit status: 0 no error, 1 at least one error, 2 the check could not be done.`,
	}
	format := choiceFlag(command, "format", "output format", report.Formats()...)
	verbose := command.Flags().BoolP("verbose", "v", false, "list infos too, not only count them")
	command.RunE = func(command *cobra.Command, args []string) error {
		result, err := check(command, flags, args)
		if err != nil {
			return err
		}
		style := report.Style{Verbose: *verbose}
		if err := result.Write(command.OutOrStdout(), *format, style); err != nil {
			return err
		}
		if result.Summary().Errors > 0 {
			return errFindings
		}
		return nil
	}
	return command
}

// check diagnoses the paths on a command line.
func check(command *cobra.Command, flags *settingFlags, args []string) (*report.Result, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	targets, err := openTargets(command, flags, args)
	if err != nil {
		return nil, err
	}
	result := &report.Result{Name: func(path string) string { return displayName(folder, path) }}
	for _, t := range targets {
		var analyzer analysis.Analyzer
		for _, found := range analyzer.Check(command.Context(), t.Snapshot, t.named) {
			result.Add(found, t.File(found.Path).Text)
		}
	}
	return result, command.Context().Err()
}
