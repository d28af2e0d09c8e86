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
	for _, path := range libraryPaths(root, settings)[1:] {
		if _, err := os.Stat(path); err != nil {
			failures = append(failures, fmt.Errorf("schemas: %w", err))
		}
	}
	return settings, errors.Join(failures...)
}

// libraryPaths returns the paths that only give schemas, the schema folder first.
func libraryPaths(root Root, settings config.Settings) []string {
	paths := append([]string{config.SchemaFolder}, settings.Schemas...)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root.Folder, path)
		}
		paths[i] = filepath.Clean(path)
	}
	return paths
}
