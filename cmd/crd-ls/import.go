package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/importer"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/catalog"
	"github.com/crd-ls/crd-ls/workspace/config"
)

type importFlags struct {
	kubeconfig, context string
	catalog, workspace  string
	missing             bool
	kinds               []string
	timeout             time.Duration
}

func newImportCommand(settings *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "import [FILE|FOLDER|URL...]",
		Short: "Copy CRDs from a cluster, a file, a URL or a catalog into the workspace",
		Long: `Copies schemas into ` + config.SchemaFolder + `. This is the only command that uses the network.

It reads the files and URLs given ("-" is standard input), or else a cluster.
--missing and --kind import only some kinds, from a catalog unless another source is named.`,
		Example: `  crd-ls import --missing
  crd-ls import --context production
  helm show crds ./chart | crd-ls import -`,
	}
	var f importFlags
	flags := command.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file` of the cluster (default: as for kubectl)")
	flags.StringVar(&f.context, "context", "", "the kubeconfig's context, by `name` (default: its current one)")
	flags.BoolVar(&f.missing, "missing", false, "only the kinds that the workspace uses and nothing defines")
	flags.StringSliceVar(&f.kinds, "kind", nil, "only this `GROUP/VERSION/KIND` (repeatable)")
	flags.StringVar(&f.catalog, "catalog", importer.DefaultCatalog, "a `URL` or folder laid out as GROUP/kind_version.json")
	flags.StringVar(&f.workspace, "workspace", ".", "a `folder` of the workspace to import into")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "how long each request may take")
	command.RunE = func(command *cobra.Command, args []string) error { return f.run(command, settings, args) }
	return command
}

func (f *importFlags) run(command *cobra.Command, settings *settingFlags, sources []string) error {
	named, err := parseKinds(f.kinds)
	if err != nil {
		return err
	}
	selective := f.missing || len(named) > 0
	cluster := f.kubeconfig != "" || f.context != "" || !selective && len(sources) == 0
	if command.Flags().Changed("catalog") && (cluster || len(sources) > 0) {
		return errors.New("--catalog goes with --missing or --kind, and with no other source")
	}
	root, err := openWorkspaceRoot(f.workspace)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // nothing is buffered in it

	im := &importer.Importer{Root: root, Only: named, Timeout: f.timeout}
	if f.missing {
		missing, err := missingKinds(command, settings, root.Name())
		if err != nil {
			return err
		}
		im.Only = sortedKinds(slices.Concat(named, missing))
		if len(im.Only) == 0 {
			_, err := fmt.Fprintln(command.OutOrStdout(), "Nothing to import: no kind is missing.")
			return err
		}
	}
	im.Progress = func(status string) { showProgress(command.ErrOrStderr(), status) }
	err = f.copy(command, im, sources, cluster)
	im.Progress("")
	return summarizeImport(command, im.Result(), named, err)
}

func (f *importFlags) copy(command *cobra.Command, im *importer.Importer, sources []string, cluster bool) error {
	// Stopping between two files, and not in one, leaves no temporary file.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process
	for _, source := range sources {
		var err error
		if source == stdinName {
			err = im.FromReader(command.InOrStdin(), "standard input")
		} else {
			err = im.FromLocation(ctx, source)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case cluster:
		return im.FromCluster(ctx, f.kubeconfig, f.context)
	case len(sources) == 0:
		return im.FromCatalog(ctx, f.catalog)
	}
	return nil
}

func openWorkspaceRoot(folder string) (*os.Root, error) {
	path, err := filepath.Abs(folder)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return nil, fmt.Errorf("--workspace: %w", err)
	}
	return os.OpenRoot(workspace.FindRoot(path, path).Folder)
}

func parseKinds(names []string) ([]schema.GVK, error) {
	var kinds []schema.GVK
	for _, name := range names {
		parts := strings.Split(name, "/")
		if len(parts) != 3 || slices.Contains(parts, "") {
			return nil, fmt.Errorf("--kind %q is not GROUP/VERSION/KIND, such as cert-manager.io/v1/Certificate", name)
		}
		kinds = append(kinds, schema.GVK{Group: parts[0], Version: parts[1], Kind: parts[2]})
	}
	return sortedKinds(kinds), nil
}

func kindName(gvk schema.GVK) string { return gvk.GroupVersion().String() + "/" + gvk.Kind }

func sortedKinds(kinds []schema.GVK) []schema.GVK {
	slices.SortFunc(kinds, func(a, b schema.GVK) int { return strings.Compare(kindName(a), kindName(b)) })
	return slices.Compact(kinds)
}

// missingKinds returns the kinds that check finds unknown in a workspace, also
// inside templates. Those of skipped groups are never named to a catalog.
func missingKinds(command *cobra.Command, settings *settingFlags, folder string) ([]schema.GVK, error) {
	targets, err := openTargets(command, settings, []string{folder})
	if err != nil {
		return nil, err
	}
	t := targets[0] // the others are nested workspaces, with schema folders of their own
	var analyzer analysis.Analyzer
	var kinds []schema.GVK
	for _, found := range analyzer.Check(command.Context(), t.Snapshot, t.named) {
		policy := t.Settings().PolicyFor(t.Relative(found.Path))
		add := func(gvk schema.GVK) {
			if _, importable := catalog.FileName(gvk); importable && !policy.Skips(gvk.Group) {
				kinds = append(kinds, gvk)
			}
		}
		for _, object := range found.Objects {
			if object.Skipped == analysis.SkippedUnknownKind {
				add(object.GVK)
			}
		}
		for _, finding := range found.Findings {
			add(finding.Unknown)
		}
	}
	return kinds, command.Context().Err()
}

// summarizeImport says what was done, also when a failure cut it short.
func summarizeImport(command *cobra.Command, result importer.Result, named []schema.GVK, failure error) error {
	if failure != nil && len(result.Written) == 0 {
		return failure
	}
	var out strings.Builder
	for _, name := range result.Written {
		fmt.Fprintf(&out, "wrote %s/%s\n", config.SchemaFolder, name)
	}
	fmt.Fprintf(&out, "%d written, %d unchanged", len(result.Written), len(result.Unchanged))
	if failure == nil && len(result.Absent) > 0 {
		fmt.Fprintf(&out, ", %d not found:", len(result.Absent))
		for _, gvk := range result.Absent {
			fmt.Fprintf(&out, "\n  %s", report.OneLine(kindName(gvk)))
		}
	}
	if _, err := fmt.Fprintln(command.OutOrStdout(), out.String()); err != nil || failure != nil {
		return errors.Join(failure, err)
	}
	for _, reason := range result.Refused {
		command.PrintErrln("left out", report.OneLine(reason))
	}
	if len(result.Refused) > 0 || slices.ContainsFunc(result.Absent, func(gvk schema.GVK) bool { return slices.Contains(named, gvk) }) {
		return errFindings
	}
	return nil
}
