package classify

import (
	"regexp"

	"path/filepath"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// An AimedPatch is YAML that changes other objects: parts of objects, or the operations of a JSON patch.
type AimedPatch struct {
	// Place is a whole file, or else the string that holds the patch.
	document.Place
	// Target is nil if the patch names its own objects.
	Target *Target
}

// A Target picks objects by regular expressions. An empty one matches all.
type Target struct{ Group, Version, Kind, Name string }

// Takes reports whether objects of a kind may be picked.
func (t *Target) Takes(gvk schema.GVK) bool {
	return MatchesPattern(t.Group, gvk.Group) && MatchesPattern(t.Version, gvk.Version) && MatchesPattern(t.Kind, gvk.Kind)
}

// TakesName reports whether an object of a name may be picked.
func (t *Target) TakesName(name string) bool { return MatchesPattern(t.Name, name) }

// MatchesPattern reports whether all of a text matches a pattern of a target.
func MatchesPattern(pattern, text string) bool {
	if pattern == "" || pattern == text {
		return true
	}
	if regexp.QuoteMeta(pattern) == pattern { // most are plain names, and need no compiling
		return false
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // the build reports a bad pattern
	return matched
}

// Patches returns the patches of all build files.
func Patches(c *query.Ctx) (patches []AimedPatch) {
	for _, path := range Files(c) {
		if format := Of.Get(c, path).Format(c); format != nil && format.Patches != nil {
			patches = append(patches, format.Patches(c, path)...)
		}
	}
	return patches
}

func inPatchFolder(path string) bool {
	folder, _ := files.Split(path)
	return filepath.Base(folder) == "patches" || filepath.Base(folder) == "patch"
}
