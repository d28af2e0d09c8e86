// Package modeline checks and completes a file of values by the schema that its yaml-language-server comment names.
// The schemas of manifests are the registry's.
//
// Invariant: nothing is an error and nothing is required, as the chart's own values are not known.
package modeline

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/pinned"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/render/helm"
	"github.com/crd-ls/crd-ls/workspace/internal/unknown"
)

const (
	name      = "modeline"
	timeLimit = 10 * time.Second
)

// Renderer is the [render.Renderer] and the [render.Finder] of such files. They give no objects.
type Renderer struct{}

// Name implements [classify.Tool].
func (Renderer) Name() string { return name }

// Noun implements [render.Renderer].
func (Renderer) Noun() string { return "values" }

// Filter implements [classify.Tool].
func (Renderer) Filter() files.Filter {
	return files.Filter{Name: name, Match: func(f *files.File, content string) bool {
		isValues := strings.Contains(filepath.Base(f.Path), "values") || filepath.Base(filepath.Dir(f.Path)) == "values"
		return isValues && pinned.ModelineFilter.Match(f, content)
	}}
}

// Use implements [classify.Tool].
func (Renderer) Use(*query.Ctx, string) classify.Use { return classify.Use{} }

// Sources implements [classify.Tool].
func (Renderer) Sources(*query.Ctx) []string { return nil }

// Format implements [classify.Tool].
func (Renderer) Format() *classify.Format { return nil }

// Reads implements [classify.Tool].
func (Renderer) Reads(schema.GVK) bool { return false }

// MayMend implements [render.Renderer].
func (Renderer) MayMend(classify.Role, schema.Object, schema.Problem) bool { return false }

// modelineOf returns the one modeline of a file of values. A chart's own values have none, as the chart checks them.
func modelineOf(c *query.Ctx, path string) (m pinned.Modeline, ok bool) {
	if !files.Matches(c, path, name) || classify.Of.Get(c, path).Role == classify.BuildFile {
		return m, false
	}
	all := pinned.Modelines.Get(c, path)
	if len(all) != 1 {
		return m, false
	}
	return all[0], all[0].Kind == ""
}

// Roots implements [render.Finder].
func (Renderer) Roots(c *query.Ctx, using []string) (roots []render.Root) {
	for _, path := range files.Matching.Get(c, name) {
		if m, ok := modelineOf(c, path); ok && (slices.Contains(using, path) || slices.Contains(using, m.Find(c).Path)) {
			roots = append(roots, render.Root{Renderer: name, File: path, Name: files.Relative(c, path), Quick: true})
		}
	}
	return roots
}

// Render implements [render.Renderer].
func (Renderer) Render(c *query.Ctx, root render.Root) *render.Output {
	output := new(render.Output)
	m, _ := modelineOf(c, root.File)
	if p, isRemote := m.Pin(); isRemote {
		output.Pins = append(output.Pins, p)
	}
	found := m.Find(c)
	if found.Path != "" {
		written, _ := files.Text(c, found.Path) // no text is no schema
		values, _ := files.Text(c, root.File)
		reply, err := engine.SchemaJob.Run(c.Context(), engine.SchemaRequest{Schema: written, Values: values}, timeLimit)
		if found.Code, found.Reason = schema.CodeNotBuilt, reply.Unusable; err != nil {
			c.Volatile() // a second try may be quicker
			found.Reason = err.Error()
		}
		output.Faults = faultsOf(root.File, reply.Mismatches)
	}
	if found.Reason != "" {
		output.Faults = []render.Fault{{Problem: found.Problem("not checked against its schema"), At: document.Place{File: root.File, Span: new(m.Span(c))}}}
	}
	return output
}

func faultsOf(file string, mismatches []engine.Mismatch) (faults []render.Fault) {
	for _, m := range mismatches {
		p := m.Problem
		mayBeCompleted := m.Empty || p.Code == schema.CodeInvalidValue && m.Text == "" && p.Allowed == nil
		if !mayBeCompleted && !unknown.HasPlaceholder(m.Text) && !unknown.IsEncrypted(m.Text) && !p.Path.HasPrefix("sops") {
			p.Severity, p.Certain = schema.Warning, false
			fault := render.FaultIn(file, p)
			fault.Secret = helm.MayBeSecret(p.Path.Key())
			faults = append(faults, fault)
		}
	}
	return faults
}

var fields = query.Define("modeline.fields", func(c *query.Ctx, path string) *schema.Field {
	written, _ := files.Bytes(c, path)           // no text is no schema
	compiled, _ := engine.CompileSchema(written) // a finding says what is wrong
	return engine.FieldOf(compiled)
})

// Describe implements [guide.Describer].
func (Renderer) Describe(c *query.Ctx, spot guide.Spot) *guide.Description {
	m, ok := modelineOf(c, spot.File)
	if !ok {
		return nil
	}
	path := m.Find(c).Path
	if path == "" || fields.Get(c, path) == nil {
		return nil
	}
	return &guide.Description{
		Fields:   fields.Get(c, path),
		Declared: func(schema.Path) document.Place { return document.Place{} },
		Uses:     func(schema.Path) []document.Place { return nil },
	}
}
