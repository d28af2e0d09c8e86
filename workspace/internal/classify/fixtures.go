package classify

import (
	"cmp"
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
	path string
	part
}

// A part is what a file is to a test. Of several, the first here counts.
type part int

const (
	// Data is completed and applied.
	asData part = iota + 1
	// A sample is shown to a policy, and never to a cluster.
	asSample
	// What is asserted is only compared with.
	asAsserted
	// A subject is no data, but the real thing that is tested.
	asSubject
)

// fixturesIn returns those of a test, with paths from its folder.
func fixturesIn(test schema.Object) []fixture {
	var namesFixture func(at schema.Path) bool
	usual := asData
	switch schema.GVKOf(test).GroupKind() {
	case schema.GroupKind{Group: "test.gatekeeper.sh", Kind: "Suite"}:
		usual = asSample
		namesFixture = func(at schema.Path) bool {
			return at.Key() == "object" || at.Key() == "constraint" || at.Parent().Key() == "inventory"
		}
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
			f := fixture{name, usual}
			if at.Parent().Key() == "assert" || at.Parent().Key() == "error" {
				f.part = asAsserted
			} else if at.Key() == "constraint" {
				f.part = asSubject
			}
			found = append(found, f)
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
			found = append(found, fixture{filepath.Join(filepath.Dir(path), filepath.FromSlash(f.path)), f.part})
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

// partOf returns what a file is to the tests that have it as their data, or 0.
func partOf(c *query.Ctx, path string) (found part) {
	folder, base := files.Split(path)
	if (strings.Contains(base, "assert") || strings.Contains(base, "errors")) && assertionFile.MatchString(base) {
		return asAsserted
	}
	for _, f := range fixturesByFolder.Get(c, query.Whole)[folder] {
		if matches, _ := filepath.Match(filepath.Base(f.path), base); matches && f.part != asSubject { // a bad pattern matches nothing
			found = min(cmp.Or(found, f.part), f.part)
		}
	}
	return found
}

// IsUnderTest reports whether a test names a file as the policy that it tries.
func IsUnderTest(c *query.Ctx, path string) bool {
	return slices.Contains(fixturesByFolder.Get(c, query.Whole)[filepath.Dir(path)], fixture{path, asSubject})
}
