package kustomize

import (
	"sync"

	"github.com/crd-ls/crd-ls/schema"
)

// Files is all that a build may learn of the world. Paths are absolute.
type Files interface {
	// Resolve follows links, and fails if nothing is there.
	Resolve(path string) (resolved string, isDir bool, err error)
	// Read fails, and does not block, on what is no regular file.
	Read(path string) ([]byte, error)
}

// A Session builds overlays from one state of the files, and prepares each file once. It is safe for parallel use.
type Session struct {
	files      Files
	restricted bool

	folders memo[*folder]
	sources memo[*source]
}

// NewSession returns a session. With restricted, kustomize's load restrictor is on, as it is by default.
func NewSession(files Files, restricted bool) *Session {
	return &Session{files: files, restricted: restricted}
}

// A Place is where something is written.
type Place struct {
	File string
	// Object says which document of the file is meant; zero means the first.
	Object Identity
	Path   schema.Path
	// Inner leads on into the YAML that the string at Path holds, if it is not nil.
	Inner       schema.Path
	InnerObject Identity
}

// An Identity tells the objects of one file apart.
type Identity struct{ Kind, Namespace, Name string }

// IdentityOf returns the identity of a manifest as it is written.
func IdentityOf(manifest any) Identity {
	return Identity{
		Kind:      schema.Get[string](manifest, "kind"),
		Namespace: schema.Get[string](manifest, "metadata", "namespace"),
		Name:      schema.Get[string](manifest, "metadata", "name"),
	}
}

// A Fault is a problem at a path in a kustomization.
type Fault struct {
	schema.Problem
	File string
	// Unreadable is the file that kustomize could not read, if that is the fault.
	Unreadable string
	// InOverlay means that it shows only when this overlay is built.
	InOverlay bool
}

// A memo computes the value of each key once.
type memo[T any] struct{ values sync.Map }

func (m *memo[T]) get(key string, compute func() T) T {
	once, _ := m.values.LoadOrStore(key, sync.OnceValue(compute))
	return once.(func() T)()
}
