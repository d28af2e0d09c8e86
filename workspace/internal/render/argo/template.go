package argo

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// A generated is an Application that a set makes.
type generated struct {
	gitops.Declaration
	mayNotExist bool
}

// generate returns the Applications of a set. A string that cannot be filled in stays, as a placeholder.
func generate(c *query.Ctx, checkout files.Checkout, set gitops.Declaration) (apps []generated) {
	spec := schema.Get[schema.Object](set.Manifest, "spec")
	if patch := schema.Get[string](spec, "templatePatch"); strings.Contains(patch, "source") {
		return nil // what it builds is not known
	}
	g := generator{c, checkout, spec["goTemplate"] == true}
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
			apps = append(apps, generated{gitops.Declare(gitops.WithManifest(o, filled)), all[j].mayNotExist})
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
		if member != "" {
			kept[key] = withoutEmpty(member)
		}
	}
	return kept
}

var tag = regexp.MustCompile(`\{\{(.*?)\}\}`)

// fill returns a template once for each set of parameters, or nothing if that takes too long.
func (g generator) fill(manifest schema.Object, all []parameters) (filled []schema.Object) {
	values := make([]schema.Object, len(all))
	for i, p := range all {
		values[i] = p.values
	}
	if g.goTemplate {
		request, _ := json.Marshal(goRequest{manifest, values}) // it came from JSON
		_ = kubejson.Unmarshal(goTemplates.Get(g.c, query.Stamp(string(request)), func(c *query.Ctx) []byte { return runGoTemplate(c, request) }), &filled)
		return filled
	}
	for _, one := range values {
		flat := flattened(one)
		filled = append(filled, eachString(manifest, func(text string) string {
			return tag.ReplaceAllStringFunc(text, func(written string) string {
				if value, isSet := flat[strings.Trim(written, "{} ")]; isSet {
					return value
				}
				return written
			})
		}))
	}
	return filled
}

func eachString(manifest schema.Object, change func(string) string) schema.Object {
	changed := runtime.DeepCopyJSON(manifest)
	schema.Walk(manifest, func(at schema.Path, value any) {
		if text, _ := value.(string); strings.Contains(text, "{{") {
			at.Set(changed, change(text))
		}
	})
	return changed
}

type goRequest struct {
	Manifest schema.Object
	Values   []schema.Object
}

var goTemplates = query.DefinePart[uint64, []byte]("argo.goTemplates")

func runGoTemplate(c *query.Ctx, request []byte) []byte {
	const timeLimit = 10 * time.Second
	filled, err := goTemplateJob.Run(c.Context(), request, timeLimit)
	if err != nil {
		c.Volatile()
	}
	return filled
}

// functions lacks those that read the clock, the environment or the network, and Argo CD's own but one.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.HermeticTxtFuncMap()
	all["normalize"] = normalized
	return all
})

// goTemplateJob runs in a worker, since a template can loop for ever.
var goTemplateJob = worker.Define("argo.goTemplate", func(encoded []byte) []byte {
	var request goRequest
	_ = json.Unmarshal(encoded, &request) // the caller has encoded it
	var filled []schema.Object
	for _, values := range request.Values {
		filled = append(filled, eachString(request.Manifest, func(text string) string {
			var out bytes.Buffer
			t, err := template.New("").Funcs(functions()).Option("missingkey=error").Parse(text)
			if err != nil || t.Execute(&out, values) != nil {
				return text
			}
			return out.String()
		}))
	}
	encoded, _ = json.Marshal(filled) // it came from JSON
	return encoded
})

// A templateMap leads back from a generated Application to its set's template, or to the one parameter that a string has.
type templateMap struct {
	set      gitops.Declaration
	template source
	written  map[string]document.Place
}

var firstKey = regexp.MustCompile(`^[\s.-]*([\w-]+)`)

// Locate implements [render.SourceMap].
func (m templateMap) Locate(c *query.Ctx, _ any, p schema.Problem) (cause, base document.Place) {
	base = m.template.placeOf(p.Path...)
	cause, text := base, schema.Get[string](m.template.value, p.Path...)
	if tags := tag.FindAllStringSubmatch(text, -1); len(tags) == 1 && !strings.Contains(text, "\n") {
		if key := firstKey.FindStringSubmatch(tags[0][1]); key != nil && m.written[key[1]].File != "" {
			cause = m.written[key[1]]
		}
	}
	return m.set.Resolve(c, cause), m.set.Resolve(c, base)
}

// Secrets implements [render.SourceMap].
func (m templateMap) Secrets() *secret.Texts { return m.set.Secrets() }
