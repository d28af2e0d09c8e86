package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/parallel"
	"github.com/crd-ls/crd-ls/workspace/internal/role"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// fixtureIndex has the files that the saved tests of a workspace name as their data.
type fixtureIndex struct {
	once  sync.Once
	paths map[string]bool
	// patterns are the names with wildcards, by folder.
	patterns map[string][]string
}

// IsFixture reports whether a gator Suite, or a test of Chainsaw, Kyverno or kuttl, has a file as its data.
func (s *Snapshot) IsFixture(path string) bool {
	if role.IsAssertionFile(filepath.Base(path)) {
		return true
	}
	index := &s.disk.fixtures
	index.once.Do(func() { index.fill(s.disk.sorted) })
	return index.paths[path] || len(index.patterns) > 0 && slices.ContainsFunc(index.patterns[filepath.Dir(path)], func(pattern string) bool {
		matches, _ := filepath.Match(pattern, filepath.Base(path)) // a bad pattern matches nothing
		return matches
	})
}

func (index *fixtureIndex) fill(files []*File) {
	tests := slices.DeleteFunc(slices.Clone(files), func(f *File) bool { return f.fixtures == nil })
	named := make([][]string, len(tests))
	parallel.For(context.Background(), len(tests), func(i int) { named[i] = tests[i].fixtures() })
	index.paths, index.patterns = map[string]bool{}, map[string][]string{}
	for _, path := range slices.Concat(named...) {
		if folder, name := filepath.Dir(path), filepath.Base(path); strings.ContainsAny(name, "*?[") {
			index.patterns[folder] = append(index.patterns[folder], name)
		} else {
			index.paths[path] = true
		}
	}
}

// readFixtures returns the paths that the tests in a file name.
func (f *File) readFixtures() (paths []string) {
	content, _ := f.Text() // an unreadable file names nothing
	for _, chunk := range syntax.Split(content) {
		if !role.MayBeTest(chunk.Text) {
			continue
		}
		test, _ := syntax.Parse(chunk.Source).Value.(schema.Object)
		for _, name := range role.Fixtures(test) {
			paths = append(paths, filepath.Join(filepath.Dir(f.Path), filepath.FromSlash(name)))
		}
	}
	return paths
}
