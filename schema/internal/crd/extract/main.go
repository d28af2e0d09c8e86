// Extract writes the CRDs in a Go module's YAML files as a bundle for
// crd.Bundled: names, versions and schemas, without descriptions.
//
//	extract -module MODULE[@VERSION] -out FILE GLOB...
//
// Without a version it reads the one that go.mod selects. Globs are relative to the module's root.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/gomodule"
)

func main() {
	log.SetFlags(0)
	module := flag.String("module", "", "the `MODULE[@VERSION]` to read")
	out := flag.String("out", "crds.json", "the `FILE` to write")
	flag.Parse()
	dir, err := gomodule.Download(*module)
	if err != nil {
		log.Fatal(err)
	}
	data, err := bundle(os.DirFS(dir), flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*out, data, 0o644); err != nil {
		log.Fatal(err)
	}
}

// bundle returns a JSON list with one CRD on each line, in order of name.
func bundle(module fs.FS, globs []string) ([]byte, error) {
	crds := map[string][]byte{}
	for _, glob := range globs {
		files, err := fs.Glob(module, glob)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("no file matches %s", glob)
		}
		for _, file := range files {
			if err := collect(module, file, crds); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	if len(crds) == 0 {
		return nil, errors.New("found no CRD")
	}
	var lines [][]byte
	for _, name := range schema.SortedKeys(crds) {
		lines = append(lines, crds[name])
	}
	return fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), nil
}

func collect(module fs.FS, file string, crds map[string][]byte) error {
	text, err := fs.ReadFile(module, file)
	if err != nil {
		return err
	}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		var document schema.Object
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if document["kind"] != "CustomResourceDefinition" {
			continue
		}
		spec := schema.Get[schema.Object](document, "spec")
		delete(spec, "conversion")
		for _, version := range schema.Get[[]any](spec, "versions") {
			delete(schema.Get[schema.Object](version), "additionalPrinterColumns")
			dropDescriptions(schema.Get[any](version, "schema", "openAPIV3Schema"))
		}
		name := schema.Get[string](document, "metadata", "name")
		if crds[name], err = json.Marshal(schema.Object{"metadata": schema.Object{"name": name}, "spec": spec}); err != nil {
			return err
		}
	}
}

// dropDescriptions follows the schema's structure, since a property may be called "description" too.
func dropDescriptions(node any) {
	keywords, ok := node.(schema.Object)
	if !ok {
		return
	}
	delete(keywords, "description")
	for _, property := range schema.Get[schema.Object](node, "properties") {
		dropDescriptions(property)
	}
	dropDescriptions(keywords["items"])
	dropDescriptions(keywords["additionalProperties"])
}
