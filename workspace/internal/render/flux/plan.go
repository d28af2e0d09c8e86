package flux

import (
	"path/filepath"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/kustomize"
)

// These are by [settings.buildKey], so clusters that build a folder alike share the work.
var (
	plans  = query.DefinePart[uint64, *kustomize.Plan]("flux.plans")
	builds = query.DefinePart[uint64, *render.Output]("flux.builds")
)

// editingFields are those of the spec that change the kustomization.
var editingFields = []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "components", "images"}

func (s settings) buildKey() uint64 {
	values := []any{s.Artifact, s.Spec["ignoreMissingComponents"], s.decrypts(), s.Certain}
	for _, field := range editingFields {
		values = append(values, s.Spec[field])
	}
	return gitops.Digest(values)
}

func (s settings) decrypts() bool { return s.Spec["decryption"] != nil || !s.Certain }

// alters reports whether what is applied may differ from what the folder builds.
func (s settings) alters() bool {
	return slices.ContainsFunc(slices.Concat(editingFields, []string{"postBuild", "commonMetadata"}), func(field string) bool { return s.Spec[field] != nil })
}

var inSpec = gitops.Declared.Child("spec")

func planOf(c *query.Ctx, s settings) *kustomize.Plan {
	return plans.Get(c, s.buildKey(), func(c *query.Ctx) *kustomize.Plan {
		absent := s.Artifact.absences(c)
		options := kustomize.Options{Dir: s.Artifact.Dir, Unrestricted: true, MayBeEmpty: true, Decrypts: s.decrypts(), Unfilled: !s.Certain, NoCharts: s.Certain, Absent: absent}
		hasKustomization := func(dir string) bool {
			file := kustomize.FileIn(c, dir)
			return file != "" && absent(file, false) == ""
		}
		if !hasKustomization(options.Dir) {
			options.Generated = new(inSpec.Child("path"))
		}
		options.Edit = func(e *kustomize.Editor) {
			if options.Generated != nil {
				listResources(c, e, options.Dir, absent, hasKustomization)
			}
			s.edit(c, e)
		}
		return kustomize.NewPlan(c, options)
	})
}

func buildOf(c *query.Ctx, s settings) *render.Output {
	return builds.Get(c, s.buildKey(), func(c *query.Ctx) *render.Output {
		output := planOf(c, s).Build(c)
		for i, fault := range output.Faults {
			if isNoManifest := fault.Unreadable == fault.At.File && gitops.Written.Get(c, fault.Unreadable).Others > 0; isNoManifest && kustomize.FileIn(c, s.Artifact.Dir) == "" {
				output.Faults[i].InRoot = true
				output.Faults[i].Message = "this is no manifest, and Flux applies every YAML file below a path without a kustomization; add one to " +
					files.Relative(c, s.Artifact.Dir) + ", or name this file in .sourceignore"
			}
		}
		return output
	})
}

// listResources lists every YAML file below a folder, and in place of its files each folder that has a kustomization.
func listResources(c *query.Ctx, e *kustomize.Editor, dir string, absent func(string, bool) string, hasKustomization func(dir string) bool) {
	if files.HasExcluded.Get(c, dir) {
		e.Lacks("the setting exclude leaves out some of its files")
	}
	paths := files.Below.Get(c, dir)
	// Flux walks the tree, so "a/b.yaml" comes before "a.yaml".
	slices.SortFunc(paths, func(a, b string) int {
		ours, _ := files.Names(dir, a)
		theirs, _ := files.Names(dir, b)
		return slices.Compare(ours, theirs)
	})
	listed := map[string]bool{}
	for _, path := range paths {
		resource, from := path, document.Place{File: path}
		folders := gitops.Ancestors(dir, filepath.Dir(path))
		if i := slices.IndexFunc(folders, hasKustomization); i >= 0 {
			resource, from = folders[i], inSpec.Child("path")
		} else if extension := filepath.Ext(path); extension != ".yaml" && extension != ".yml" || absent(path, false) != "" {
			continue
		}
		if relative, err := filepath.Rel(dir, resource); err == nil && !listed[resource] {
			listed[resource] = true
			e.Append("resources", "./"+filepath.ToSlash(relative), from)
		}
	}
}

// edit changes the kustomization as Flux's generator does.
func (s settings) edit(c *query.Ctx, e *kustomize.Editor) {
	for _, names := range [][2]string{{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}} {
		if text, isSet := s.Spec[names[0]].(string); isSet {
			e.Set(schema.Path{names[1]}, text, inSpec.Child(names[0]))
		}
	}
	e.AppendPatches(s.Spec["patches"], inSpec.Child("patches"))
	e.AppendComponents(c, s.Artifact.Dir, s.Spec, inSpec.Child("components"))
	for i, written := range schema.Get[[]any](s.Spec, "images") {
		image, from := kustomize.Strings(written, "name", "newName", "newTag", "digest"), inSpec.Child("images", i)
		at := e.Named("images", schema.Get[string](image, "name"))
		if at < 0 {
			e.Append("images", image, from)
			continue
		}
		for _, key := range []string{"newName", "newTag", "digest"} {
			if pinsAnother := image["newTag"] != nil || image["digest"] != nil; image[key] != nil || key != "newName" && pinsAnother {
				e.Set(schema.Path{"images", at, key}, image[key], from.Child(key))
			}
		}
	}
}
