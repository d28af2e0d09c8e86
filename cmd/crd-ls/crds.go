package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/jsonout"
	"github.com/crd-ls/crd-ls/internal/yamlout"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A listedCRD is a CRD and where it comes from.
type listedCRD struct {
	*schema.Definition
	system, source string
}

func newCRDsCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "crds [PATH...]",
		Short: "List the kinds that the workspace defines",
		Long: `Lists the CRDs that the templates in the given files and folders (default ".")
would create. A template that gives none is named on standard error, and the
exit status is then 1.`,
	}
	format := choiceFlag(command, "format", "output format", "table", "yaml", "json", "jsonschema")
	outputDir := command.Flags().String("output-dir", "", "the `folder` that --format jsonschema writes GROUP/kind_version.json files to")
	command.RunE = func(command *cobra.Command, args []string) error {
		if (*format == "jsonschema") != (*outputDir != "") {
			return errors.New("--format jsonschema and --output-dir go together")
		}
		crds, failures, err := deriveAll(command, flags, args)
		if err != nil {
			return err
		}
		write := map[string]func(io.Writer, []listedCRD) error{
			"table": writeCRDTable, "yaml": writeCRDYAML, "json": writeCRDJSON,
			"jsonschema": func(w io.Writer, crds []listedCRD) error { return writeJSONSchemas(w, *outputDir, crds) },
		}[*format]
		if err := write(command.OutOrStdout(), crds); err != nil {
			return err
		}
		for _, failure := range failures {
			command.PrintErrln(report.OneLine(failure))
		}
		if len(failures) > 0 {
			return errFindings
		}
		return nil
	}
	return command
}

func deriveAll(command *cobra.Command, flags *settingFlags, args []string) (crds []listedCRD, failures []string, err error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, nil, err
	}
	targets, err := openTargets(command, flags, args, openOptions{})
	if err != nil {
		return nil, nil, err
	}
	for _, t := range targets {
		files, _ := analysis.Partition(t.Snapshot, t.named)
		for _, d := range analysis.Derive(command.Context(), t.Snapshot, files...) {
			source := fmt.Sprintf("%s:%d", displayName(folder, d.Path), d.Range.Start.Line+1)
			if d.Err != nil {
				failures = append(failures, fmt.Sprintf("%s: this template gives no CRD: %v", source, d.Err))
			}
			for _, definition := range d.Definitions {
				crds = append(crds, listedCRD{definition, d.System, source})
			}
		}
	}
	slices.SortStableFunc(crds, func(a, b listedCRD) int { return strings.Compare(a.CRD.Name, b.CRD.Name) })
	return crds, failures, nil
}

func writeCRDTable(w io.Writer, crds []listedCRD) error {
	var rows bytes.Buffer
	rows.WriteString("KIND\tGROUP\tVERSIONS\tSCOPE\tSYSTEM\tSOURCE\n")
	for _, c := range crds {
		var versions []string
		for _, kind := range c.Kinds {
			versions = append(versions, kind.Version)
		}
		spec := c.CRD.Spec
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%s\t%s\n", spec.Names.Kind, spec.Group, strings.Join(versions, ","), spec.Scope, c.system, report.OneLine(c.source))
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := rows.WriteTo(table); err != nil {
		return err
	}
	return table.Flush()
}

// distinctManifests returns the CRDs as manifests, with equal copies once.
func distinctManifests(crds []listedCRD) []schema.Object {
	manifests := []schema.Object{}
	for i, c := range crds {
		if !slices.ContainsFunc(crds[:i], func(earlier listedCRD) bool {
			return earlier.CRD.Name == c.CRD.Name && reflect.DeepEqual(earlier.CRD.Spec, c.CRD.Spec)
		}) {
			manifests = append(manifests, analysis.Manifest(c.CRD))
		}
	}
	return manifests
}

func writeCRDYAML(w io.Writer, crds []listedCRD) error {
	for _, manifest := range distinctManifests(crds) {
		encoded, err := yamlout.Marshal(manifest)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "---\n%s", encoded); err != nil {
			return err
		}
	}
	return nil
}

func writeCRDJSON(w io.Writer, crds []listedCRD) error {
	return jsonout.Write(w, schema.Object{"apiVersion": "v1", "kind": "List", "items": distinctManifests(crds)})
}
