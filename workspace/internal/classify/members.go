package classify

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// Adopted gives, in order, the members that the scan passes over but a tool
// reads, such as a listed resource that git ignores. They are checked like any other.
var Adopted = query.Define("classify.adopted", func(c *query.Ctx, _ query.All) (paths []string) {
	for _, tool := range Installed.Get(c) {
		for _, path := range tool.Sources(c) {
			if !files.IsListed.Get(c, path) && files.StandingOf.Get(c, path) == files.Member {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}).Stamped(query.StampOf)

// Files returns the paths of the listed and the adopted files, in order.
func Files(c *query.Ctx) []string {
	return merged(files.Listing.Get(c, query.Whole), Adopted.Get(c, query.Whole))
}

// FilesIn returns those of [Files] that are in a folder, and not below it. It rests on all files, so it is for probes.
func FilesIn(c *query.Ctx, folder string) []string { return byFolder.Get(c, query.Whole)[folder] }

var byFolder = query.Define("classify.byFolder", func(c *query.Ctx, _ query.All) map[string][]string {
	all := map[string][]string{}
	for _, path := range Files(c) {
		folder, _ := files.Split(path)
		all[folder] = append(all[folder], path)
	}
	return all
})

// Matching returns those of [Files] that pass the filter of a name.
func Matching(c *query.Ctx, filter string) []string {
	adopted := slices.DeleteFunc(slices.Clone(Adopted.Get(c, query.Whole)), func(path string) bool { return !files.Matches(c, path, filter) })
	return merged(files.Matching.Get(c, filter), adopted)
}

func merged(listed, adopted []string) []string {
	if len(adopted) == 0 {
		return listed
	}
	return slices.Sorted(slices.Values(slices.Concat(listed, adopted)))
}

// Members divides the files that are checked into those at or below the named paths, and the rest.
func Members(c *query.Ctx, named []string) (inside, outside []string) {
	for _, path := range Files(c) {
		switch {
		case files.StandingOf.Get(c, path) != files.Member:
		case slices.ContainsFunc(named, func(folder string) bool { return files.Within(folder, path) }):
			inside = append(inside, path)
		default:
			outside = append(outside, path)
		}
	}
	return inside, outside
}

// Mentioning returns those of some files whose text has the name of one of the kinds.
func Mentioning(c *query.Ctx, paths []string, kinds []schema.GroupKind) []string {
	if len(kinds) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		content, _ := files.Text(c, path) // an unreadable file mentions nothing
		return !Mentions(content, kinds)
	})
}

// Mentions reports whether a text has the name of one of the kinds.
func Mentions(content string, kinds []schema.GroupKind) bool {
	return slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool { return strings.Contains(content, kind.Kind) })
}
