package flux

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render/gitops"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A valuesSource is an entry of valuesFrom.
type valuesSource struct {
	Text            string
	At              document.Place
	Unknown, Secret bool
}

func (r *release) findValues(c *query.Ctx) {
	for i, entry := range schema.Get[[]any](r.chart.Spec, "valuesFrom") {
		id, key := referenceIn(r.Declaration, "", "valuesFrom", i), cmp.Or(schema.Get[string](entry, "valuesKey"), "values.yaml")
		from := valuesSource{Unknown: true, Secret: id.Kind == "Secret"}
		if d, found := r.cluster.find(c, id); found {
			at := r.other(d)
			for _, field := range []string{"data", "stringData"} {
				if text, has := schema.Get[any](d.Manifest, field, key).(string); has {
					from.Text, from.At, from.Unknown = text, at.Child(field, key), unknown.IsEncrypted(text)
				}
			}
			if from.Secret && from.At.Path.HasPrefix("data") && !from.Unknown {
				decoded, err := base64.StdEncoding.DecodeString(from.Text)
				from.Text, from.Unknown = string(decoded), err != nil
			} else if !from.Unknown {
				from.At.Inner = schema.Path{}
			}
			if file := d.PlaceOf(c, from.At.Path).File; !from.Unknown && file != d.Origin.File { // a generator has read it
				r.consulted = append(r.consulted, file)
			}
		}
		r.chart.From = append(r.chart.From, from)
	}
}

// release returns what helm-controller gives to Helm.
func (s chartSettings) release(c *query.Ctx) helm.Release {
	r := helm.Release{
		Chart: s.Dir, At: s.TemplateAt.Child("chart"), Open: s.Open,
		Name: s.Name, NameAt: gitops.Declared.Child("metadata", "name"), Namespace: s.Namespace, NamespaceAt: gitops.Declared.Child("metadata", "namespace"),
		WithCRDs:    schema.Get[string](s.Spec, "install", "crds") != "Skip" && !schema.Get[bool](s.Spec, "install", "skipCRDs"),
		SkipsSchema: schema.Get[bool](s.Spec, "install", "disableSchemaValidation"),
		SkipsTests:  !schema.Get[bool](s.Spec, "test", "enable"),
	}
	if s.Pin != nil {
		r.At = gitops.Declared.Child(s.NamedAt...)
		r.UsePin(c, *s.Pin)
	}
	if s.Spec["releaseName"] != nil {
		r.NameAt = inSpec.Child("releaseName")
	}
	if s.Spec["targetNamespace"] != nil {
		r.NamespaceAt = inSpec.Child("targetNamespace")
	}
	for i, written := range schema.Get[[]any](s.Template, "valuesFiles") {
		r.WithoutDefaults = true
		if path := gitops.Join(s.Top, fmt.Sprint(written)); s.Template["ignoreMissingValuesFiles"] != true || files.Stat.Get(c, path).Exists() {
			r.AddFile(c, path, s.TemplateAt.Child("valuesFiles", i))
		}
	}
	var clashes []string
	for i, from := range s.From {
		entry := schema.Get[schema.Object](s.Spec, "valuesFrom", i)
		target := schema.Get[string](entry, "targetPath")
		switch {
		case from.Unknown:
			r.AddUnknown(target)
		case target == "":
			r.AddText(from.Text, from.At, from.Secret)
		default:
			unquoted := from.Text
			for _, quote := range []string{`"`, `'`} {
				if strings.HasPrefix(from.Text, quote) && strings.HasSuffix(from.Text, quote) {
					unquoted = strings.Trim(from.Text, `"'`)
				}
			}
			from.At.Inner = nil
			r.Assign(helm.Assignment{Key: target, Value: unquoted, AsString: unquoted != from.Text, Literal: entry["literal"] == true, IsSecret: from.Secret}, from.At)
		}
		if target != "" && schema.Get[any](s.Spec["values"], helm.Dotted(target)...) != nil {
			clashes = append(clashes, target)
		}
	}
	r.AddObject(s.Spec["values"], inSpec.Child("values"))
	for _, target := range clashes { // which of the two wins depends on the entries before
		r.AddUnknown(target)
	}
	return r
}
