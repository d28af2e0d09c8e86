package helm

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

// A Release is a chart, and all that a tool gives to Helm with it.
type Release struct {
	// isTest means that it has the values of a file in the chart's ci folder, so it is never upgraded.
	isTest bool

	// Chart is its folder, and At is where the release names it.
	Chart string
	At    document.Place
	// Name is invented if it is "". The places are where the two are written.
	Name, Namespace     string
	NameAt, NamespaceAt document.Place
	// KubeVersion is the cluster's if it is "". APIVersions add to the cluster's.
	KubeVersion string
	APIVersions []string
	// WithoutDefaults leaves out the chart's own values.yaml.
	WithoutDefaults, SkipsSchema, SkipsTests, SkipsHooks, WithCRDs bool
	// Open means that it may get values that are not known here.
	Open bool
	// Unfilled means that {{ }} in its values may be filled in before Helm sees them.
	Unfilled bool

	pins   []pin.Pin
	layers []layer
	faults []render.Fault
	// files are those of its values.
	files []string
}

// A layer is values from one place. Later layers win.
type layer struct {
	engine.Values
	at document.Place
	// hides, if not nil, is the path at and below which it sets values that are not known.
	hides    schema.Path
	isSecret bool
}

// Fail notes why Helm is never run.
func (r *Release) Fail(at document.Place, code schema.Code, format string, args ...any) {
	r.faults = append(r.faults, render.Fault{Problem: schema.Errorf(code, nil, format, args...), At: at})
}

// AddFile adds a file of values, which is named at a place.
func (r *Release) AddFile(c *query.Ctx, path string, named document.Place) {
	content, err := files.Text(c, path)
	switch r.files = append(r.files, path); {
	case err != nil && unknown.HasPlaceholder(path), !files.Within(files.Root(c), path) && (r.Chart == "" || !files.Within(r.Chart, path)), err == nil && strings.Contains(content, "ENC[AES256_GCM,"):
		r.AddUnknown("")
	case errors.Is(err, fs.ErrNotExist):
		r.Fail(named, schema.CodeMissingFile, "the values file %s does not exist", schema.Quote(pinned.Shown(c, path)))
	case err != nil:
		r.Fail(named, schema.CodeBuildFailed, "the values file %s cannot be read: %v", schema.Quote(pinned.Shown(c, path)), err)
	default:
		r.AddText(content, document.Place{File: path}, false)
	}
}

// AddText adds values as YAML. The place of a string has an empty Inner.
func (r *Release) AddText(text string, at document.Place, isSecret bool) {
	r.layers = append(r.layers, layer{Values: engine.Values{Text: text}, at: at, isSecret: isSecret})
}

// AddObject adds the values at a place, if there are any.
func (r *Release) AddObject(values any, at document.Place) {
	if object, _ := values.(schema.Object); len(object) > 0 {
		text, _ := json.Marshal(object) // it came from JSON
		r.AddText(string(text), at, false)
	}
}

// An Assignment is one value, as Helm's --set flags take it.
type Assignment struct {
	Key, Value string
	// AsString keeps a number a string, and Literal takes commas and braces as they are.
	AsString, Literal, IsSecret bool
}

// Assign adds one value, which is written at a place.
func (r *Release) Assign(a Assignment, at document.Place) {
	values := engine.Values{Text: a.Key + "=" + a.Value, Form: engine.Set}
	if a.Literal {
		values.Form = engine.SetLiteral
	} else if a.AsString {
		values.Form = engine.SetString
	}
	r.layers = append(r.layers, layer{Values: values, at: at, isSecret: a.IsSecret})
}

// notKnown stands for a value that only the cluster has.
const notKnown = "${NOT_KNOWN}"

// AddUnknown adds a value that is not known, at a key as --set takes it, or any values if that is "".
func (r *Release) AddUnknown(key string) {
	l := layer{hides: schema.Path{}}
	if key == "" {
		r.Open = true
	} else {
		l.Values = engine.Values{Text: key + "=" + notKnown, Form: engine.SetLiteral}
		schema.Walk(l.value(), func(at schema.Path, value any) {
			if value == notKnown {
				l.hides = at.Child()
			}
		})
	}
	r.layers = append(r.layers, l)
}

// value returns what the layer says by itself. It is nil if that cannot be read.
func (l layer) value() schema.Object {
	value, err := l.Over(schema.Object{})
	if err != nil {
		return nil
	}
	return value
}

// Reads returns the files that the release is made from.
func (r Release) Reads(c *query.Ctx) map[string]classify.Role {
	reads := map[string]classify.Role{}
	if r.Chart != "" {
		reads = Reads(c, r.Chart)
	}
	for _, path := range r.files {
		reads[path] = classify.Input
	}
	maps.DeleteFunc(reads, func(path string, _ classify.Role) bool { return pinned.Holds(c, path) })
	return reads
}
