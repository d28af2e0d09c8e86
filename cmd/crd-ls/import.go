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
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/importer"
	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
)

type importFlags struct {
	kubeconfig, context  string
	catalog, workspace   string
	missing, forEditor   bool
	auto, vendor, update bool
	kinds                []string
	timeout              time.Duration
}

func newImportCommand(settings *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "import [FILE|FOLDER|URL...]",
		Short: "Fetch what the workspace pins, or copy CRDs from a cluster, a file, a URL or a catalog",
		Long: `This is the only command that uses the network.

--auto fetches the charts, Crossplane packages, files and schemas that the workspace names,
records them in ` + pin.LockFile + `, and asks a catalog for the kinds that are still unknown.

Otherwise it copies schemas into ` + config.SchemaFolder + `.
It reads the files and URLs given ("-" is standard input), or else a cluster.
--missing and --kind import only some kinds, from a catalog unless another source is named.`,
		Example: `  crd-ls import --auto
  crd-ls import --missing
  crd-ls import --context production
  helm show crds ./chart | crd-ls import -`,
	}
	var f importFlags
	flags := command.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file` of the cluster (default: as for kubectl)")
	flags.StringVar(&f.context, "context", "", "the kubeconfig's context, by `name` (default: its current one)")
	flags.BoolVar(&f.auto, "auto", false, "fetch what the workspace pins, then the kinds that are still missing")
	flags.BoolVar(&f.vendor, "vendor", false, "as --auto, and keep the content in "+pin.VendorFolder+" from now on")
	flags.BoolVar(&f.update, "update", false, "as --auto, and take what each source has now, whatever the lock says")
	flags.BoolVar(&f.forEditor, editorFlag, false, "")
	cobra.CheckErr(flags.MarkHidden(editorFlag))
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
	f.auto = f.auto || f.vendor || f.update
	selective := f.auto || f.missing || len(named) > 0
	cluster := f.kubeconfig != "" || f.context != "" || !selective && len(sources) == 0
	if command.Flags().Changed("catalog") && (cluster || len(sources) > 0) {
		return errors.New("--catalog goes with --auto, --missing or --kind, and with no other source")
	}
	root, err := openWorkspaceRoot(f.workspace)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // nothing is buffered in it

	// Stopping between two files, and not in one, leaves no temporary file.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process
	command.SetContext(ctx)

	job := importJob{importFlags: f, command: command, Importer: &importer.Importer{Root: root, Only: named, Timeout: f.timeout}}
	job.Progress = func(status string) { showProgress(command.ErrOrStderr(), status) }
	summarize := summarizeImport
	if f.forEditor {
		job.Progress, summarize = func(status string) { command.PrintErrln(progressPrefix + report.OneLine(status)) }, summarizeForEditor
	}
	if err := job.open(settings); err != nil {
		return err
	}
	err = job.run(ctx, sources, cluster)
	if job.Progress(""); ctx.Err() != nil {
		err = errors.New("the import was interrupted; what it had fetched is kept")
	}
	return summarize(command.OutOrStdout(), command.ErrOrStderr(), job.Result(), named, err)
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
