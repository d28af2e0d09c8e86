package argo

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A generated is an Application that a set makes.
type generated struct {
	gitops.Declaration
	mayNotExist bool
	refusal     *schema.Problem
}

// generate returns the Applications of a set. A string that cannot be filled in stays, as a placeholder.
func generate(c *query.Ctx, checkout files.Checkout, set gitops.Declaration) (apps []generated) {
	spec := schema.Get[schema.Object](set.Manifest, "spec")
	if patch := schema.Get[string](spec, "templatePatch"); strings.Contains(patch, "source") {
		return nil // what it builds is not known
	}
	g := generator{c, checkout, spec["goTemplate"] == true, slices.Contains(schema.Get[[]any](spec, "goTemplateOptions"), any(strictOption))}
	named := map[string]bool{}
	for i, written := range schema.Get[[]any](spec, "generators") {
		at := schema.Path{"spec", "generators", i}
		layers := []layer{{gitops.Declared.Child("spec", "template"), spec["template"]}}
		for _, key := range []string{"list", "git", "matrix"} {
			if own := schema.Get[any](written, key, "template"); own != nil {
				layers = append(layers, layer{gitops.Declared.Child(at.Child(key, "template")...), own})
			}
		}
		manifest := schema.Object{"apiVersion": set.Manifest["apiVersion"], "kind": applicationKind.Kind}
		for _, l := range layers {
			manifest = schema.Get[schema.Object](overlaid(manifest, withoutEmpty(l.value)))
		}
		all := g.run(set.Manifest, at)
		for j, filled := range g.fill(manifest, all) {
			o := &render.Object{Origin: set.Origin, SourceMap: templateMap{set, source{manifest, layers}, all[j].written}}
			app := generated{gitops.Declare(gitops.WithManifest(o, filled.Manifest)), all[j].mayNotExist, filled.Refusal}
			if name := document.IdentityOf(filled.Manifest).Name; !app.mayNotExist && name != "" && !unknown.HasPlaceholder(name) && spec["templatePatch"] == nil {
				if named[name] {
					app.refusal = new(schema.Errorf(schema.CodeDuplicateValue, schema.Path{"metadata", "name"}, "the set makes several Applications named %s", schema.Quote(name)))
				}
				named[name] = true
			}
			apps = append(apps, app)
		}
	}
	return apps
}

// withoutEmpty leaves out the empty strings with which a generator's template meets its schema.
func withoutEmpty(value any) any {
	mapping, isMapping := value.(schema.Object)
	if !isMapping {
		return value
	}
	kept := schema.Object{}
	for key, member := range mapping {
		if key == "valuesObject" { // an empty string here overrides the chart's default
			kept[key] = member
		} else if member != "" {
			kept[key] = withoutEmpty(member)
		}
	}
	return kept
}

var tag = regexp.MustCompile(`\{\{(.*?)\}\}`)

// A filling is a template with one set of parameters in it.
type filling struct {
	Manifest schema.Object
	Refusal  *schema.Problem
}

// fill returns a template once for each set of parameters, or nothing if that takes too long.
func (g generator) fill(manifest schema.Object, all []parameters) (filled []filling) {
	if g.goTemplate {
		return g.fillGoTemplate(manifest, all)
	}
	for _, p := range all {
		flat := flattened(p.values)
		filled = append(filled, filling{Manifest: eachString(manifest, func(_ schema.Path, text string) string {
			return tag.ReplaceAllStringFunc(text, func(written string) string {
				if value, isSet := flat[strings.Trim(written, "{} ")]; isSet {
					return value
				}
				return written
			})
		})})
	}
	return filled
}

func eachString(manifest schema.Object, change func(schema.Path, string) string) schema.Object {
	changed := runtime.DeepCopyJSON(manifest)
	schema.Walk(manifest, func(at schema.Path, value any) {
		if text, _ := value.(string); strings.Contains(text, "{{") {
			at.Set(changed, change(at, text))
		}
	})
	return changed
}

// A templateMap leads back from a generated Application to its set's template, or to the one parameter that a string has.
type templateMap struct {
	set      gitops.Declaration
	template source
	written  map[string]document.Place
}

var firstKey = regexp.MustCompile(`^[\s.-]*([\w-]+)`)

// Locate implements [render.SourceMap].
func (m templateMap) Locate(c *query.Ctx, object any, p schema.Problem) (cause, base document.Place) {
	base = m.template.placeOf(p.Path...)
	cause, text := base, schema.Get[string](m.template.value, p.Path...)
	isFilled := schema.Get[string](object, p.Path...) != text
	if tags := tag.FindAllStringSubmatch(text, -1); isFilled && len(tags) == 1 && !strings.Contains(text, "\n") {
		if key := firstKey.FindStringSubmatch(tags[0][1]); key != nil && m.written[key[1]].File != "" {
			cause = m.written[key[1]]
		}
	}
	return m.set.Resolve(c, cause), m.set.Resolve(c, base)
}

// Secrets implements [render.SourceMap].
func (m templateMap) Secrets() *secret.Texts { return m.set.Secrets() }
