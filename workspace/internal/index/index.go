// Package index knows which objects there are, by kind and name, and how they name each other. It validates nothing and derives no kind.
package index

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// An Object is one object as it is written.
type Object struct {
	schema.GVK
	Namespace, Name string
	// Origin is its place.
	Origin document.Place
	// Line is where its document starts, from 0.
	Line int
	// Number counts the objects of its file.
	Number int
}

// Objects returns all objects as they are written, in the order of their files.
func Objects(c *query.Ctx) []Object {
	paths := classify.Files(c)
	objects := make([][]Object, len(paths))
	c.Each(len(paths), func(i int) { objects[i] = InFile.Get(c, paths[i]) })
	return slices.Concat(objects...)
}

// List returns the objects of some kinds, kind by kind. Who reads them is not outdated by objects of other kinds.
func List(c *query.Ctx, kinds ...schema.GroupKind) (found []Object) {
	for _, kind := range kinds {
		found = append(found, ofKind.Get(c, kind)...)
	}
	return found
}

var ofKind = query.Define("index.ofKind", func(c *query.Ctx, kind schema.GroupKind) []Object {
	return byKind.Get(c, query.Whole)[kind]
}).Stamped(query.StampOf)

var byKind = query.Define("index.byKind", func(c *query.Ctx, _ query.All) map[schema.GroupKind][]Object {
	objects := map[schema.GroupKind][]Object{}
	for _, o := range Objects(c) {
		objects[o.GroupKind()] = append(objects[o.GroupKind()], o)
	}
	return objects
})

// InFile gives the objects that a file holds. Number is an object's index among them.
var InFile = query.Define("index.inFile", func(c *query.Ctx, path string) (objects []Object) {
	class, f := classify.Of.Get(c, path), document.Open(c, path)
	if !class.MayHoldManifests(f.Text) || class.AwaitsRendering(f.Text) {
		return nil
	}
	tools, lines := classify.Installed.Get(c), document.LineCounter{Text: f.Text}
	for d := range f.Documents(classify.MayBeManifest) {
		for _, item := range document.Items(d.Value) {
			o := objectOf(item.Value, len(objects))
			if o.Kind != "" && o.Version != "" && !tools.IsToolKind(o.GVK) && !document.DialectOf(c).Marks().HideKind(item.Value) {
				o.Origin, o.Line = document.Place{File: path, Object: document.IdentityOf(item.Value)}, lines.At(d.Start)
				objects = append(objects, o)
			}
		}
	}
	return objects
}).Stamped(query.StampOf).Saved()

func objectOf(value any, number int) Object {
	id := document.IdentityOf(value)
	return Object{GVK: schema.GVKOf(value), Namespace: id.Namespace, Name: id.Name, Number: number}
}
