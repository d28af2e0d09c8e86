package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/catalog"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// fileIndex is what the registry needs to know of a file.
type fileIndex struct {
	entries []*schema.Entry
	// nameless are the templates that do not say, or not readably, what they define.
	nameless []*Source
	// damaged means that something in the file may be a template that cannot be read.
	damaged bool
}

// chunkIndex is the same for one document, wherever it stands.
type chunkIndex struct {
	templates         []indexedTemplate
	nameless, damaged bool
}

type indexedTemplate struct {
	*schema.Template
	item  schema.Path
	loose bool
}

func mentionsAny(content string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) })
}

func (s *Snapshot) indexOf(f *File) *fileIndex {
	f.indexOnce.Do(func() {
		f.index = new(fileIndex)
		content, err := f.Text()
		if err != nil || !f.mayDefine {
			return
		}
		chart := s.IsChartTemplate(f.Path)
		chunks := syntax.Split(templateText(content, chart))
		for i, found := range s.workspace.indexChunks(f, chunks) {
			f.index.damaged = f.index.damaged || found.damaged
			if found.nameless {
				f.index.nameless = append(f.index.nameless, &Source{File: f, Start: chunks[i].Start, chart: chart, cluster: s.workspace.cluster})
			}
			for _, t := range found.templates {
				f.index.entries = append(f.index.entries, &schema.Entry{
					Template: t.Template, Place: filepath.ToSlash(f.Path), Stamp: binary.LittleEndian.Uint64(f.Hash[:]),
					Imported: f.Standing == Library || chart, Loose: t.loose,
					Handle: &Source{File: f, Start: chunks[i].Start, Item: t.item, chart: chart, cluster: s.workspace.cluster},
				})
			}
		}
	})
	return f.index
}

// templateText makes the CRDs in a chart readable where only whole lines are templated.
func templateText(content string, chart bool) string {
	if chart {
		return role.WithoutActionLines(content)
	}
	return content
}

// indexChunks parses only the documents that may be templates and, in a buffer, only those that changed.
func (w *Workspace) indexChunks(f *File, chunks []syntax.Chunk) []chunkIndex {
	known := f.buffer.chunkIndexes()
	found := make([]chunkIndex, len(chunks))
	parallel.For(context.Background(), len(chunks), func(i int) {
		var ok bool
		source := chunks[i].Source
		if found[i], ok = known[source]; !ok && (f.Open || f.Standing == Library || mentionsAny(source.Text, w.templateKinds)) {
			found[i] = w.indexChunk(f, source)
		}
	})
	f.buffer.keepChunkIndexes(chunks, found)
	return found
}

func (w *Workspace) indexChunk(f *File, source syntax.Source) chunkIndex {
	outline, encoded := w.outlines.Load().recall(f, source, w.readChunk)
	found := chunkIndex{damaged: outline.Damaged, nameless: outline.Nameless}
	for i, t := range outline.Templates {
		shared := w.templates.share(w.cluster, t, func() []byte { return encoded()[i] })
		found.templates = append(found.templates, indexedTemplate{shared, t.Item, t.Loose})
	}
	return found
}

// readChunk parses a document. It returns each template as JSON too, which is
// a tenth the size of the decoded object: most templates are never derived.
func (w *Workspace) readChunk(f *File, source syntax.Source) (found chunkOutline, encoded [][]byte) {
	document := role.Read(source, w.cluster)
	if document == nil {
		return chunkOutline{Damaged: true}, nil
	}
	found = chunkOutline{Damaged: document.Broken, Nameless: document.Broken && w.saysTemplateKind(source.Text)}
	for _, item := range role.Items(document.Value) {
		object, _ := item.Value.(schema.Object)
		loose := f.Standing == Library && !role.IsManifest(object)
		if loose {
			object, _ = catalog.FromJSONSchema(f.Path, object)
		}
		system, outline := w.cluster.Outline(object)
		if len(outline.Claims) > 0 {
			data, _ := json.Marshal(object) // it came from JSON
			encoded = append(encoded, data)
			found.Templates = append(found.Templates, templateOutline{outline, schema.GVKOf(object).GroupKind(), sha256.Sum256(data), item.Path, loose})
		} else if system != nil || item.Value != nil && w.resemblesTemplate(schema.GVKOf(object)) {
			found.Damaged, found.Nameless = true, found.Nameless || system != nil
		}
	}
	return found, encoded
}

func (w *Workspace) saysTemplateKind(document string) bool {
	return slices.ContainsFunc(w.templateKinds, func(kind string) bool { return strings.Contains("\n"+document, "\nkind: "+kind) })
}

// resemblesTemplate reports whether apiVersion or kind may be a template's, half-typed.
func (w *Workspace) resemblesTemplate(gvk schema.GVK) bool {
	return slices.ContainsFunc(w.templateKinds, func(kind string) bool { return strings.HasPrefix(kind, gvk.Kind) })
}

// A templatePool gives equal templates one identity, for as long as any file holds them.
type templatePool struct {
	byContent sync.Map // [sha256.Size]byte → weak.Pointer[schema.Template]
}

func (p *templatePool) share(cluster *schema.Cluster, t templateOutline, encoded func() []byte) *schema.Template {
	fresh := schema.NewTemplate(cluster.Owner(t.Kind), t.Outline, func() (object schema.Object) {
		_ = kubejson.Unmarshal(encoded(), &object) // nil tells the registry of a failure
		return role.Settled(cluster.Own(schema.GVKOf(object)), object)
	})
	key, pointer := t.Digest, weak.Make(fresh)
	if held, loaded := p.byContent.LoadOrStore(key, pointer); loaded {
		if shared := held.(weak.Pointer[schema.Template]).Value(); shared != nil {
			return shared
		}
		p.byContent.Store(key, pointer)
	}
	runtime.AddCleanup(fresh, func(key [sha256.Size]byte) { p.byContent.CompareAndDelete(key, pointer) }, key)
	return fresh
}
