package registry

import (
	"crypto/sha256"
	"path/filepath"
	"regexp"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A Printer is a [classify.Tool] that renders text templates.
type Printer interface {
	// Printed returns, as JSON, the objects that a file gives. It may return none where the text says as much.
	Printed(c *query.Ctx, path string) [][]byte
}

// A printedTemplate came out of a rendering.
type printedTemplate struct {
	Outline templateOutline
	JSON    []byte
}

var (
	kindLine    = regexp.MustCompile(`\nkind:\s*["']?(\w+)`)
	anyKindLine = regexp.MustCompile(`kind:\s*["']?(\w+)`)
)

// printed gives the different templates that a text template is rendered to.
var printed = query.Define("registry.printed", func(c *query.Ctx, path string) (found []printedTemplate) {
	content, _ := files.Text(c, path) // an unreadable file prints nothing
	cluster := given.Cluster.Get(c)
	if !slices.ContainsFunc(kindLine.FindAllStringSubmatch("\n"+content, -1), func(line []string) bool { return slices.Contains(cluster.TemplateKinds(), line[1]) }) {
		return nil
	}
	for _, tool := range classify.Installed.Get(c) {
		printer, ok := tool.(Printer)
		if !ok {
			continue
		}
		for _, encoded := range printer.Printed(c, path) {
			object, digest := decode(encoded), sha256.Sum256(encoded)
			_, outline := cluster.Outline(object)
			if len(outline.Claims) > 0 && !slices.ContainsFunc(found, func(p printedTemplate) bool { return p.Outline.Digest == digest }) {
				t := templateOutline{Outline: outline, Kind: schema.GVKOf(object).GroupKind(), Digest: digest, Name: document.IdentityOf(object).Name}
				found = append(found, printedTemplate{t, encoded})
			}
		}
	}
	return found
}).Saved().Stamped(func(all []printedTemplate) (stamp uint64) {
	for _, t := range all {
		stamp = query.Stamp(stamp, t.Outline.Digest)
	}
	return stamp
})

func decode(encoded []byte) (object schema.Object) {
	_ = kubejson.Unmarshal(encoded, &object) // nil tells the registry of a failure
	return object
}

// withPrinted puts what a text template is rendered to in the place of what its text says.
// A definition that no values switch on stays as it was read.
func withPrinted(c *query.Ctx, f *files.File, r reader, written Contents) Contents {
	var found Contents
	r.masksActions = true
	for _, t := range printed.Get(c, f.Path) {
		source := &Source{File: f, Start: r.startOf(c, f, t.Outline), Name: t.Outline.Name, printed: t.JSON, reader: r}
		found.Entries = append(found.Entries, &schema.Entry{
			Template: t.Outline.share(c, func() schema.Object { return decode(t.JSON) }).Template, Place: filepath.ToSlash(f.Path),
			Stamp: query.Stamp(f.Stamp(), t.Outline.Digest), Imported: true, Handle: source, Reach: classify.ReachOf(c, f.Path),
		})
	}
	if found.Entries == nil {
		return written
	}
	for _, e := range written.Entries {
		if !slices.ContainsFunc(found.Entries, func(other *schema.Entry) bool { return SourceOf(other).Start == SourceOf(e).Start }) {
			found.Entries = append(found.Entries, e)
		}
	}
	return found
}

// startOf returns the offset of the document that a template was most likely printed from.
func (r reader) startOf(c *query.Ctx, f *files.File, t templateOutline) (start int) {
	content, _ := files.TextOf(c, f) // it has just been rendered
	best := 0
	for _, chunk := range r.open(content).Chunks() {
		score := 0
		for _, line := range anyKindLine.FindAllStringSubmatch(chunk.Text, -1) {
			if line[1] == t.Kind.Kind || line[1] == t.Claims[0].Kind {
				score++
			}
		}
		if score > best {
			start, best = chunk.Start, score
		}
	}
	return start
}

// KindsBeforeRendering returns the kinds that the cluster serves, and those that plain files and fetched content define.
func KindsBeforeRendering(c *query.Ctx) (kinds []schema.GVK) {
	entries := slices.Clone(fromPins.Get(c, query.Whole))
	for _, path := range Paths(c) {
		if !classify.InChart(c, path) {
			entries = append(entries, contents.Get(c, version{Path: path}).Entries...)
		}
	}
	for _, listing := range schema.NewRegistry(given.Cluster.Get(c), entries).View("").Listings() {
		kinds = append(kinds, listing.GVK)
	}
	return kinds
}
