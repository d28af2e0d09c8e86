package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/catalog"
)

// FromLocation imports the CRDs and JSON Schemas at a URL, in a file, or in
// the files below a folder.
func (im *Importer) FromLocation(ctx context.Context, text string) error {
	l, err := parseLocation(text)
	if err != nil {
		return err
	}
	if l.url == nil {
		if info, err := os.Stat(l.path); err == nil && info.IsDir() {
			return im.fromFolder(ctx, l)
		}
	}
	im.report("reading %s", l)
	content, err := im.read(ctx, l)
	if err != nil {
		return err
	}
	return im.FromReader(bytes.NewReader(content), l.String())
}

// FromReader imports the CRDs and JSON Schemas in a stream of YAML or JSON.
func (im *Importer) FromReader(in io.Reader, source string) error {
	documents, err := decodeAll(in)
	if err != nil {
		return fmt.Errorf("%s is neither YAML nor JSON: %w", source, err)
	}
	count, err := im.addAll(documents, source)
	if err == nil && count == 0 {
		return fmt.Errorf("%s holds no CRD, and no JSON Schema named GROUP/kind_version.json", source)
	}
	return err
}

// fromFolder passes over files that do not parse, such as a chart's templates.
func (im *Importer) fromFolder(ctx context.Context, folder location) error {
	total := 0
	err := fs.WalkDir(os.DirFS(folder.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		file := folder.join(name)
		info, _ := os.Stat(file.path) // it follows links, and a broken one is passed over
		if info == nil || !filemode.IsRegular(info) || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			return nil
		}
		im.report("reading %s", file)
		content, err := im.read(ctx, file)
		if err != nil {
			return err
		}
		documents, err := decodeAll(bytes.NewReader(content))
		if err != nil && bytes.Contains(content, []byte("kind: "+crdKind)) {
			im.refuse(file.String(), err)
		}
		count, err := im.addAll(documents, file.String())
		total += count
		return err
	})
	if err == nil && total == 0 {
		return fmt.Errorf("found no CRD below %s", folder)
	}
	return err
}

const crdKind = "CustomResourceDefinition"

// addAll stores the schemas among some documents, and counts them, wanted or not.
func (im *Importer) addAll(documents []any, source string) (count int, err error) {
	for _, document := range documents {
		object := schema.Get[schema.Object](document)
		inside := 1
		if gvk := schema.GVKOf(object); gvk.Group == "apiextensions.k8s.io" && gvk.Kind == crdKind {
			err = im.addCRD(object, source)
		} else if gvk, ok := catalog.KindOf(source, object); ok {
			err = im.addJSONSchema(gvk, object, source)
		} else {
			inside, err = im.addAll(itemsOf(object), source)
		}
		if count += inside; err != nil {
			break
		}
	}
	return count, err
}

// itemsOf returns a list's items. In a list that the API server wrote, they leave out their kind.
func itemsOf(list schema.Object) []any {
	items := schema.Get[[]any](list, "items")
	for _, item := range items {
		if object, ok := item.(schema.Object); ok && list["kind"] == crdKind+"List" {
			object["apiVersion"], object["kind"] = list["apiVersion"], crdKind
		}
	}
	return items
}

func decodeAll(in io.Reader) (documents []any, err error) {
	err = decodeEach(in, func(document any) error {
		documents = append(documents, document)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return documents, nil
}

// decodeEach reads a stream as kubectl does.
func decodeEach(in io.Reader, take func(document any) error) error {
	decoder := yaml.NewYAMLOrJSONDecoder(transform.NewReader(in, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 4096)
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if len(raw) == 0 {
			continue
		}
		var document any
		if err := utiljson.Unmarshal(raw, &document); err != nil {
			return err
		}
		if err := take(document); err != nil {
			return err
		}
	}
}
