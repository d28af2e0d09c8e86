package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/crd-ls/crd-ls/schema/schematest"
)

func TestDeprecatedMethodsStillAnswer(t *testing.T) {
	w, nameless := scanned(t, schematest.Mould("", "string"))
	in := func(name string) string { return filepath.Join(filepath.Dir(nameless), filepath.FromSlash(name)) }
	if w.Snapshot().Kustomizations() != nil {
		t.Error("a workspace without kustomizations has a graph")
	}
	if err := os.Mkdir(in("templates"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"Chart.yaml": "name: a\n", "templates/a.yaml": "{{ . }}\n", "notes.txt": "", "kustomization.yaml": "resources: [file.yaml]\n",
	} {
		write(t, in(name), content)
	}
	w.Scan(t.Context())
	s, outlines := w.Snapshot(), new(Outlines)
	s.UseOutlines(outlines)
	for what, holds := range map[string]bool{
		"Exists":          s.Exists(in("notes.txt")) && !s.Exists(in("absent")),
		"Steady":          s.Steady(),
		"IsChartTemplate": s.IsChartTemplate(in("templates/a.yaml")) && !s.IsChartTemplate(nameless),
		"IsFixture":       !s.IsFixture(nameless),
		"Nameless":        len(s.Nameless(s.File(nameless))) == 1,
		"Kustomizations":  slices.Equal(s.Kustomizations().Overlays(), []string{in("kustomization.yaml")}),
		"UseOutlines":     outlines.ByFile != nil,
	} {
		if !holds {
			t.Errorf("%s gives a wrong answer", what)
		}
	}
}
