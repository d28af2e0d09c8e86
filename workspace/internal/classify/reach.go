package classify

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

var (
	testFolders = []string{"testdata", "test-data", "fixtures", "test", "tests", "e2e", "hack"}
	// stages show that a folder named "test" beside them is one too.
	stages         = []string{"dev", "development", "staging", "stage", "prod", "production", "base"}
	exampleFolders = []string{"example", "examples"}
	// sharedFolders hold what the examples beside them have in common.
	sharedFolders = []string{"api", "apis", "base", "common", "crd", "crds", "definitions", "setup", "shared", "templates", "xrds"}
)

// ReachOf says where the templates of a file apply: those of test data only there, and those of an example not in the others.
func ReachOf(c *query.Ctx, path string) (reach schema.Reach) {
	if files.StandingOf.Get(c, path) == files.Library {
		return schema.Reach{}
	}
	asPrefix := func(folder string) string { return strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/" }
	folder := files.Root(c)
	names, _ := files.Names(folder, filepath.Dir(path))
	for i, name := range names {
		parent := folder
		folder = filepath.Join(parent, name)
		isStage := func(stage string) bool { return files.Stat.Get(c, filepath.Join(parent, stage)).IsDir }
		switch {
		case slices.Contains(testFolders, name) && (name != "test" || !slices.ContainsFunc(stages, isStage)):
			reach = schema.Reach{NotIn: asPrefix(files.Root(c)), ButIn: asPrefix(folder)} // the innermost counts
		case reach == schema.Reach{} && i > 0 && slices.Contains(exampleFolders, names[i-1]) && !slices.Contains(sharedFolders, name):
			return schema.Reach{NotIn: asPrefix(parent), ButIn: asPrefix(folder)}
		}
	}
	return reach
}
