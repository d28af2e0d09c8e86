package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/schematest"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

// scanned returns a workspace of one file, and that file's path.
func scanned(t *testing.T, content string) (*Workspace, string) {
	root := t.TempDir()
	path := filepath.Join(root, "file.yaml")
	write(t, path, content)
	w := New(Root{Folder: root}, config.Settings{}, schema.NewCluster("", new(schematest.System)))
	w.Scan(t.Context())
	return w, path
}

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnEditToATemplateRebuildsTheRegistry(t *testing.T) {
	w, mould := scanned(t, schematest.Mould("Box", "integer"))
	registry := w.Snapshot().Registry()
	w.Edit(filepath.Join(filepath.Dir(mould), "box.yaml"), schematest.Thing("Box", "1"), 1)
	if w.Snapshot().Registry() != registry {
		t.Error("an edit to a plain manifest rebuilt the registry")
	}
	w.Edit(mould, "", 1)
	if len(w.Snapshot().Registry().Entries()) != 0 || len(registry.Entries()) != 1 {
		t.Error("a deleted template must leave the new registry, and only that")
	}
}

func TestLargeFileNeverGivesALaterText(t *testing.T) {
	large := strings.Repeat("#\n", files.KeptSize)
	w, path := scanned(t, large)
	before := w.Snapshot().File(path)
	write(t, path, large+"later: true\n")
	if content, err := before.Text(); err == nil && content != large {
		t.Error("a text is given under the hash of an earlier one")
	}
	w.Scan(t.Context())
	if content, err := w.Snapshot().File(path).Text(); !strings.Contains(content, "later") {
		t.Errorf("a scan does not bring the later text: %v", err)
	}
}
