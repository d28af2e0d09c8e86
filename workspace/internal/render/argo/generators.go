package argo

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// parameters are what a generator gives for one Application.
type parameters struct {
	values schema.Object
	// written says where the values are, by their first keys. A place may start at [gitops.Declared], which is the set.
	written map[string]document.Place
	// mayNotExist means that only a cluster knows whether there is such an Application.
	mayNotExist bool
}

// A generator is one of an ApplicationSet's.
type generator struct {
	c          *query.Ctx
	checkout   files.Checkout
	goTemplate bool
	// strict means that a Go template fails on a missing parameter.
	strict bool
}

// run returns the parameters of the generator at a path of a set. One that needs a cluster or a service gives one set, of nothing.
func (g generator) run(set schema.Object, at schema.Path) []parameters {
	var found []parameters
	switch spec := schema.Get[schema.Object](set, at...); {
	case spec["list"] != nil:
		for i, element := range schema.Get[[]any](spec, "list", "elements") {
			found = append(found, writtenAt(gitops.Declared.Child(at.Child("list", "elements", i)...), schema.Get[schema.Object](element)))
		}
	case spec["git"] != nil:
		found = g.git(schema.Get[schema.Object](spec, "git"))
	case spec["matrix"] != nil:
		found = g.matrix(set, at.Child("matrix", "generators"))
	default:
		return []parameters{{mayNotExist: true}}
	}
	return selected(found, schema.Get[schema.Object](set, at.Child("selector")...))
}

func writtenAt(place document.Place, values schema.Object) parameters {
	p := parameters{values: maps.Clone(values), written: map[string]document.Place{}}
	for key := range values {
		p.written[key] = place.Child(key)
	}
	return p
}

// matrix combines two generators, of which the second may use the parameters of the first.
func (g generator) matrix(set schema.Object, at schema.Path) (all []parameters) {
	first, set, written := g.run(set, at.Child(0)), runtime.DeepCopyJSON(set), schema.Get[schema.Object](set, at.Child(1)...)
	for i, second := range g.fill(written, first) {
		at.Child(1).Set(set, second.Manifest)
		for _, b := range g.run(set, at.Child(1)) {
			a := first[i]
			if len(all) == maxApplications {
				return all
			}
			both := parameters{schema.Get[schema.Object](overlaid(b.values, a.values)), map[string]document.Place{}, a.mayNotExist || b.mayNotExist}
			maps.Copy(both.written, b.written)
			maps.Copy(both.written, a.written)
			all = append(all, both)
		}
	}
	return all
}

func selected(all []parameters, written schema.Object) []parameters {
	var decoded metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(written, &decoded) != nil {
		return nil
	}
	// Argo CD takes values that no label may have, such as URLs.
	wanted := labels.SelectorFromValidatedSet(decoded.MatchLabels)
	expressions, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: decoded.MatchExpressions})
	for i := range all {
		all[i].mayNotExist = all[i].mayNotExist || err != nil
	}
	return slices.DeleteFunc(all, func(p parameters) bool {
		values := labels.Set(flattened(p.values))
		return !wanted.Matches(values) || err == nil && !expressions.Matches(values)
	})
}

// flattened returns each scalar by its keys and indices, joined with dots.
func flattened(values schema.Object) map[string]string {
	flat := map[string]string{}
	schema.Walk(values, func(at schema.Path, value any) {
		if typ := schema.TypeOf(value); typ != "object" && typ != "array" {
			steps := make([]string, len(at))
			for i, step := range at {
				steps[i] = fmt.Sprint(step)
			}
			flat[strings.Join(steps, ".")] = fmt.Sprint(value)
		}
	})
	return flat
}

// git gives the folders or the files of this repository that a generator names.
func (g generator) git(spec schema.Object) (found []parameters) {
	if gitops.KinshipOf(g.checkout, schema.Get[string](spec, "repoURL"), schema.Get[string](spec, "revision")) == gitops.Foreign {
		return nil
	}
	var paths, folders []string
	for _, file := range files.Listing.Get(g.c, query.Whole) {
		names, _ := files.Names(g.checkout.Top, file)
		paths = append(paths, strings.Join(names, "/"))
		for i := 1; i < len(names) && !strings.HasPrefix(names[i-1], "."); i++ {
			folders = append(folders, strings.Join(names[:i], "/"))
		}
	}
	slices.Sort(folders)
	for _, folder := range matching(slices.Compact(folders), spec["directories"], folderMatcher) {
		found = append(found, g.withPath(parameters{}, spec, folder, ""))
	}
	for _, file := range matching(paths, spec["files"], fileMatcher) {
		place := document.Place{File: gitops.Join(g.checkout.Top, file)}
		_, item, _ := document.Open(g.c, place.File).Find(document.Identity{})
		list, isList := item.Value.([]any)
		if !isList {
			found = append(found, g.withPath(writtenAt(place, schema.Get[schema.Object](item.Value)), spec, path.Dir(file), path.Base(file)))
		}
		for i, element := range list {
			found = append(found, g.withPath(writtenAt(place.Child(i), schema.Get[schema.Object](element)), spec, path.Dir(file), path.Base(file)))
		}
	}
	return found
}

func folderMatcher(pattern string) func(string) bool {
	return func(folder string) bool {
		matches, _ := path.Match(pattern, folder) // a bad pattern matches nothing
		return matches
	}
}

// fileMatcher lets * cross folders, as git does for Argo CD.
func fileMatcher(pattern string) func(string) bool {
	compiled, err := glob.Compile(pattern)
	return func(file string) bool { return err == nil && compiled.Match(file) }
}

// matching returns the paths that an entry names and none excludes.
func matching(paths []string, entries any, matcher func(pattern string) func(string) bool) []string {
	var including, excluding []func(string) bool
	for _, entry := range schema.Get[[]any](entries) {
		if matches := matcher(schema.Get[string](entry, "path")); schema.Get[bool](entry, "exclude") {
			excluding = append(excluding, matches)
		} else {
			including = append(including, matches)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		names := func(matches func(string) bool) bool { return matches(path) }
		return !slices.ContainsFunc(including, names) || slices.ContainsFunc(excluding, names)
	})
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

func normalized(name string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-.")
}

// withPath adds what a git generator says of a folder, or of a file in it, and the generator's own values.
func (g generator) withPath(p parameters, spec schema.Object, folder, file string) parameters {
	about := schema.Object{"basename": path.Base(folder), "basenameNormalized": normalized(path.Base(folder))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, normalized(file)
	}
	var segments []any
	for segment := range strings.SplitSeq(folder, "/") {
		segments = append(segments, segment)
	}
	added := schema.Object{"path": about}
	if g.goTemplate {
		about["path"], about["segments"] = folder, segments
	} else {
		added["path"] = folder
		for key, value := range about {
			added["path."+key] = value
		}
		for i, segment := range segments {
			added[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if prefix := schema.Get[string](spec, "pathParamPrefix"); prefix != "" {
		added = schema.Object{prefix: added}
	}
	for key, value := range schema.Get[schema.Object](spec, "values") {
		if !unknown.HasPlaceholder(fmt.Sprint(value)) { // others stay unknown
			added["values"] = overlaid(added["values"], schema.Object{key: value})
		}
	}
	p.values = schema.Get[schema.Object](overlaid(p.values, added))
	return p
}
