package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// Systems makes the clusters whose verdicts workspaces give.
type Systems interface {
	// Vet says what is wrong with options, and switches nothing on.
	Vet(schema.Options) error
	// Cluster returns a cluster with the given options. Some of them hold for
	// the whole process: asked for others later, it fails with [schema.ErrRestart].
	Cluster(schema.Options) (*schema.Cluster, error)
}

// LoadSettings reads a root's settings file and lays stronger settings over it.
// With an error it still returns all the settings that are right.
func LoadSettings(root Root, stronger config.Settings, systems Systems) (config.Settings, error) {
	file := filepath.Join(root.Folder, config.FileName)
	var failures []error
	content, err := files.Read(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		failures = append(failures, fmt.Errorf("%s: %w", file, err))
	}
	settings, mistakes := config.Parse(content, systems.Vet)
	for _, m := range mistakes {
		failures = append(failures, fmt.Errorf("%s:%d:%d: %s", file, m.Range.Start.Line+1, m.Range.Start.Column+1, m.Message))
	}
	settings = settings.Under(stronger)
	for _, key := range []string{"schemas", "policies"} {
		for _, path := range files.Absolute(root.Folder, map[string][]string{"schemas": settings.Schemas, "policies": settings.Policies}[key]) {
			if _, err := os.Stat(path); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	return settings, errors.Join(failures...)
}

// libraryPaths returns the paths that are read and never reported on, the schema folder first.
func libraryPaths(root Root, settings config.Settings) []string {
	_, outside := policyPaths(root, settings)
	return append(files.Absolute(root.Folder, append([]string{config.SchemaFolder}, settings.Schemas...)), outside...)
}

// policyPaths divides those of the setting into the ones that are checked, even if git ignores them, and the rest.
func policyPaths(root Root, settings config.Settings) (inside, outside []string) {
	for _, path := range files.Absolute(root.Folder, settings.Policies) {
		names, isInside := files.Names(root.Folder, path)
		if info, err := os.Stat(path); isInside && !files.ParsePatterns(settings.Exclude).Match(names, err == nil && info.IsDir()) {
			inside = append(inside, path)
		} else {
			outside = append(outside, path)
		}
	}
	return inside, outside
}
