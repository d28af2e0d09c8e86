package files

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// watched returns a source that has scanned the disk, and takes the touched paths of later scans on trust.
func watched(t *testing.T, options Options) *Source {
	s := NewSource(options)
	s.watcher.Store(&Watcher{add: func(string) error { return nil }})
	s.Scan(t.Context())
	return s
}

func describeListing(s *Source) (lines []string) {
	for _, f := range s.State().All() {
		lines = append(lines, fmt.Sprint(s.State().Relative(f.Path), " ", f.Standing, " ", f.content))
	}
	return slices.Concat(lines, s.State().nested, s.State().excluded)
}

func writeWithFolders(path, content string) {
	// A file may be in the way, which leaves the disk as it is.
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	_ = os.WriteFile(path, []byte(content), 0o600)
}

func TestAScanOfTouchedPathsGivesWhatAWholeOneDoes(t *testing.T) {
	random, root := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	oneOf := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	folder := func() string {
		return filepath.Join(root, oneOf("a", "b", "a.yaml", ".hidden"), oneOf("", "", "a", "b", "skipped"))
	}
	exclude := ParsePatterns([]string{"skipped", "skipped.yaml"})
	options := Options{Root: root, Markers: []string{".crd-ls.yaml"}, Exclude: exclude, Libraries: []string{filepath.Join(root, ".hidden", "a")}}
	s, sizes := watched(t, options), map[int]bool{}
	for step := range 400 {
		touched := []string{folder()}
		switch file := filepath.Join(touched[0], oneOf("a.yaml", "b.yaml", "skipped.yaml", ".crd-ls.yaml", ".gitignore")); random.IntN(8) {
		case 0:
			touched = append(touched, folder())
			_ = os.Rename(touched[0], touched[1])
		case 1:
			_ = os.RemoveAll(touched[0])
		case 2:
			touched[0], _ = file, os.Remove(file)
		default:
			touched[0] = file
			writeWithFolders(file, fmt.Sprintf("%s\n# %d", oneOf("a", "b.yaml", "!b.yaml"), step))
		}
		s.scan(t.Context(), touched, true)
		got, want := describeListing(s), describeListing(watched(t, options))
		if sizes[len(want)] = true; !slices.Equal(got, want) {
			t.Fatalf("after step %d, at %q, it has\n%q\nand not\n%q", step, touched, got, want)
		}
	}
	if len(sizes) < 10 {
		t.Errorf("the listing had only the sizes %v", sizes)
	}
}

func TestANewFileCostsNoWalkOfOtherFolders(t *testing.T) {
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, name) }
	writeWithFolders(in("other/a.yaml"), "")
	s := watched(t, Options{Root: root, Settings: in(".crd-ls.yaml")})
	var entered []string
	s.watcher.Store(&Watcher{add: func(folder string) error { entered = append(entered, folder); return nil }})
	writeWithFolders(in("new/a.yaml"), "")
	if s.scan(t.Context(), []string{in("new")}, true); len(s.State().All()) != 2 || slices.Contains(entered, in("other")) {
		t.Errorf("it entered %q, and has %q", entered, describeListing(s))
	}
}

func TestAChangeInAFolderOfTwoNamesCountsUnderBoth(t *testing.T) {
	for _, told := range []string{"real", "link"} {
		root := t.TempDir()
		writeWithFolders(filepath.Join(root, "real", "a.yaml"), "")
		if err := os.Symlink("real", filepath.Join(root, "link")); err != nil {
			t.Skip(err)
		}
		s := watched(t, Options{Root: root, Libraries: []string{filepath.Join(root, "link")}})
		writeWithFolders(filepath.Join(root, "real", "b.yaml"), "")
		if s.scan(t.Context(), []string{filepath.Join(root, told, "b.yaml")}, true); len(s.State().All()) != 4 {
			t.Errorf("told of it under %s, it has %q", told, describeListing(s))
		}
	}
}

func TestLinksThatBreakAndMendAreFollowed(t *testing.T) {
	root := t.TempDir()
	in := func(name string) string { return filepath.Join(root, name) }
	if err := errors.Join(os.Symlink("real", in("library")), os.Symlink(filepath.Join("real", "a.yaml"), in("link.yaml"))); err != nil {
		t.Skip(err)
	}
	options := Options{Root: root, Libraries: []string{in("library")}}
	s := watched(t, options)
	for _, exists := range []bool{true, false, true} {
		if writeWithFolders(in("real/a.yaml"), "text"); !exists {
			_ = os.RemoveAll(in("real")) // the comparison below tells
		}
		s.scan(t.Context(), []string{in("real")}, true)
		if got, want := describeListing(s), describeListing(watched(t, options)); !slices.Equal(got, want) || (len(got) == 3) != exists {
			t.Fatalf("it has %q, and a whole scan %q", got, want)
		}
	}
}

func TestTheUsersOwnIgnoreFileCountsOnceAFileIsAdded(t *testing.T) {
	root, home := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	writeWithFolders(filepath.Join(root, ".git", "config"), "")
	writeWithFolders(filepath.Join(root, "a", "ignored.yaml"), "")
	s, added := watched(t, Options{Root: root}), filepath.Join(root, "added.yaml")
	writeWithFolders(filepath.Join(home, "git", "ignore"), "ignored.yaml")
	writeWithFolders(added, "")
	if s.scan(t.Context(), []string{added}, true); !slices.Equal(Paths(s.State().All()), []string{added}) {
		t.Errorf("it has %q", describeListing(s))
	}
}
