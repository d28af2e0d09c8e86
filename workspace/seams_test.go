package workspace

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/check"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/diagnose"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/index"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// press is the smallest renderer. A Pressfile maps names to files, and each entry is built
// into one Box with that name, whose size is in that file.
type press struct{}

func (press) Name() string { return "press" }
func (press) Noun() string { return "pressing" }

func (press) Filter() files.Filter {
	return files.Filter{Name: "press", Names: []string{"Pressfile"}, Match: func(f *files.File, _ string) bool { return filepath.Base(f.Path) == "Pressfile" }}
}

func (press) Use(c *query.Ctx, path string) classify.Use {
	if files.Matches(c, path, "press") {
		return classify.Use{Role: classify.BuildFile}
	}
	return classify.Use{}
}

func (press) Format() *classify.Format {
	return &classify.Format{Fields: func() *schema.Field { return &schema.Field{Open: true} }}
}

func (press) Sources(c *query.Ctx) []string                             { return files.Matching.Get(c, "press") }
func (press) Reads(schema.GVK) bool                                     { return false }
func (press) MayMend(classify.Role, schema.Object, schema.Problem) bool { return false }

func (p press) Roots(c *query.Ctx, _ []string) (roots []render.Root) {
	for _, file := range p.Sources(c) {
		roots = append(roots, render.Root{Renderer: p.Name(), File: file})
	}
	return roots
}

func (press) Render(c *query.Ctx, root render.Root) *render.Output {
	var entries map[string]string
	content, _ := files.Text(c, root.File)
	output := &render.Output{Partial: yaml.Unmarshal([]byte(content), &entries) != nil}
	for _, name := range schema.SortedKeys(entries) {
		at := document.Place{File: root.File, Path: schema.Path{name}}
		size, err := files.Text(c, filepath.Join(filepath.Dir(root.File), entries[name]))
		if err != nil {
			output.Faults = append(output.Faults, render.FaultIn(root.File, schema.Errorf(schema.CodeBuildFailed, at.Path, "no size")))
			output.Partial = true
			continue
		}
		box, _ := json.Marshal(schema.Object{
			"apiVersion": "things.example/v1", "kind": "Box", "metadata": schema.Object{"name": name}, "spec": schema.Object{"size": json.RawMessage(size)},
		})
		output.Objects = append(output.Objects, &render.Object{JSON: box, Origin: at, SourceMap: pressed(at)})
	}
	return output
}

type pressed document.Place

func (p pressed) Locate(*query.Ctx, any, schema.Problem) (cause, base document.Place) {
	return document.Place(p), document.Place(p)
}
func (pressed) Secrets() *secret.Texts { return nil }

// lids is the smallest check: every Box must be a lid.
type lids struct{}

func (lids) Applies(_ *query.Ctx, gvk schema.GVK) bool { return gvk.Kind == "Box" }

func (lids) Run(pass *check.Pass) []check.Problem {
	if schema.Get[string](pass.Value(), "metadata", "name") == "lid" {
		return nil
	}
	return []check.Problem{{Problem: schema.Warningf(schema.CodeInvalidValue, schema.Path{"kind"}, "no lid")}}
}

func TestARendererAndACheckNeedOnlyBeListed(t *testing.T) {
	oldRenderers, oldFinders, oldChecks := renderers, finders, checks
	t.Cleanup(func() { renderers, finders, checks = oldRenderers, oldFinders, oldChecks })
	renderers, finders, checks = classify.Tools{press{}}, []render.Finder{press{}}, []check.Check{lids{}}

	w, mould := scanned(t, schematest.Mould("Box", "integer"))
	root := filepath.Dir(mould)
	for _, step := range []struct{ file, content, want string }{
		{"Pressfile", "\nbox: size.txt\n", "Pressfile:2 build-failed"},
		{"size.txt", "1", "Pressfile:2 invalid-value"},
		{"Pressfile", "lid: size.txt\n", ""},
		{"size.txt", `"big"`, "Pressfile:1 wrong-type"},
		{"file.yaml", schematest.Mould("Box", "string"), ""},
	} {
		write(t, filepath.Join(root, step.file), step.content)
		w.Scan(t.Context(), filepath.Join(root, step.file))
		var got []string
		for _, report := range (diagnose.Diagnoser{}).Check(w.Snapshot().ask(), []string{root}) {
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s:%d %s", filepath.Base(report.Path), f.Range.Start.Line+1, f.Code))
			}
		}
		if strings.Join(got, ", ") != step.want {
			t.Errorf("with %q in %s the findings are %q, want %q", step.content, step.file, got, step.want)
		}
	}
}

func TestTheIndexNeedsNoValidation(t *testing.T) {
	root, system := t.TempDir(), new(schematest.System)
	write(t, filepath.Join(root, "all.yaml"), schematest.Mould("Box", "integer")+"---\n"+schematest.Thing("Box", "big"))
	w := New(Root{Folder: root}, config.Settings{}, schema.NewCluster("", system))
	w.Scan(t.Context())
	boxes := index.List(w.Snapshot().ask(), schematest.GVK("Box").GroupKind())
	if len(boxes) != 1 || boxes[0].Name != "thing" || system.Derived.Load()+system.Validated.Load() > 0 {
		t.Errorf("the index has %+v, after %d derivations and %d validations", boxes, system.Derived.Load(), system.Validated.Load())
	}
}
