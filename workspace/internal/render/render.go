// Package render is the seam for what builds objects from files. Each renderer is a folder below it.
//
// Invariants:
//   - A renderer reads files through its [query.Ctx] only, and keeps no cache of its own.
//   - It never reads the registry, and knows paths in values, not positions in text.
//   - Code that it cannot stop runs in a worker process.
package render

import (
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// A Root is one build. A folder may be built many times, with different parameters.
type Root struct {
	// Renderer is the name of its renderer.
	Renderer string
	// File is the build file that declares it.
	File string
	// Params is for the renderer to decode.
	Params string
}

// A Finder says what is built.
type Finder interface {
	// Roots returns, in the same order on every run, the builds that are
	// declared in some files or read any of them.
	Roots(c *query.Ctx, using []string) []Root
}

// A Renderer builds objects.
type Renderer interface {
	classify.Tool
	// Noun is what people call one of its roots: "overlay".
	Noun() string
	Render(*query.Ctx, Root) *Output
	// MayMend reports whether a problem of an object, in a file with a role, may be gone from what is built.
	MayMend(classify.Role, schema.Object, schema.Problem) bool
}

// An Output is all that one build gave.
type Output struct {
	Objects []*Object
	Faults  []Fault
	// Built are the files whose objects are among Objects, unless the build deleted them.
	Built []string
	// Partial means that some objects are missing, or all.
	Partial bool
}

// An Object came out of a build.
type Object struct {
	// JSON is the object, with sorted keys.
	JSON []byte
	// Refusal, if set, says why the build cannot write the object out. JSON is then only an approximation.
	Refusal *schema.Problem
	// Origin is what it was made from.
	Origin document.Place
	SourceMap
}

// Value decodes the object.
func (o *Object) Value() (value any) {
	_ = kubejson.Unmarshal(o.JSON, &value) // a renderer has encoded it
	return value
}

// A SourceMap leads back from one built object. It does its work only when there is a finding.
type SourceMap interface {
	// Locate returns the place that wrote a path of the object, and the place of that path in the object's origin.
	Locate(object any, at schema.Path) (cause, base document.Place)
	// Secrets returns what a message about the object must not show, besides the values of a Secret itself.
	Secrets() *secret.Texts
}

// A Fault is a problem at a path in a build file. Its message holds no secret.
type Fault struct {
	schema.Problem
	File string
	// Unreadable is the file that could not be read, if that is the fault.
	Unreadable string
	// InRoot means that it shows only when this root is built.
	InRoot bool
}

// Finders gives the finders of a workspace. Its renderers are among its [classify.Installed] tools.
var Finders = new(query.Given[[]Finder])

// Named returns the renderer of a name, or nil.
func Named(c *query.Ctx, name string) Renderer {
	renderer, _ := classify.Installed.Get(c).Named(name).(Renderer)
	return renderer
}

// Roots is [Finder.Roots] for all finders, without the builds that are not this workspace's to check.
func Roots(c *query.Ctx, using []string) (roots []Root) {
	for _, finder := range Finders.Get(c) {
		roots = append(roots, finder.Roots(c, using)...)
	}
	return slices.DeleteFunc(roots, func(root Root) bool { return files.StandingOf.Get(c, root.File) != files.Member })
}

// Build gives the output of a root.
var Build = query.Define("render.build", func(c *query.Ctx, root Root) (output *Output) {
	if err := bug.Catch(func() { output = Named(c, root.Renderer).Render(c, root) }); err != nil {
		c.Volatile() // it may not have got to all that it depends on
		problem := schema.Warningf(schema.CodeInternalError, nil, "not built: crd-ls failed on this %s; its log has the details", Named(c, root.Renderer).Noun())
		return &Output{Faults: []Fault{{Problem: problem, File: root.File}}, Partial: true}
	}
	return output
})
