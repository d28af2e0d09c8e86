package admission

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/policy"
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
		paths = slices.DeleteFunc(files.Below.Get(c, s.Group.Folder), func(path string) bool { return folderOf(path) != s.Group.Folder })
	case s.Group != group{}:
		roots = render.SureRoots.Get(c, s.Group.Group)
	default:
		paths = slices.DeleteFunc(slices.Clone(classify.Files(c)), func(path string) bool { return !isListed(c, path) })
		roots = deployed.Roots(c, paths)
	}
	for _, root := range roots {
		sources = append(sources, source{Root: root, Kind: s.Kind})
	}
	for _, path := range paths {
		if from := (source{File: path, Kind: s.Kind}); mayHave.Get(c, from) && isAsWritten(c, deployed, path, s.Group == group{}) {
			sources = append(sources, from)
		}
	}
	return sources
}, query.StampOf)

var mayHave = query.Define("admission.mayHave", func(c *query.Ctx, from source) bool {
	content, _ := files.Text(c, from.File) // an unreadable file has nothing
	return from.mayBeIn(content)
}).Saved().Stamped(query.BoolStamp)

// isAsWritten reports whether a file's objects count without a build. A test's constraint is there for that test, unless it is listed.
func isAsWritten(c *query.Ctx, deployed *render.Deployed, path string, isListed bool) bool {
	class := classify.Of.Get(c, path)
	if class.Standing == files.Library || class.Standing == files.Nested { // nothing builds it here
		return isListed && !class.InChart && !class.IsPatch() && !class.Fixture
	}
	return class.Standing == files.Member && class.IsLoose() && deployed.Use(path).Role <= classify.Beside && !deployed.Applies(path) && (isListed || !classify.IsUnderTest(c, path))
}

// found gives the entries of a group, each once. Those that have one identity and differ are uncertain.
var found = query.Define("admission.found", func(c *query.Ctx, s search) (entries []*entry) {
	sources := sourcesOf.Get(c, s)
	bySource := make([][]*entry, len(sources))
	c.Each(len(sources), func(i int) { bySource[i] = entriesOf.Get(c, sources[i]) })
	copies := map[identity][]*entry{}
	for i, from := range sources {
		for _, e := range bySource[i] {
			e = new(*e)
			e.IsListed = isListed(c, e.Parts[0].File) || isListed(c, from.Root.File)
			isSame := func(other *entry) bool { return other.Stamp == e.Stamp }
			if (e.IsListed || s.Group != group{}) && !slices.ContainsFunc(copies[e.identity], isSame) {
				entries, copies[e.identity] = append(entries, e), append(copies[e.identity], e)
			}
		}
	}
	for _, e := range entries {
		e.IsUncertain = e.IsUncertain || len(copies[e.identity]) > 1
	}
	return entries
}).Stamped(stampOfEntries)

// inForce returns the entries of a group, and the listed ones of which it has no copy.
func inForce(c *query.Ctx, where group, kind schema.GroupKind) []*entry {
	own, isOwn := found.Get(c, search{where, kind}), map[identity]bool{}
	if len(listedPaths.Get(c, query.Whole)) == 0 {
		return own
	}
	for _, e := range own {
		isOwn[e.identity] = true
	}
	// One that names no namespace may go to any.
	isLeftOut := func(e *entry) bool { return isOwn[e.identity] || e.Kind == limitRangeKind && e.Namespace == "" }
	return append(slices.DeleteFunc(slices.Clone(found.Get(c, search{Kind: kind})), isLeftOut), own...)
}

// A scope is what is in force for a group.
type scope struct {
	set policy.Set
	// entries go with the items of the set. nearby are the Namespaces and LimitRanges.
	entries, nearby []*entry
	reach           []reach
	// restrictsPods and hasLimits say whether any namespace has Pod Security, or a LimitRange.
	restrictsPods, hasLimits bool
}

var scopes = query.Define("admission.scopes", func(c *query.Ctx, where group) *scope {
	s := new(scope)
	for _, e := range inForce(c, where, schema.GroupKind{}) {
		if e.Kind == namespaceKind || e.Kind == limitRangeKind {
			s.nearby, s.restrictsPods, s.hasLimits = append(s.nearby, e), s.restrictsPods || e.RestrictsPods, s.hasLimits || e.Kind == limitRangeKind
		} else {
			s.entries, s.reach = append(s.entries, e), append(s.reach, reachOf(e)...)
		}
	}
	s.entries = append(s.entries, parametersOf(c, where, s.entries)...)
	for _, e := range s.entries {
		s.set.Items, s.set.Stamp = append(s.set.Items, e.Item), query.Stamp(s.set.Stamp, e.Stamp, e.IsUncertain)
	}
	return s
})

// parametersOf returns the objects that the bindings among some entries may name. A Secret's values must reach no message, so it is never one.
func parametersOf(c *query.Ctx, where group, entries []*entry) (parameters []*entry) {
	kinds := map[identity]schema.GroupKind{}
	for _, e := range entries {
		if e.Kind.Group == nativeGroup {
			kinds[e.identity] = schema.GVKOf(schema.Get[any](e.value(), "spec", "paramKind")).GroupKind()
		}
	}
	for _, binding := range entries {
		if binding.Kind.Group != nativeGroup {
			continue
		}
		spec := binding.value()["spec"]
		of := identity{Kind: schema.GroupKind{Group: nativeGroup, Kind: strings.TrimSuffix(binding.Kind.Kind, "Binding")}, Name: schema.Get[string](spec, "policyName")}
		if kinds[of].Kind == "" || kinds[of] == (schema.GroupKind{Kind: "Secret"}) {
			continue
		}
		for _, e := range inForce(c, where, kinds[of]) {
			isAdded := func(other *entry) bool { return other.Stamp == e.Stamp }
			if mayBeNamed(e, schema.Get[any](spec, "paramRef")) && !slices.ContainsFunc(parameters, isAdded) && !slices.ContainsFunc(entries, isAdded) {
				parameters = append(parameters, e)
			}
		}
	}
	return parameters
}

func mayBeNamed(e *entry, reference any) bool {
	if schema.Get[any](reference, "selector") == nil {
		return e.Name == schema.Get[string](reference, "name")
	}
	labels := schema.Get[schema.Object](e.value(), "metadata", "labels")
	for key, value := range schema.Get[schema.Object](reference, "selector", "matchLabels") {
		if labels[key] != value {
			return false
		}
	}
	return true
}

func (s *scope) isEmpty() bool { return s.reach == nil && !s.restrictsPods && !s.hasLimits }

// mayJudge leaves out the policies themselves, which the cluster has before they are in force.
func (s *scope) mayJudge(kind *schema.Kind, namespace string) bool {
	name := kind.GroupKind()
	if !kind.Namespaced {
		namespace = ""
	}
	switch {
	case isPolicy(name) && name != limitRangeKind:
		return false
	case runsPods(name) && (s.restrictsPods || s.hasLimits || s.reaches("", "Pod", "pods", namespace)):
		return true
	}
	return s.hasLimits && name == schema.GroupKind{Kind: "PersistentVolumeClaim"} || s.reaches(kind.Group, kind.Kind, kind.Plural, namespace)
}

func (s *scope) reaches(group, kind, plural, namespace string) bool {
	return slices.ContainsFunc(s.reach, func(r reach) bool { return r.has(group, kind, plural, namespace) })
}

// around returns the copies of a Namespace, and the LimitRanges in it.
func (s *scope) around(namespace string) (entries []*entry) {
	for _, e := range s.nearby {
		if e.Kind == namespaceKind && e.Name == namespace || e.Kind == limitRangeKind && e.Namespace == namespace {
			entries = append(entries, e)
		}
	}
	return entries
}
