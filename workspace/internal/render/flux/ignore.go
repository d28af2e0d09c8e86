package flux

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// ignoreFiles gives those of the workspace, each before the ones below it.
var ignoreFiles = query.DefineProbe("flux.ignoreFiles", func(c *query.Ctx, _ query.All) []string {
	paths := slices.DeleteFunc(files.Matching.Get(c, name), func(path string) bool { return !isIgnoreFile(path) })
	slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) })
	return paths
}, query.StampOf)

// absences returns a function that says why a path is not in the artifact, or "".
func (a artifact) absences(c *query.Ctx) func(path string, isDir bool) string {
	var patterns []gitignore.Pattern
	for _, file := range ignoreFiles.Get(c, query.Whole) {
		if domain, isInside := files.Names(a.Root, filepath.Dir(file)); isInside {
			content, _ := files.Text(c, file) // an unreadable file ignores nothing
			patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(content), domain)...)
		}
	}
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(a.Ignore), nil)...)
	matcher, cause := sourceignore.NewDefaultMatcher(nil, nil), "by default it leaves out pictures, archives and the files of CI systems"
	if len(patterns) > 0 {
		matcher, cause = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...)), ".sourceignore or the source's ignore names it"
	}
	return func(path string, isDir bool) string {
		switch names, isInside := files.Names(a.Root, path); {
		case !isInside && !a.HasMore:
			return "is outside the source, and Flux has only that"
		case isInside && a.IsGit && !isDir && matcher.Match(names, false): // Flux picks files, and a folder may keep some
			return "is not among the files that Flux takes from git: " + cause
		}
		return ""
	}
}
