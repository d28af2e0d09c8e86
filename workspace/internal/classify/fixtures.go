package classify

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// fixtureNames returns the files that a test names as its data, as written:
// relative to its folder, and perhaps with wildcards. Their objects are partial.
func fixtureNames(test schema.Object) []string {
	var namesFixture func(at schema.Path) bool
	switch schema.GVKOf(test).GroupKind() {
	case schema.GroupKind{Group: "test.gatekeeper.sh", Kind: "Suite"}:
		// Its template and constraint are the real ones.
		namesFixture = func(at schema.Path) bool { return at.Key() == "object" || at.Parent().Key() == "inventory" }
	case schema.GroupKind{Group: "chainsaw.kyverno.io", Kind: "Test"}, schema.GroupKind{Group: "chainsaw.kyverno.io", Kind: "StepTemplate"}:
		namesFixture = func(at schema.Path) bool { return at.Key() == "file" }
	case schema.GroupKind{Group: "cli.kyverno.io", Kind: "Test"}:
		namesFixture = func(at schema.Path) bool {
			return at.HasPrefix("resources") || at.HasPrefix("targetResources") || strings.HasSuffix(at.Key(), "Resource")
		}
	default:
		return nil
	}
	var names []string
	schema.Walk(test, func(at schema.Path, value any) {
		if name, ok := value.(string); ok && name != "" && namesFixture(at) {
			names = append(names, name)
		}
	})
	return names
}

func mayBeTest(content string) bool {
	return strings.Contains(content, "test.gatekeeper.sh/") || strings.Contains(content, "chainsaw.kyverno.io/") || strings.Contains(content, "cli.kyverno.io/")
}

// assertionFile matches the names that kuttl takes for objects to compare with.
var assertionFile = regexp.MustCompile(`^\d+-(?:assert|errors)(?:-.*)?\.ya?ml$`)

// testFilter picks the files that may hold tests. Only saved ones count.
var testFilter = files.Filter{Name: "tests", Match: func(f *files.File, content string) bool { return f.Buffer == nil && mayBeTest(content) }}

// fixturesOf gives the paths that the tests in a file name.
var fixturesOf = query.Define("classify.fixturesOf", func(c *query.Ctx, path string) (paths []string) {
	content, _ := files.TextOf(c, files.SavedContent.Get(c, path)) // an unreadable file names nothing
	for d := range document.NewFile(path, content, given.Cluster.Get(c)).Documents(mayBeTest) {
		for _, name := range fixtureNames(schema.Get[schema.Object](d.Value)) {
			paths = append(paths, filepath.Join(filepath.Dir(path), filepath.FromSlash(name)))
		}
	}
	return paths
})

// fixturesByFolder gives the names, which may have wildcards, of the fixtures in each folder.
var fixturesByFolder = query.Define("classify.fixturesByFolder", func(c *query.Ctx, _ query.All) map[string][]string {
	tests := files.Matching.Get(c, testFilter.Name)
	named := make([][]string, len(tests))
	c.Each(len(tests), func(i int) { named[i] = fixturesOf.Get(c, tests[i]) })
	names := map[string][]string{}
	for _, path := range slices.Concat(named...) {
		names[filepath.Dir(path)] = append(names[filepath.Dir(path)], filepath.Base(path))
	}
	return names
})

func isFixture(c *query.Ctx, path string) bool {
	base := filepath.Base(path)
	if assertionFile.MatchString(base) {
		return true
	}
	names := fixturesByFolder.Get(c, query.Whole)
	return len(names) > 0 && slices.ContainsFunc(names[filepath.Dir(path)], func(pattern string) bool {
		matches, _ := filepath.Match(pattern, base) // a bad pattern matches nothing
		return matches
	})
}
