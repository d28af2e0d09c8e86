package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"

	"github.com/crd-ls/crd-ls/internal/atomicfile"
	"github.com/crd-ls/crd-ls/internal/jsonout"
	"github.com/crd-ls/crd-ls/internal/yamlout"
	"github.com/crd-ls/crd-ls/schema"
)

// Where a stored CRD and a stored JSON Schema say where they came from.
const (
	sourceAnnotation = "crd-ls/source"
	sourceKeyword    = "x-crd-ls-source"
)

// A File is one schema, ready to be written below a catalog's folder.
type File struct {
	// Name is slash-separated, and never leaves the folder.
	Name    string
	Content []byte
}

// CRDFile returns GROUP/PLURAL.yaml, with only what bears on verdicts. Nothing
// in it changes between imports unless the CRD's spec or its source does.
func CRDFile(crd schema.Object, source string) (File, error) {
	group, plural := schema.Get[string](crd, "spec", "group"), schema.Get[string](crd, "spec", "names", "plural")
	if !isGroup(group) || !isLabel(plural) {
		return File{}, fmt.Errorf("no CRD can have the group %s and the plural %s", schema.Quote(group), schema.Quote(plural))
	}
	annotations := schema.Object{sourceAnnotation: source}
	if approval := schema.Get[string](crd, "metadata", "annotations", approvalAnnotation); approval != "" {
		annotations[approvalAnnotation] = approval
	}
	spec := maps.Clone(schema.Get[schema.Object](crd, "spec"))
	delete(spec, "conversion") // one cluster's addresses and certificates
	content, err := yamlout.Marshal(schema.Object{
		"apiVersion": crd["apiVersion"],
		"kind":       crd["kind"],
		"metadata":   schema.Object{"name": plural + "." + group, "annotations": annotations},
		"spec":       spec,
	})
	return File{group + "/" + plural + ".yaml", content}, err
}

// JSONSchemaFile returns GROUP/kind_version.json, which names its kind in full,
// and its source unless that is empty.
func JSONSchemaFile(gvk schema.GVK, document map[string]any, source string) (File, error) {
	name, ok := FileName(gvk)
	if !ok {
		return File{}, fmt.Errorf("no CRD can define %s in %s", schema.Quote(gvk.Kind), schema.Quote(gvk.GroupVersion().String()))
	}
	document = maps.Clone(document)
	declareKind(document, gvk)
	if source != "" {
		document[sourceKeyword] = source
	}
	var content bytes.Buffer
	err := jsonout.Write(&content, document)
	return File{name, content.Bytes()}, err
}

// Write puts the file in a slash-separated folder below root, and reports
// whether that changed anything. A reader, or another writer, sees the old file
// or the new one and never a part. A symbolic link on the way is refused.
func (f File) Write(root *os.Root, folder string) (changed bool, err error) {
	name := path.Join(folder, f.Name)
	if err := refuseLinks(root, name); err != nil {
		return false, err
	}
	return atomicfile.Update(root, name, f.Content)
}

// refuseLinks checks each step of a path. Root itself follows the links that
// stay inside it, and there they can lead to the user's own files.
func refuseLinks(root *os.Root, name string) error {
	step := ""
	for part := range strings.SplitSeq(name, "/") {
		step = path.Join(step, part)
		info, err := root.Lstat(step)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a symbolic link, and writing there could replace another file; remove the link", step)
		case step != name && !info.IsDir(): // also a junction on Windows
			return fmt.Errorf("%s is not a folder", step)
		}
	}
	return nil
}
