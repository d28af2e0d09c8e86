// Package render is the seam for what builds objects from files. Each renderer is a folder below it.
//
// Invariants:
//   - A renderer reads files through its [query.Ctx] only, and keeps no cache of its own.
//   - Of the registry it reads only the kinds that need no rendering.
//   - Code that it cannot stop runs in a worker process.
package render

import (
	"cmp"
	"path/filepath"
	"slices"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/internal/pin"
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
	// Noun and Name are what messages call it, if not its renderer's noun and the folder of File.
	Noun, Name string
	// Unconfined means that builds in this repository may read files outside their own folders.
	Unconfined bool
	// Undeployed means that the repository says what is applied, and this is not.
	Undeployed bool
	// Quick means that a keystroke may wait for its build.
	Quick bool
}

// A Finder says what is built.
type Finder interface {
	// Roots returns, in the same order on every run, the builds that are
	// declared in some files or read any of them.
	Roots(c *query.Ctx, using []string) []Root
}

// A BaseFinder is a finder whose builds may be parts of others.
type BaseFinder interface {
	// BaseIn returns the root that builds a folder by itself, if that is otherwise only a part.
	BaseIn(c *query.Ctx, folder string) (Root, bool)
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
	// Built are the files whose objects are among Objects, in order, unless the build deleted them or they print none.
	Built []string
	// Partial means that some objects are missing, or all.
	Partial bool
	// Dropped are the objects of those files that the build left out.
	Dropped []document.Place
	// Effective are the entries that had or may have an effect; see [Fault.Idle].
	Effective []uint64
	// Pins are what it needs from elsewhere, whether that is at hand or not.
	Pins []pin.Pin
}

// An Object came out of a build.
type Object struct {
	// JSON is the object, with sorted keys.
	JSON []byte
	// Refusal, if set, says why the build cannot write the object out. JSON is then only an approximation.
	Refusal *schema.Problem
	// Abridged means that it is a CRD without the schemas of its origin, which the build leaves as they are.
	Abridged bool
	// Origin is what it was made from, and WrittenName its name there if the build may have changed that.
	Origin      document.Place
	WrittenName string
	// Namespace is the one that it goes to if it names none, where that is known. Invented are the places that a real release has otherwise.
	Namespace string
	Invented  []schema.Path
	// Problems are what the tool that applies it would say, besides the cluster.
	Problems []schema.Problem
	Applied
	SourceMap
}

// Applied is what is known of the way in which an object reaches its cluster.
type Applied struct {
	// Literal means that nothing fills in placeholders after the build.
	Literal bool
	// NeedsNamespace means that no default is given.
	NeedsNamespace bool
	// MayBePartial means that it may be merged into an object that exists.
	MayBePartial bool
	// These are those of a [schema.Request]. The settings may overrule the mode.
	Mode                 schema.Mode
	Normalized, Replaces bool
	// NeverUpdated means that it is made anew or left alone, and else Recreation says how to have it made anew.
	NeverUpdated bool
	Recreation   string
}

// Value decodes the object.
func (o *Object) Value() (value any) {
	_ = kubejson.Unmarshal(o.JSON, &value) // a renderer has encoded it
	return value
}

// A SourceMap leads back from one built object. It does its work only when there is a finding.
type SourceMap interface {
	// Locate returns the place that caused a problem of the object, and the place of its path in the object's origin.
	// The cause has no File if what is not known here may mend the problem. A problem without a Code only asks for a place.
	Locate(c *query.Ctx, object any, p schema.Problem) (cause, base document.Place)
	// Secrets returns what a message about the object must not show, besides the values of a Secret itself.
	Secrets() *secret.Texts
}

// A Fault is a problem of the build itself. Its message holds no secret.
type Fault struct {
	// Problem has no path.
	schema.Problem
	At document.Place
	// Entry is where the build file lists what the fault is in, if that is elsewhere.
	Entry document.Place
	// Idle, if not 0, stands for an entry that had no effect. That is no fault if it has one in another root.
	Idle uint64
	// Unreadable is the file that could not be read, if that is the fault.
	Unreadable string
	// InRoot means that it shows only when this root is built.
	InRoot bool
	// Secret means that its line may hold a secret.
	Secret bool
}

// FaultIn returns a problem at its path in a file as a fault.
func FaultIn(file string, p schema.Problem) Fault {
	at := document.Place{File: file, Path: p.Path}
	p.Path = nil
	return Fault{Problem: p, At: at}
}

// Finders gives the finders of a workspace. Its renderers are among its [classify.Installed] tools.
var Finders = new(query.Given[[]Finder])

// Named returns the renderer of a name, or nil.
func Named(c *query.Ctx, name string) Renderer {
	renderer, _ := classify.Installed.Get(c).Named(name).(Renderer)
	return renderer
}

// Describe returns what messages call a root: "overlay" and "prod".
func Describe(c *query.Ctx, root Root) (noun, name string) {
	return cmp.Or(root.Noun, Named(c, root.Renderer).Noun()), cmp.Or(root.Name, files.Relative(c, filepath.Dir(root.File)))
}

// Build gives the output of a root.
var Build = query.Define("render.build", func(c *query.Ctx, root Root) (output *Output) {
	if err := bug.Catch(func() { output = Named(c, root.Renderer).Render(c, root) }); err != nil {
		c.Volatile() // it may not have got to all that it depends on
		problem := schema.Warningf(schema.CodeInternalError, nil, "not built: crd-ls failed on this %s; its log has the details", Named(c, root.Renderer).Noun())
		return &Output{Faults: []Fault{FaultIn(root.File, problem)}, Partial: true}
	}
	return output
})

// SaysUnbuilt reports whether the fault tells of something that was left out.
func (f Fault) SaysUnbuilt() bool {
	return slices.Contains([]schema.Code{schema.CodeNotBuilt, schema.CodeNotFetched, schema.CodeStalePin, schema.CodeInternalError}, f.Code)
}

// NameCharacters are allowed nearly everywhere, so a part of a name that has others is the likely cause of its fault.
const NameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789.-"

// An OnDemandReader is a [Finder] whose builds may read files that are not known to be theirs until they run.
type OnDemandReader interface {
	// MayRead returns the build files of those that may read a path.
	MayRead(c *query.Ctx, path string) []string
}

// MayRead asks every [OnDemandReader] about some paths.
func MayRead(c *query.Ctx, paths []string) (buildFiles []string) {
	for _, finder := range Finders.Get(c) {
		if reader, ok := finder.(OnDemandReader); ok {
			for _, path := range paths {
				buildFiles = append(buildFiles, reader.MayRead(c, path)...)
			}
		}
	}
	return buildFiles
}
