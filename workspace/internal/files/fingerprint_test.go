//go:build linux || darwin

package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// nextProcess scans a folder with what an earlier scan has saved, and saves again.
func nextProcess(t *testing.T, root string, saved []byte) (*State, []byte) {
	t.Helper()
	wanted := Filter{Name: "wanted", Match: func(_ *File, content string) bool { return strings.Contains(content, "one") }}
	source, store := NewSource(Options{Root: root, Filters: []Filter{wanted}}), query.NewStore()
	early := store.Revise(Current.Is(source.State()))
	if saved != nil {
		if err := early.Load(saved); err != nil {
			t.Fatal(err)
		}
	}
	UseFingerprints(early.Ask(t.Context()))
	source.Scan(t.Context())
	late := store.Revise(Current.Is(source.State()))
	SaveFingerprints(late.Ask(t.Context()))
	saved, err := late.Save()
	if err != nil {
		t.Fatal(err)
	}
	return source.State(), saved
}

func TestFingerprintsSpareOnlyUnchangedFiles(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, "a.yaml")
	// It keeps the size and the time of modification, and goes on until the file system's clock has moved.
	rewrite := func(content string) {
		before, _ := os.Stat(path)
		for {
			if err := errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
				t.Fatal(err)
			}
			if after, _ := os.Stat(path); before == nil || fingerprintOf(path, Member, before) != fingerprintOf(path, Member, after) {
				return
			}
		}
	}
	rewrite("one")
	_, saved := nextProcess(t, root, nil)
	if state, _ := nextProcess(t, root, saved); state.File(path).isUnread {
		t.Error("a file that has just been written was trusted")
	}

	defer func(usual time.Duration) { trustedAge = usual }(trustedAge)
	trustedAge = 0
	first, saved := nextProcess(t, root, nil)
	state, _ := nextProcess(t, root, saved)
	f := state.File(path)
	if content, err := f.Text(); !f.isUnread || !f.Matches("wanted") || f.Hash != first.File(path).Hash || content != "one" || !state.Steady() {
		t.Errorf("the unchanged file is %+v, with %q, %v", f, content, err)
	}

	rewrite("two")
	if _, err := f.Text(); !errors.Is(err, errChanged) || state.Steady() {
		t.Errorf("a change after the scan gave %v", err)
	}
	if state, _ = nextProcess(t, root, saved); state.File(path).content != "two" || state.File(path).Matches("wanted") {
		t.Errorf("the changed file is %+v", state.File(path))
	}
}

func TestAScanNoticesAnotherFileOfTheSameSizeAndTime(t *testing.T) {
	root, other := t.TempDir(), filepath.Join(t.TempDir(), "a.yaml")
	path := filepath.Join(root, "a.yaml")
	for file, content := range map[string]string{path: "one", other: "two"} {
		if err := errors.Join(os.WriteFile(file, []byte(content), 0o600), os.Chtimes(file, time.Unix(1, 0), time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
	}
	source := NewSource(Options{Root: root})
	source.Scan(t.Context())
	if err := os.Rename(other, path); err != nil {
		t.Fatal(err)
	}
	source.Scan(t.Context())
	if content, err := source.State().File(path).Text(); content != "two" {
		t.Errorf("it has %q, %v", content, err)
	}
}
