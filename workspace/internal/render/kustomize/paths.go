package kustomize

import (
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// isKustomizationFile reports whether a path has one of the names that kustomize looks for in a folder.
func isKustomizationFile(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomizationsIn returns the files in a folder that kustomize would take for its kustomization.
func kustomizationsIn(c *query.Ctx, dir string) (paths []string) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(dir, name)
		if info := files.Stat.Get(c, path); info.Exists() && !info.IsDir {
			paths = append(paths, path)
		}
	}
	return paths
}

// A reference is a place that names a file or a folder.
type reference struct {
	Path schema.Path
	// Target is as written: relative to the kustomization's folder, unless it is absolute.
	Target string
	use    use
}

// use is what kustomize does with a reference.
type use int

const (
	asResource use = iota
	asComponent
	asPatch
	asPlugin
	asData
	asInlinePatch // Target is the text itself
	asInlinePlugin
)

func (u use) inline() bool { return u >= asInlinePatch }

// A site is where references are written. In its steps, * stands for each item of a list.
type site struct {
	steps string
	use   use
}

func (s site) path() (path schema.Path) {
	for step := range strings.SplitSeq(s.steps, ".") {
		if path = append(path, step); step == "*" {
			path[len(path)-1] = schema.Any
		}
	}
	return path
}

// kustomizationSites are in the order in which kustomize gets to them. It refuses a bare name under patches, but that is still a patch.
var kustomizationSites = []site{
	{"resources.*", asResource}, {"bases.*", asResource},
	{"openapi.path", asData}, {"configurations.*", asData}, {"crds.*", asData},
	{"configMapGenerator.*.files.*", asData}, {"configMapGenerator.*.envs.*", asData}, {"configMapGenerator.*.env", asData},
	{"secretGenerator.*.files.*", asData}, {"secretGenerator.*.envs.*", asData}, {"secretGenerator.*.env", asData},
	{"generators.*", asPlugin},
	{"components.*", asComponent},
	{"patchesStrategicMerge.*", asPatch},
	{"patches.*", asPatch}, {"patches.*.path", asPatch}, {"patches.*.patch", asInlinePatch},
	{"patchesJson6902.*.path", asPatch}, {"patchesJson6902.*.patch", asInlinePatch},
	{"replacements.*.path", asData},
	{"transformers.*", asPlugin}, {"validators.*", asPlugin},
}

// helmSites are read with their chart.
var helmSites = []site{{"helmCharts.*.valuesFile", asData}, {"helmCharts.*.additionalValuesFiles.*", asData}}

// pluginSites cover the configs of all built-in plugins.
var pluginSites = []site{
	{"path", asPatch}, {"paths.*", asPatch},
	{"patch", asInlinePatch}, {"patches", asInlinePatch}, {"jsonOp", asInlinePatch},
	{"files.*", asData}, {"envs.*", asData}, {"env", asData},
	{"replacements.*.path", asData}, {"targetFilePath", asData},
}

// pathsIn returns the local files and folders that a kustomization names. The value may be broken.
func pathsIn(value any) []reference {
	return slices.DeleteFunc(referencesIn(value, slices.Concat(kustomizationSites, helmSites)), reference.isNoFile)
}

func (r reference) isNoFile() bool { return r.use.inline() || isRemote(r.Target) }

func referencesIn(root any, sites []site) []reference {
	var found []reference
	var descend func(value any, at schema.Path, steps []string, u use)
	descend = func(value any, at schema.Path, steps []string, u use) {
		switch value := value.(type) {
		case string:
			if len(steps) == 0 && value != "" {
				found = append(found, newReference(at, value, u))
			}
		case []any:
			if len(steps) > 0 && steps[0] == "*" {
				for i, item := range value {
					descend(item, at.Child(i), steps[1:], u)
				}
			}
		case map[string]any:
			for _, key := range schema.SortedKeys(value) {
				// Kustomize decodes with encoding/json, which ignores case.
				if len(steps) > 0 && strings.EqualFold(key, steps[0]) {
					descend(value[key], at.Child(key), steps[1:], u)
				}
			}
		}
	}
	for _, s := range sites {
		descend(root, nil, strings.Split(s.steps, "."), s.use)
	}
	return found
}

func newReference(at schema.Path, text string, u use) reference {
	inList := at.Key() == ""
	isYAML := !isRemote(text) && (strings.Contains(text, "\n") || strings.Contains(text, ": ") || text[0] == '{')
	switch {
	case inList && strings.EqualFold(at.Parent().Key(), "files"):
		if _, path, hasKey := strings.Cut(text, "="); hasKey {
			text = path
		}
	case inList && isYAML && u == asPatch:
		u = asInlinePatch
	case isYAML && u == asPlugin:
		u = asInlinePlugin
	}
	return reference{Path: at, Target: text, use: u}
}

// repository matches at least all that kustomize would hand to git.
var repository = regexp.MustCompile(`(?is)^(git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@.*[/:]|github\.com[/:])`)

func isRemote(target string) bool {
	u, err := url.Parse(target)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") || repository.MatchString(target)
}

// in returns the path that r names, for a kustomization in dir.
func (r reference) in(dir string) string {
	if filepath.IsAbs(r.Target) {
		return filepath.Clean(r.Target)
	}
	return filepath.Join(dir, r.Target)
}

// relativeTo returns a path as it is written in a file.
func relativeTo(file, path string) string {
	relative, _ := filepath.Rel(filepath.Dir(file), path) // both are absolute
	return filepath.ToSlash(relative)
}

// FileIn returns the kustomization of a folder, or "".
func FileIn(c *query.Ctx, dir string) string { return append(kustomizationsIn(c, dir), "")[0] }
