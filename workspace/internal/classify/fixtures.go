package classify

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A fixture is a file that a test names as its data. Its objects are partial.
type fixture struct {
	// path may have wildcards.
	path     string
	asserted bool
}

// fixturesIn returns those of a test, with paths from its folder.
func fixturesIn(test schema.Object) []fixture {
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
	var found []fixture
	schema.Walk(test, func(at schema.Path, value any) {
		if name, ok := value.(string); ok && name != "" && namesFixture(at) {
			found = append(found, fixture{name, at.Parent().Key() == "assert" || at.Parent().Key() == "error"})
		}
	})
	return found
}

func mayBeTest(content string) bool {
	isKyvernos := files.Mentions(content, ".kyverno.io/") && (strings.Contains(content, "chainsaw.kyverno.io/") || strings.Contains(content, "cli.kyverno.io/"))
	return isKyvernos || files.Mentions(content, "test.gatekeeper.sh/")
}

// assertionFile matches the names that kuttl takes, and that Chainsaw's users give, for objects to compare with.
var assertionFile = regexp.MustCompile(`^(?:\d+-(?:assert|errors)|assert)(?:-.*)?\.ya?ml$`)

// testFilter picks the files that may hold tests. Only saved ones count.
var testFilter = files.Filter{Name: "tests", Match: func(f *files.File, content string) bool { return f.Buffer == nil && mayBeTest(content) }}

// fixturesOf gives the files that the tests in a file name.
var fixturesOf = query.Define("classify.fixturesOf", func(c *query.Ctx, path string) (found []fixture) {
	content, _ := files.TextOf(c, files.SavedContent.Get(c, path)) // an unreadable file names nothing
	for d := range document.NewFile(path, content, document.DialectOf(c)).Documents(mayBeTest) {
		for _, f := range fixturesIn(schema.Get[schema.Object](d.Value)) {
			found = append(found, fixture{filepath.Join(filepath.Dir(path), filepath.FromSlash(f.path)), f.asserted})
		}
	}
	return found
})

// fixturesByFolder gives the fixtures in each folder.
var fixturesByFolder = query.Define("classify.fixturesByFolder", func(c *query.Ctx, _ query.All) map[string][]fixture {
	tests := files.Matching.Get(c, testFilter.Name)
	named := make([][]fixture, len(tests))
	c.Each(len(tests), func(i int) { named[i] = fixturesOf.Get(c, tests[i]) })
	byFolder := map[string][]fixture{}
	for _, f := range slices.Concat(named...) {
		byFolder[filepath.Dir(f.path)] = append(byFolder[filepath.Dir(f.path)], f)
	}
	return byFolder
})

// isFixture reports whether a test has a file as its data, and whether all such tests only compare with it.
func isFixture(c *query.Ctx, path string) (is, asserted bool) {
	base := filepath.Base(path)
	if (strings.Contains(base, "assert") || strings.Contains(base, "errors")) && assertionFile.MatchString(base) {
		return true, true
	}
	byFolder := fixturesByFolder.Get(c, query.Whole)
	if len(byFolder) == 0 {
		return false, false
	}
	for _, f := range byFolder[filepath.Dir(path)] {
		if matches, _ := filepath.Match(filepath.Base(f.path), base); matches { // a bad pattern matches nothing
			is, asserted = true, f.asserted && (asserted || !is)
		}
	}
	return is, asserted
}
