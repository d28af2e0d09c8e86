package admission

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
)

// listedPaths gives those of the setting.
var listedPaths = query.DefineProbe("admission.listedPaths", func(c *query.Ctx, _ query.All) []string {
	return files.Absolute(files.Root(c), given.Settings.Get(c).Policies)
}, query.StampOf)

func isListed(c *query.Ctx, path string) bool {
	return slices.ContainsFunc(listedPaths.Get(c, query.Whole), func(listed string) bool { return files.Within(listed, path) })
}

// A group is a cluster, a build or a folder. The zero group is what the setting lists.
type group struct {
	render.Group
	Folder string
}

// A search is for the objects of a kind in a group, or without one for its policies and Namespaces.
type search struct {
	Group group
	Kind  schema.GroupKind
}

var sourcesOf = query.DefineProbe("admission.sourcesOf", func(c *query.Ctx, s search) (sources []source) {
	var paths []string
	var roots []render.Root
	deployed := render.Current(c)
	switch {
	case s.Group.Folder != "":
		paths = classify.FilesIn(c, s.Group.Folder)
	case s.Group != group{}:
		roots = render.SureRoots.Get(c, s.Group.Group)
	case len(listedPaths.Get(c, query.Whole)) > 0:
		paths = slices.DeleteFunc(slices.Clone(classify.Files(c)), func(path string) bool { return !isListed(c, path) })
		roots, sources = slices.DeleteFunc(deployed.Roots(c, paths), deployed.Supersedes), listedBases(c, deployed, s.Kind)
	}
	for _, root := range roots {
		sources = append(sources, source{Root: root, Kind: s.Kind})
	}
	for _, path := range paths {
		if from := (source{File: path, Kind: s.Kind}); from.mayHaveAny(c) && isAsWritten(c, deployed, path) {
			sources = append(sources, from)
		}
	}
	return sources
}, query.StampOf)

// listedBases returns the listed folders that are only built as parts of others.
func listedBases(c *query.Ctx, deployed *render.Deployed, kind schema.GroupKind) (sources []source) {
	for _, finder := range render.Finders.Get(c) {
		bases, ok := finder.(render.BaseFinder)
		if !ok {
			continue
		}
		for _, folder := range listedPaths.Get(c, query.Whole) {
			if root, ok := bases.BaseIn(c, folder); ok && deployed.Use(root.File).Role != classify.BuildFile {
				sources = append(sources, source{Root: root, Kind: kind, IsBase: true})
			}
		}
	}
	return sources
}

func (s source) mayHaveAny(c *query.Ctx) bool {
	if s.Kind.Empty() {
		return files.Matches(c, s.File, filterName)
	}
	return mayHave.Get(c, s)
}

var mayHave = query.Define("admission.mayHave", func(c *query.Ctx, from source) bool {
	content, _ := files.Text(c, from.File) // an unreadable file has nothing
	return from.mayBeIn(content)
}).Saved().Stamped(query.BoolStamp)

// isAsWritten reports whether a file's objects count without a build.
func isAsWritten(c *query.Ctx, deployed *render.Deployed, path string) bool {
	switch class := classify.Of.Get(c, path); {
	case classify.IsUnderTest(c, path) && !isListedAsReal(c, path):
		return false
	case class.Standing == files.Member:
		return class.IsLoose() && deployed.Use(path).Role <= classify.Beside && !deployed.Applies(path)
	default: // nothing builds it here
		return isListed(c, path) && !class.InChart && !class.IsPatch() && !class.Fixture
	}
}

var sampleFolders = []string{"samples", "examples", "test", "tests", "testdata"}

// isListedAsReal reports whether a file is listed, and not only with a folder of samples that lies below what is.
func isListedAsReal(c *query.Ctx, path string) bool {
	return slices.ContainsFunc(listedPaths.Get(c, query.Whole), func(listed string) bool {
		names, isBelow := files.Names(listed, path)
		return isBelow && !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(sampleFolders, name) })
	})
}

// found gives the entries of a group, each once. Those that have one identity and differ are uncertain.
var found = query.Define("admission.found", func(c *query.Ctx, s search) *catalog {
	sources := sourcesOf.Get(c, s)
	bySource := make([][]*entry, len(sources))
	c.Each(len(sources), func(i int) { bySource[i] = entriesOf.Get(c, sources[i]) })
	all := &catalog{byID: map[identity][]*entry{}}
	for i, from := range sources {
		for _, e := range bySource[i] {
			e = new(*e)
			e.IsListed = isListed(c, e.Parts[0].File) || isListed(c, from.Root.File)
			if !e.IsListed && s.Group == (group{}) || from.IsBase && isListed(c, e.Parts[0].File) {
				continue
			} else if e.Fault != "" {
				all.faulty = append(all.faulty, e)
			} else if !slices.ContainsFunc(all.byID[e.ID], e.isAs) {
				all.entries, all.byID[e.ID] = append(all.entries, e), append(all.byID[e.ID], e)
			}
		}
	}
	for _, e := range all.entries {
		e.IsUncertain = e.IsUncertain || len(all.byID[e.ID]) > 1
	}
	return all
}).Stamped(func(all *catalog) uint64 { return stampOfEntries(slices.Concat(all.entries, all.faulty)) })

// A catalog is what a search has found.
type catalog struct {
	entries, faulty []*entry
	byID            map[identity][]*entry
}

func (e *entry) isAs(other *entry) bool { return e.Stamp == other.Stamp }

// changesOf returns the entries that are in force for a group in place of the listed ones of their identities, or beside them.
func changesOf(c *query.Ctx, where group, kind schema.GroupKind) (changes []*entry) {
	if where == (group{}) {
		return nil
	}
	listed := found.Get(c, search{Kind: kind}).byID
	for _, own := range found.Get(c, search{where, kind}).entries {
		rivals, e := listed[own.ID], *own
		isVariant := slices.ContainsFunc(rivals, func(rival *entry) bool { return rival.isAs(own) || rival.Parts[0].File == own.Parts[0].File })
		switch {
		case len(rivals) == 1 && rivals[0].isAs(own) && !own.IsUncertain:
			continue
		case isVariant:
			e.IsListed = true
		case len(rivals) > 0 && !own.IsListed: // neither may overrule the other unseen
			rival := *rivals[0]
			e.IsUncertain, rival.IsUncertain, changes = true, true, append(changes, &rival)
		}
		changes = append(changes, &e)
	}
	return changes
}

// inForce returns the objects of a kind for a group, or without one its policies and Namespaces.
func inForce(c *query.Ctx, where group, kind schema.GroupKind) []*entry {
	return changed(found.Get(c, search{Kind: kind}).entries, changesOf(c, where, kind))
}

// changed returns some entries with changes.
func changed(entries, changes []*entry) []*entry {
	isChanged := map[identity]bool{}
	for _, e := range changes {
		isChanged[e.ID] = true
	}
	return append(slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return isChanged[e.ID] }), changes...)
}
