package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadGivesOnlyWhatWasWritten(t *testing.T) {
	t.Setenv(FolderVariable, filepath.Join(t.TempDir(), "new"))
	entry := Open("subject")
	must(t, entry.Write([]byte("data")))
	if got := Open("subject").Read(); string(got) != "data" {
		t.Fatalf("read %q", got)
	}
	for name, other := range map[string]*Entry{"subject": Open("other"), "program": {entry.path, "other"}} {
		if got := other.Read(); got != nil {
			t.Errorf("another %s read %q", name, got)
		}
	}
	sound, err := os.ReadFile(entry.path)
	must(t, err)
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, sound[:i]} {
			must(t, os.WriteFile(entry.path, damaged, 0o600))
			if got := entry.Read(); got != nil {
				t.Errorf("read %q from a file damaged at byte %d", got, i)
			}
		}
	}
}

func TestParallelWritersLeaveWholeData(t *testing.T) {
	t.Setenv(FolderVariable, t.TempDir())
	const size = 1 << 16
	must(t, Open("subject").Write(make([]byte, size)))
	var runs sync.WaitGroup
	for i := range byte(16) {
		runs.Go(func() { _ = Open("subject").Write(bytes.Repeat([]byte{i}, size)) }) // Windows may refuse some
	}
	runs.Wait()
	if got := Open("subject").Read(); len(got) != size || bytes.Count(got, got[:1]) != size {
		t.Errorf("read %d bytes, not one writer's data", len(got))
	}
}

func TestTrim(t *testing.T) {
	folder, now := t.TempDir(), time.Now()
	for name, age := range map[string]time.Duration{"a" + suffix: 1, "b" + suffix: 2, "c" + suffix: 3, "d" + suffix: 9, "e" + suffix + ".KILLED.tmp": 9, "foreign": 9} {
		must(t, os.WriteFile(filepath.Join(folder, name), make([]byte, 10), 0o600))
		must(t, os.Chtimes(filepath.Join(folder, name), now, now.Add(-age*time.Hour)))
	}
	for _, step := range []struct {
		room int64
		want []string
	}{{100, []string{"a" + suffix, "b" + suffix, "c" + suffix, "foreign"}}, {25, []string{"a" + suffix, "b" + suffix, "foreign"}}} {
		must(t, trim(folder, step.room, now.Add(-5*time.Hour)))
		entries, err := os.ReadDir(folder)
		must(t, err)
		if !slices.EqualFunc(entries, step.want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
			t.Errorf("room for %d bytes leaves %v, want %v", step.room, entries, step.want)
		}
	}
}
