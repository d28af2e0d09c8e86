package role

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// Fixtures returns the files that a test names as its data, as written:
// relative to its folder, and perhaps with wildcards. Their objects are partial.
func Fixtures(test schema.Object) []string {
	var isFixture func(at schema.Path) bool
	switch schema.GVKOf(test).GroupKind() {
	case schema.GroupKind{Group: "test.gatekeeper.sh", Kind: "Suite"}:
		// Its template and constraint are the real ones.
		isFixture = func(at schema.Path) bool { return at.Key() == "object" || at.Parent().Key() == "inventory" }
	case schema.GroupKind{Group: "chainsaw.kyverno.io", Kind: "Test"}, schema.GroupKind{Group: "chainsaw.kyverno.io", Kind: "StepTemplate"}:
		isFixture = func(at schema.Path) bool { return at.Key() == "file" }
	case schema.GroupKind{Group: "cli.kyverno.io", Kind: "Test"}:
		isFixture = func(at schema.Path) bool {
			return at.HasPrefix("resources") || at.HasPrefix("targetResources") || strings.HasSuffix(at.Key(), "Resource")
		}
	default:
		return nil
	}
	var names []string
	schema.Walk(test, func(at schema.Path, value any) {
		if name, ok := value.(string); ok && name != "" && isFixture(at) {
			names = append(names, name)
		}
	})
	return names
}

// MayBeTest is a quick test that no file with [Fixtures] fails.
func MayBeTest(content string) bool {
	return strings.Contains(content, "test.gatekeeper.sh/") || strings.Contains(content, "chainsaw.kyverno.io/") || strings.Contains(content, "cli.kyverno.io/")
}

// OfFixture returns the problems that a test's data has however it is completed:
// those of its kind, its keys and its types.
func OfFixture(object schema.Object, problems []schema.Problem) []schema.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p schema.Problem) bool {
		switch p.Code {
		case schema.CodeUnknownKind, schema.CodeBrokenTemplate, schema.CodeUnservedVersion, schema.CodeRemovedAPI:
			return false
		case schema.CodeUnknownField:
			return slices.ContainsFunc(p.Path, isAssertion)
		case schema.CodeWrongType:
			value, _ := p.Path.Find(object)
			members, _ := value.(schema.Object)
			return value == nil || isAssertion(value) || slices.ContainsFunc(p.Path, isAssertion) ||
				slices.ContainsFunc(schema.SortedKeys(members), func(key string) bool { return isAssertion(key) })
		}
		return true
	})
}

// isAssertion reports whether a key or value is one of Chainsaw's expressions, such as (length(ports)) or ~.containers.
func isAssertion(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "(") || strings.HasPrefix(text, "~") || strings.Contains(text, "->")
}

var assertionFile = regexp.MustCompile(`^\d+-(?:assert|errors)(?:-.*)?\.ya?ml$`)

// IsAssertionFile reports whether kuttl takes a file, by its name alone, for objects to compare with.
func IsAssertionFile(name string) bool { return assertionFile.MatchString(name) }
