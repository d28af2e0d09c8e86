package cascade

import "github.com/crd-ls/crd-ls/schema"

// A PathSet is a set of paths.
type PathSet map[string]bool

// Add puts a path in the set.
func (s PathSet) Add(at schema.Path) { s[at.String()] = true }

// Has reports whether a path is in the set.
func (s PathSet) Has(at schema.Path) bool { return s[at.String()] }

// covers reports whether a path is in the set, or below one that is.
func (s PathSet) covers(at schema.Path) bool {
	for end := 0; end <= len(at) && len(s) > 0; end++ {
		if s.Has(at[:end]) {
			return true
		}
	}
	return false
}
