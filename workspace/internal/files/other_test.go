package files

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUnlistedFileIsFollowedThoughNobodyAsksBetweenItsChanges(t *testing.T) {
	for changes := 1; changes <= 4; changes++ {
		root := t.TempDir()
		source, path := NewSource(Options{Root: root}), filepath.Join(root, "a.env")
		source.Scan(t.Context())
		if source.State().File(path) != nil {
			t.Fatal("an absent file is there")
		}
		content := ""
		for range changes {
			content += "a=1\n"
			if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
			source.Scan(t.Context())
		}
		if got, err := source.State().File(path).Text(); got != content {
			t.Errorf("after %d changes the text is %q (%v)", changes, got, err)
		}
	}
}
