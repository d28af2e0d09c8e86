package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/importer"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// An importJob is one run of the command.
type importJob struct {
	*importFlags
	*importer.Importer
	command *cobra.Command
	// scanned is nil unless the workspace says what is imported.
	scanned *workspace.Workspace
}

// open reads the workspace's settings, and its files if they are needed.
func (j *importJob) open(flags *settingFlags) error {
	stronger, err := flags.settings()
	if err != nil {
		return err
	}
	r := request{root: workspace.Root{Folder: j.Root.Name()}, named: []string{j.Root.Name()}}
	if j.forEditor {
		var state editorState
		if err := json.NewDecoder(j.command.InOrStdin()).Decode(&state); err != nil {
			return err
		}
		stronger, r.texts = state.Settings, state.Buffers
	}
	settings, _ := workspace.LoadSettings(r.root, stronger, systems.All{}) // its mistakes matter only if the files are read
	if !j.command.Flags().Changed("catalog") && settings.Catalog != "" {
		if j.catalog = settings.Catalog; !strings.Contains(j.catalog, "://") && !filepath.IsAbs(j.catalog) {
			j.catalog = filepath.Join(r.root.Folder, j.catalog)
		}
	}
	if j.auto || j.missing {
		j.Progress("reading the workspace")
		if j.scanned, err = r.open(stronger); err == nil {
			j.scanned.Scan(j.command.Context())
		}
	}
	return err
}

// wants looks at the workspace as it is now.
func (j *importJob) wants(ctx context.Context) pin.Wants {
	j.Progress("reading the workspace")
	j.scanned.Scan(ctx, filepath.Join(j.Root.Name(), filepath.FromSlash(pin.LockFile)))
	return analysis.Wants(ctx, j.scanned.Snapshot())
}

func (j *importJob) run(ctx context.Context, sources []string, cluster bool) error {
	if j.auto {
		options := importer.PinOptions{
			Vendor: j.vendor, Update: j.update, Unsaved: j.forEditor, TemplateKinds: j.scanned.Snapshot().Registry().TemplateKinds(),
			Wants: func() pin.Wants { return j.wants(ctx) },
		}
		if err := j.FromPins(ctx, options); err != nil {
			return err
		}
	}
	if j.scanned != nil {
		if j.Only = sortedKinds(slices.Concat(j.Only, j.wants(ctx).Kinds)); len(j.Only) == 0 {
			return nil
		}
	}
	for _, source := range sources {
		var err error
		if source == stdinName {
			err = j.FromReader(j.command.InOrStdin(), "standard input")
		} else {
			err = j.FromLocation(ctx, source)
		}
		if err != nil {
			return err
		}
	}
	switch {
	case cluster:
		return j.FromCluster(ctx, j.kubeconfig, j.context)
	case len(sources) == 0:
		return j.FromCatalog(ctx, j.catalog)
	}
	return nil
}
