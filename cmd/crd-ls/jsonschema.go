package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/crd-ls/crd-ls/workspace/catalog"
)

// writeJSONSchemas writes a catalog of the CRDs' served versions, and lists
// its files. Of several definitions of one kind, it takes the first.
func writeJSONSchemas(w io.Writer, folder string, crds []listedCRD) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // nothing is buffered in it
	written := map[string]bool{}
	for _, c := range crds {
		for _, kind := range c.Kinds {
			document, err := catalog.ToJSONSchema(kind)
			if err != nil {
				return fmt.Errorf("%s: %w", c.source, err)
			}
			file, err := catalog.JSONSchemaFile(kind.GVK, document, "")
			if err != nil {
				return fmt.Errorf("%s: %w", c.source, err)
			}
			if written[file.Name] {
				continue
			}
			written[file.Name] = true
			if _, err := file.Write(root, "."); err != nil {
				return err
			}
			if _, err := fmt.Fprintln(w, filepath.Join(folder, file.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}
