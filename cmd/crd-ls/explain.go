package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

func newExplainCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KIND[.FIELD...]",
		Short: "Describe a kind or a field, as hover does",
		Long: `Describes any kind that the workspace of the current folder knows. KIND may be a
plural or a short name, and may be followed by its group.`,
		Example: "  crd-ls explain deployment.spec.strategy\n  crd-ls explain events.events.k8s.io.regarding",
		Args:    cobra.ExactArgs(1),
	}
	// As for kubectl explain; it hides the flag of the same name that switches on a built-in API.
	apiVersions := command.Flags().StringSlice("api-version", nil, "describe the kind in this `GROUP/VERSION`, not in its most stable one")
	command.RunE = func(command *cobra.Command, args []string) error {
		targets, err := openTargets(command, flags, nil, openOptions{})
		if err != nil {
			return err
		}
		t := targets[0]
		doc, fields, err := analysis.Explain(t.Snapshot, filepath.Join(t.named[0], stdinName), args[0], *apiVersions)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(command.OutOrStdout(), report.Printable(explanation(doc, fields)))
		return err
	}
	return command
}

func explanation(doc *analysis.Doc, fields []*analysis.Doc) string {
	var b strings.Builder
	b.WriteString(doc.Render(analysis.PlainText) + "\n")
	if len(fields) > 0 {
		b.WriteString("\nFields:\n")
	}
	for _, field := range fields {
		b.WriteString("  " + field.Heading(analysis.PlainText) + "\n")
		if summary, _, _ := strings.Cut(strings.Join(strings.Fields(field.Description), " "), ". "); summary != "" {
			b.WriteString("      " + schema.Shorten(summary, 110) + "\n")
		}
	}
	return b.String()
}
