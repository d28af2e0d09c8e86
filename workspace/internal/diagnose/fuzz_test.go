package diagnose

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/text"
)

func FuzzDirectives(f *testing.F) {
	f.Add([]byte("# crd-ls: ignore-file syntax, unknown-kind -- why\na: | # crd-ls: ignore wrong-typ\n  # crd-ls: ignore syntax\n---\n# crd-ls: ignore-document syntax\nb: '# crd-ls: c'\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file := document.NewFile("a.yaml", text.Decode(data), document.Dialect{Cluster: schema.NewCluster("")})
		last := file.Mapper().Position(len(file.Text))
		for _, mistake := range readDirectives(file).mistakes {
			if r := mistake.Range; r.Start.Compare(r.End) > 0 || r.End.Compare(last) > 0 {
				t.Fatalf("%q is at %v", mistake.Message, r)
			}
		}
	})
}
