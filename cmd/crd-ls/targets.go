package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/cache"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// stdinName is the argument for standard input, and its name in reports.
const stdinName = "-"

// A target is a scanned workspace, and the paths in it that the user asked about.
type target struct {
	*workspace.Snapshot
	workspace *workspace.Workspace
	named     []string
	// cache is nil unless results are kept.
	cache *cache.Entry
}

// A request is a target before its workspace is read.
type request struct {
	root  workspace.Root
	named []string
	// texts take the place of files, by path: standard input, or an editor's buffers.
	texts map[string]string
}

type openOptions struct {
	// cached takes in the results of earlier runs.
	cached bool
	// changed means that the paths are only known to have changed: they need not be manifests, or exist.
	changed bool
}

// openTargets reads the workspaces of the paths on a command line.
func openTargets(command *cobra.Command, flags *settingFlags, args []string, options openOptions) ([]target, error) {
	settings, err := flags.settings()
	if err != nil {
		return nil, err
	}
	requests, err := groupByRoot(command, args, options.changed)
	if err != nil {
		return nil, err
	}
	if options.changed {
		requests = withDeleted(requests)
	}
	var targets []target
	for i := 0; i < len(requests); i++ {
		r := requests[i]
		w, err := r.open(settings)
		if err != nil {
			return nil, err
		}
		if !options.changed {
			w.Include(r.named...)
		}
		var entry *cache.Entry
		if unscanned := w.Snapshot(); options.cached {
			entry = cache.Open(analysis.Subject(unscanned))
			new(analysis.Analyzer).Load(unscanned, entry.Read())
		}
		w.Scan(command.Context())
		snapshot := w.Snapshot()
		targets = append(targets, target{snapshot, w, r.named, entry})
		for _, nested := range snapshot.NestedRoots() {
			if slices.ContainsFunc(r.named, func(path string) bool { return workspace.Within(path, nested) }) {
				requests = addRequest(requests, workspace.Root{Folder: nested}, nested)
			}
		}
	}
	return targets, nil
}

func groupByRoot(command *cobra.Command, args []string, mayBeGone bool) ([]*request, error) {
	if len(args) == 0 {
		args = []string{"."}
	}
	var requests []*request
	for _, arg := range args {
		path, err := filepath.Abs(arg)
		if err != nil {
			return nil, err
		}
		if arg == stdinName {
			content, err := workspace.ReadStream(command.InOrStdin())
			if err != nil {
				return nil, fmt.Errorf("standard input: %w", err)
			}
			root := workspace.FindRoot(filepath.Dir(path), filepath.Dir(path))
			if r := requestFor(requests, root); strings.TrimSpace(content) == "" && (r == nil || r.texts[path] == "") {
				return nil, errors.New("standard input is empty; has the command before the pipe failed?")
			}
			requests = addRequest(requests, root, path)
			requestFor(requests, root).texts[path] += content
			continue
		}
		info, err := os.Stat(path)
		if failure, ok := errors.AsType[*fs.PathError](err); ok && !mayBeGone {
			return nil, fmt.Errorf("%s: %w", arg, failure.Err)
		}
		opened := ""
		if err == nil && info.IsDir() {
			opened = path
		}
		root := workspace.FindRoot(path, opened)
		if mayBeGone && !root.Shallow && mayBreakAnything(path, err != nil) {
			path = root.Folder
		}
		requests = addRequest(requests, root, path)
	}
	return requests, nil
}

func requestFor(requests []*request, root workspace.Root) *request {
	for _, r := range requests {
		if r.root == root {
			return r
		}
	}
	return nil
}

func addRequest(requests []*request, root workspace.Root, path string) []*request {
	if r := requestFor(requests, root); r != nil {
		r.named = append(r.named, path)
		return requests
	}
	return append(requests, &request{root, []string{path}, map[string]string{}})
}

// open returns the workspace, which has yet to be scanned.
func (r *request) open(stronger config.Settings) (*workspace.Workspace, error) {
	settings, err := workspace.LoadSettings(r.root, stronger, systems.All{})
	if err != nil {
		return nil, err
	}
	cluster, err := systems.All{}.Cluster(settings.Cluster)
	if errors.Is(err, schema.ErrRestart) {
		return nil, fmt.Errorf("the workspace %s asks for another Kubernetes version or other feature gates than the one before it; check it in a run of its own, or pass --kubernetes-version", r.root.Folder)
	} else if err != nil {
		return nil, err
	}
	w := workspace.New(r.root, settings, cluster)
	for path, content := range r.texts {
		w.Edit(path, content, 0)
		w.Save(path)
	}
	return w, nil
}

// displayName returns a path as reports give it: from the current folder, with slashes.
func displayName(folder, path string) string {
	if relative, err := filepath.Rel(folder, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
