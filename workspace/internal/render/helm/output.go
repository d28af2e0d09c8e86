package helm

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A manifest is one document of what a template printed.
type manifest struct {
	text.Span
	items  []item
	faults []syntax.Fault
	broken bool
	// masked is its text, if that parses only with its placeholders respelt.
	masked string
}

// An item is one object of a manifest.
type item struct {
	path schema.Path
	id   document.Identity
	json []byte
	// hooks are the events at which Helm applies it, if not with the rest.
	hooks string
}

// separator is where Helm cuts an output. Unlike kubectl it lets a document go on in that line.
// It starts with a line break, since a search for fixed text is many times as fast.
var separator = regexp.MustCompile(`\n---[ \t]*`)

// parsed spares an edit the outputs that it does not change.
var parsed = query.DefinePart[uint64, []manifest]("helm.parsed")

func manifestsIn(c *query.Ctx, output string) []manifest {
	return parsed.Get(c, xxhash.Sum64String(output), func(c *query.Ctx) (all []manifest) {
		start := 0
		for _, cut := range append(separator.FindAllStringIndex("\n"+output, -1), []int{len(output), len(output) + 1}) {
			m := manifest{Span: text.Span{Start: cut[0] - len(strings.TrimLeft(output[start:cut[0]], " \t\r\n")), End: cut[0]}}
			d := m.parse(output)
			if d.Broken && strings.Contains(d.Text, "${") {
				if respelt := document.Read(d.Source, document.DialectOf(c)); respelt.Masked && respelt.Value != nil {
					d, m.masked = respelt.Document, respelt.Text
				}
			}
			m.faults, m.broken, start = d.Faults, d.Broken, cut[1]-1
			for i := range m.faults {
				if m.faults[i].Code == schema.CodeSyntax { // Helm has kubectl's parser, so no other reads this
					m.faults[i].Severity = schema.Error
				}
			}
			for _, one := range document.Items(d.Value) {
				encoded, _ := json.Marshal(one.Value) // it came from JSON
				hooks := schema.Get[string](one.Value, "metadata", "annotations", "helm.sh/hook")
				if one.Value != nil {
					m.items = append(m.items, item{one.Path, document.IdentityOf(one.Value), encoded, hooks})
				}
			}
			all = append(all, m)
		}
		return all
	})
}

func (m manifest) parse(output string) *syntax.Document {
	return syntax.Parse(syntax.Source{Text: cmp.Or(m.masked, output[m.Start:m.End])})
}

// pathOf returns the file of a source, or its archive.
func pathOf(source engine.Source) string {
	if source.InArchive {
		return source.Chart
	}
	return filepath.Join(source.Chart, filepath.FromSlash(source.Name))
}

func (run *rendering) output(c *query.Ctx) *render.Output {
	output := &render.Output{Partial: run.err != nil || run.Refusal != nil || run.Failures != nil || run.tree.isIncomplete()}
	manifests := make([][]manifest, len(run.Outputs))
	c.Each(len(manifests), func(i int) { manifests[i] = manifestsIn(c, run.Outputs[i].Text) })
	for i, printed := range run.Outputs {
		file, byKind := pathOf(run.Sources[printed.Source]), map[string]render.Applied{}
		for _, m := range manifests[i] {
			for _, one := range m.items {
				if isSkipped := run.SkipsTests && strings.Contains(one.hooks, "test") || run.SkipsHooks && one.hooks != ""; !isSkipped {
					origin := document.Place{File: file, Object: one.id, Span: new(text.Span)}
					applied, isKnown := byKind[one.id.Kind]
					if !isKnown { // it reads the whole template, which may print many objects
						applied.NeverUpdated = run.isNeverUpdated(one.id.Kind, run.Sources[printed.Source])
						byKind[one.id.Kind] = applied
					}
					run.objects = append(run.objects, &render.Object{
						JSON: one.json, Origin: origin, Applied: applied, Namespace: run.Namespace, Invented: run.invented(one.id),
						SourceMap: &sourceMap{rendering: run, output: i, manifest: m, item: one.path},
					})
				}
			}
		}
		if !slices.ContainsFunc(manifests[i], func(m manifest) bool { return m.broken }) {
			output.Built = append(output.Built, file)
		}
	}
	for _, source := range run.Silent {
		output.Built = append(output.Built, pathOf(run.Sources[source]))
	}
	slices.Sort(output.Built)
	output.Objects, output.Built = run.objects, slices.Compact(output.Built)
	output.Faults, output.Effective = run.faultsOfChart(c), run.supplied()
	for i := range manifests {
		for _, m := range manifests[i] {
			output.Faults = append(output.Faults, (&sourceMap{rendering: run, output: i, manifest: m}).faultsOfText(c)...)
			output.Partial = output.Partial || m.broken
		}
	}
	output.Faults, output.Pins = run.ownFaults(c, output.Faults), slices.Clone(run.pins)
	for _, t := range run.tree.all() {
		output.Pins = append(output.Pins, t.pins...)
	}
	return output
}

// invented returns the parts of an identity that stand in for those of a release.
func (run *rendering) invented(id document.Identity) (paths []schema.Path) {
	if run.Name == "" && strings.Contains(id.Name, inventedName) {
		paths = append(paths, schema.Path{"metadata", "name"})
	}
	if run.Namespace == "" && id.Namespace == inventedNamespace {
		paths = append(paths, schema.Path{"metadata", "namespace"})
	}
	return paths
}
