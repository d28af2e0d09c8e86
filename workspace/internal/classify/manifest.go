package classify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// IsManifest reports whether a value makes its file a manifest file: it, or an
// item of it, has two of apiVersion, kind and metadata, or all three in any case.
func IsManifest(value any) bool {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			if object, ok := item.(schema.Object); ok && IsManifest(object) {
				return true
			}
		}
	}
	object, _ := value.(schema.Object)
	exact, inAnyCase := 0, 0
	for _, sign := range []string{"apiVersion", "kind", "metadata"} {
		if _, ok := object[sign]; ok {
			exact++
		}
		for key := range object {
			if strings.EqualFold(key, sign) {
				inAnyCase++
				break
			}
		}
	}
	isList := exact == 1 && IsManifest(schema.Get[[]any](object, "items")) // which needs no metadata
	return exact >= 2 || inAnyCase == 3 || isList
}

// IsManifestDocument is [IsManifest] for a document in which a slip may have
// hidden the keys: it does not parse, ends early, or has become one string.
func IsManifestDocument(d *document.Document) bool {
	_, isMapping := d.Value.(schema.Object)
	isDamaged := !isMapping || len(d.Faults) > 0
	return IsManifest(d.Value) || isDamaged && LooksLikeManifest(d.Text) || hasSlippedIdentity(d)
}

// These match the values of apiVersion and kind, at the end of a line.
var (
	versionValue = regexp.MustCompile(`["']?(?:[a-z0-9.-]+/)?v\d+(?:(?:alpha|beta)\d+)?["']?\s*$`)
	kindValue    = regexp.MustCompile(`["']?[A-Z][A-Za-z0-9]+["']?\s*$`)
)

var (
	bodyKey = regexp.MustCompile(`(?m)^(?:spec|items):`)
	topLine = regexp.MustCompile(`(?m)^[^\s#-]`)
)

// hasSlippedIdentity reports whether a document has only apiVersion, kind and a body, but for one
// slip in a key. Without metadata nothing else shows what it is.
func hasSlippedIdentity(d *document.Document) bool {
	const mostLines = 4 // the slip may be a line break
	if !bodyKey.MatchString(d.Text) || len(topLine.FindAllStringIndex(d.Text, mostLines+1)) > mostLines || len(schema.Get[schema.Object](d.Value)) > 3 {
		return false
	}
	editsTo := func(key string, value *regexp.Regexp) int {
		fewest := len(key)
		for line := range strings.Lines(d.Text) {
			if len(line) > len(key) && strings.ContainsAny(line[:3], key[:3]) {
				if at := value.FindStringIndex(line[len(key)-2:]); at != nil && at[0] <= 4 {
					fewest = min(fewest, levenshtein.ComputeDistance(line[:len(key)-2+at[0]], key))
				}
			}
		}
		return fewest
	}
	return editsTo("apiVersion: ", versionValue)+editsTo("kind: ", kindValue) == 1
}

// MayBeManifest is a quick test that no manifest file fails.
func MayBeManifest(content string) bool {
	words := []string{"kind", "apiVersion", "Kind", "KIND", "k\x00i\x00n\x00d"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(content, word) })
}

// LooksLikeManifest is [IsManifest] for a document that does not parse. It
// takes the keys that are indented as the first one is, but for one space.
func LooksLikeManifest(source string) bool {
	keys, top := schema.Object{}, len(source)
	for line := range strings.Lines(strings.ReplaceAll(source, "\x00", "")) {
		rest := strings.TrimLeft(line, " \t-[{")
		key, _, isEntry := strings.Cut(rest, ":")
		if !isEntry || rest[0] == '#' || strings.HasPrefix(strings.TrimSpace(line), "{{") {
			continue
		}
		if indent := len(line) - len(rest); indent-1 <= top {
			top, keys[strings.Trim(key, `"' `)] = min(top, indent), nil
		}
	}
	if start := strings.TrimSpace(source); strings.HasPrefix(start, "{") && !strings.Contains(start, "\n") {
		return strings.Contains(start, "apiVersion") && strings.Contains(start, "kind")
	}
	return IsManifest(keys) || joinedIdentity.MatchString(source)
}

// joinedIdentity matches apiVersion and kind that have lost the line break between them.
var joinedIdentity = regexp.MustCompile(`(?m)^(?:apiVersion: \S+ ?kind: |kind: \S+ ?apiVersion: )`)

// MayHoldManifests reports whether a file of the class, with a text, is one whose documents are checked as objects.
func (class Class) MayHoldManifests(content string) bool {
	return class.Standing == files.Member && class.Role != Input && class.Role < BuildFile && (class.Role == Patch || MayBeManifest(content))
}
