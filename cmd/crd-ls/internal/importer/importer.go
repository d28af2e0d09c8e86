// Package importer copies schemas into a workspace from a cluster, a file, a
// URL or a catalog, and fetches what the workspace pins. It is the only package that uses the network.
//
// Invariants:
//   - Each schema is stored as soon as it is read, so a run that fails or is
//     interrupted keeps what it had.
//   - It adds and replaces schemas, and never removes one.
//   - No password or token from a URL is stored or shown, and a login goes only to its own host.
package importer

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/catalog"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// An Importer fills one workspace's schema folder.
type Importer struct {
	// Root is the workspace.
	Root *os.Root
	// Only limits the import to these kinds, if there are any.
	Only []schema.GVK
	// Timeout bounds each request.
	Timeout time.Duration
	// Progress is told what is being done, one call at a time. It may be nil.
	Progress func(status string)

	clientOnce sync.Once
	shared     *http.Client
	// indexes has a function that gives the index of each chart repository.
	indexes sync.Map

	mu     sync.Mutex
	result Result
	found  []schema.GVK
}

// A Result says what an import did.
type Result struct {
	// Written and Unchanged name files in the schema folder.
	Written, Unchanged []string
	// Refused says which documents were left out, and why.
	Refused []string
	// Absent are the kinds of Only that no source had.
	Absent []schema.GVK
	// Fetched and AtHand name pins. Skipped and Failed also say why they were not fetched.
	Fetched, AtHand, Skipped, Failed []string
	// Dropped and Kept name the entries of the lock that nothing was seen to name.
	Dropped, Kept []string
}

// Result returns all that has been done so far, each list sorted.
func (im *Importer) Result() Result {
	im.mu.Lock()
	defer im.mu.Unlock()
	sorted := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	result := Result{
		Written: sorted(im.result.Written), Unchanged: sorted(im.result.Unchanged), Refused: sorted(im.result.Refused),
		Fetched: sorted(im.result.Fetched), AtHand: sorted(im.result.AtHand), Skipped: sorted(im.result.Skipped), Failed: sorted(im.result.Failed),
		Dropped: sorted(im.result.Dropped), Kept: sorted(im.result.Kept),
	}
	for _, gvk := range im.Only {
		if !slices.ContainsFunc(im.found, sameKind(gvk)) {
			result.Absent = append(result.Absent, gvk)
		}
	}
	return result
}

// sameKind ignores the case of kinds, which a catalog's file names have lost.
func sameKind(a schema.GVK) func(schema.GVK) bool {
	return func(b schema.GVK) bool {
		return a.GroupVersion() == b.GroupVersion() && strings.EqualFold(a.Kind, b.Kind)
	}
}

func (im *Importer) wants(gvk schema.GVK) bool {
	return len(im.Only) == 0 || slices.ContainsFunc(im.Only, sameKind(gvk))
}

func (im *Importer) report(format string, args ...any) {
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.Progress != nil {
		im.Progress(fmt.Sprintf(format, args...))
	}
}

func (im *Importer) addCRD(crd schema.Object, source string) error {
	gvk := schema.GVK{
		Group:   schema.Get[string](crd, "spec", "group"),
		Version: schema.Get[string](crd, "spec", "version"), // v1beta1
		Kind:    schema.Get[string](crd, "spec", "names", "kind"),
	}
	kinds := []schema.GVK{gvk}
	for _, version := range schema.Get[[]any](crd, "spec", "versions") {
		gvk.Version = schema.Get[string](version, "name")
		kinds = append(kinds, gvk)
	}
	if !slices.ContainsFunc(kinds, im.wants) {
		return nil
	}
	file, err := catalog.CRDFile(crd, source)
	if err != nil {
		im.refuse(source, err)
		return nil
	}
	return im.store(file, kinds...)
}

func (im *Importer) addJSONSchema(gvk schema.GVK, document schema.Object, source string) error {
	if !im.wants(gvk) {
		return nil
	}
	file, err := catalog.JSONSchemaFile(gvk, document, source)
	if err != nil {
		return err
	}
	return im.store(file, gvk)
}

func (im *Importer) refuse(source string, reason error) {
	im.note(&im.result.Refused, "%s: %v", source, reason)
}

// note adds a line to one of the result's lists.
func (im *Importer) note(list *[]string, format string, args ...any) {
	im.mu.Lock()
	defer im.mu.Unlock()
	*list = append(*list, fmt.Sprintf(format, args...))
}

func (im *Importer) store(file catalog.File, kinds ...schema.GVK) error {
	changed, err := file.Write(im.Root, config.SchemaFolder)
	if err != nil {
		return fmt.Errorf("cannot store %s: %w", file.Name, err)
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	im.found = append(im.found, kinds...)
	if changed {
		im.result.Written = append(im.result.Written, file.Name)
	} else {
		im.result.Unchanged = append(im.result.Unchanged, file.Name)
	}
	return nil
}
