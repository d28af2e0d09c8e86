// Package base finds what an object was at the base revision. The same engine reads and builds that, as an aside of the memo.
//
// Invariants:
//   - The base is seen only through probes, whose stamps cover what they give.
//   - An object whose counterpart is in doubt is new.
package base

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Revision is the base of the states that share one disk. It is read when it is first needed.
type Revision struct{ open func() opened }

type opened struct {
	files.Base
	aside *query.Revision
	err   error
}

// New returns the base of a scanned state. The givens are the workspace's.
func New(store *query.Store, state *files.State, givens []query.Binding) *Revision {
	return &Revision{sync.OnceValue(func() (o opened) {
		if o.Base, o.err = state.Base(); o.err == nil {
			o.aside = store.Aside(append([]query.Binding{files.Current.Is(o.State)}, givens...)...)
		}
		return o
	})}
}

// Current is nil without a base. Only probes may read it.
var Current = new(query.Given[*Revision])

func open(c *query.Ctx) opened {
	if r := Current.Get(c); r != nil {
		return r.open()
	}
	return opened{}
}

// ask returns the Ctx for questions to the base, which must be readable.
func ask(c *query.Ctx) *query.Ctx { return open(c).aside.Ask(c.Context()) }

// defineProbe declares one that gives nothing without a base. An answer that has read it may be tested where there is none.
func defineProbe[K comparable, V any](name string, look func(*query.Ctx, K) V, stamp func(V) uint64) *query.Probe[K, V] {
	return query.DefineProbe(name, func(c *query.Ctx, key K) (value V) {
		if open(c).aside != nil {
			value = look(c, key)
		}
		return value
	}, stamp)
}

// Commit gives the hash of the base, or "" if there is none that can be read.
var Commit = defineProbe("base.commit", func(c *query.Ctx, _ query.All) string { return open(c).Commit }, query.StampOf)

// Failure says why the base cannot be read, or is nil. It counts as no read.
func Failure(c *query.Ctx) error { return open(c).err }

// Differs reports whether a file is not as it was at the base.
var Differs = defineProbe("base.differs", func(c *query.Ctx, path string) bool {
	return files.Content.Get(c, path).Stamp() != open(c).File(path).Stamp()
}, query.BoolStamp)

// Changed gives the listed files that differ and were there at the base, in order.
var Changed = defineProbe("base.changed", func(c *query.Ctx, _ query.All) []string {
	return slices.DeleteFunc(files.Paths(open(c).All()), func(path string) bool { return !Differs.Get(c, path) })
}, query.StampOf)

// added gives the listed files that the base does not have, in order.
var added = defineProbe("base.added", func(c *query.Ctx, _ query.All) []string {
	return slices.DeleteFunc(files.Listing.Get(c, query.Whole), func(path string) bool { return open(c).Listed(path) != nil })
}, query.StampOf)

// An ID tells the objects of one cluster apart.
type ID struct {
	schema.GroupKind
	Namespace, Name string
}

// IDOf returns that of a manifest.
func IDOf(manifest any) ID {
	return ID{schema.GVKOf(manifest).GroupKind(), cmp.Or(schema.Get[string](manifest, "metadata", "namespace"), "default"), schema.Get[string](manifest, "metadata", "name")}
}

// An Object is one as it was at the base.
type Object struct {
	// Object has no source map if it is as it was written.
	*render.Object
	// unit is its build, or has only the file that it was written in.
	unit target
	id   ID
}

// objects are those of one unit or of several.
type objects struct {
	byID  map[ID][]*Object
	order []*Object
	stamp uint64
}

func (all *objects) add(id ID, o *Object) {
	if all.byID == nil {
		all.byID = map[ID][]*Object{}
	}
	if id.Name != "" {
		o.id, all.order = id, append(all.order, o)
		all.byID[id], all.stamp = append(all.byID[id], o), query.Stamp(all.stamp, o.unit.File, o.unit.Cluster, o.unit.Title, o.Digest())
	}
}

func (all objects) list() []*Object { return slices.Clone(all.order) }

// Digest tells objects apart, with the files whose view of the kinds they had. It is 0 for none.
func (o *Object) Digest() uint64 {
	if o == nil {
		return 0
	}
	sum := sha256.Sum256(o.JSON)
	return query.Stamp(string(sum[:]), o.Origin.File)
}

// A Reader reads the base for code that has no Ctx. Who uses it must have read [Commit].
type Reader struct{ *query.Ctx }

// ReaderOf returns the reader for c's answer.
func ReaderOf(c *query.Ctx) Reader { return Reader{ask(c)} }

// KindOf returns the kind that an object was of, or nil.
func (r Reader) KindOf(o *Object, gvk schema.GVK) *schema.Kind {
	kind, _ := registry.View(r.Ctx, o.Origin.File).Resolve(gvk)
	return kind
}

// FirstChange returns the first line of a file that differs from the base. If lines were only removed at its end, that is its last.
func FirstChange(c *query.Ctx, path string) text.Span {
	now, _ := files.Text(c, path)                                                              // an unreadable file is empty
	old, _ := files.Text(ask(c), path)                                                         // and so is a new one
	old = strings.ReplaceAll(strings.ReplaceAll(old, "\r\n", "\n"), "\n", text.LineBreak(now)) // git may have changed the line ends
	at := 0
	for at < min(len(old), len(strings.TrimRight(now, "\r\n"))) && old[at] == now[at] {
		at++
	}
	start, end := text.LineStart(now, at), text.LineEnd(now, at)
	return text.Span{Start: end - len(strings.TrimLeft(now[start:end], " ")), End: end}
}
