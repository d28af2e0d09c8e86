package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A workTree is a folder for a test, with a home folder of its own beside it.
type workTree struct {
	*testing.T
	top string
}

func newWorkTree(t *testing.T, initFlags ...string) workTree {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	// A git hook that runs the tests would lead them to its own repository.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			workTree{T: t}.must(os.Unsetenv(name))
		}
	}
	w := workTree{t, realPath(t.TempDir())}
	t.Setenv("HOME", w.path("home"))
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w.git(append([]string{"init", "--initial-branch=main", "repo"}, initFlags...)...)
	return w.in("repo")
}

func (w workTree) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workTree) path(name string) string { return filepath.Join(w.top, name) }

func (w workTree) in(folder string) workTree { return workTree{w.T, w.path(folder)} }

func (w workTree) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w workTree) touch(names ...string) {
	w.Helper()
	for _, name := range names {
		w.write(name, "")
	}
}

func (w workTree) git(args ...string) string {
	w.Helper()
	var complaint strings.Builder
	command := exec.CommandContext(w.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Stderr = w.top, &complaint
	out, err := command.Output()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, &complaint)
	}
	return string(out)
}

// track makes files and commits them, ignored or not.
func (w workTree) track(names ...string) {
	w.Helper()
	w.touch(names...)
	w.git(append([]string{"--literal-pathspecs", "add", "--force", "--"}, names...)...)
	w.git("commit", "--message=files")
}

// listedByGit returns the candidates on the disk that git lists, with those of nested repositories.
func (w workTree) listedByGit() []string {
	w.Helper()
	var listed []string
	for name := range strings.SplitSeq(w.git("ls-files", "-z", "-co", "--exclude-standard"), "\x00") {
		info, err := os.Lstat(w.path(name))
		switch {
		case name == "" || err != nil:
		case info.IsDir():
			for _, below := range w.in(name).listedByGit() {
				listed = append(listed, strings.TrimSuffix(name, "/")+"/"+below)
			}
		case isCandidate(name, nil):
			listed = append(listed, name)
		}
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}

// walk lists the folder as the root of a workspace, and then the named folders.
func (w workTree) walk(named ...string) *Walker {
	walker := &Walker{Root: w.top, Markers: []string{".crd-ls.yaml", gitName}}
	for _, folder := range append([]string{"."}, named...) {
		walker.Walk(w.Context(), w.path(folder), true)
	}
	return walker
}

func listedBy(walker *Walker) []string {
	var listed []string
	for _, path := range walker.Files {
		names, _ := Names(walker.Root, path)
		listed = append(listed, strings.Join(names, "/"))
	}
	slices.Sort(listed)
	return slices.Compact(listed)
}

func (w workTree) expect(walker *Walker, want ...string) {
	w.Helper()
	if got := listedBy(walker); !slices.Equal(got, want) {
		w.Errorf("the walk lists %q, want %q", got, want)
	}
}

// expectLikeGit holds both the walk and git to a list.
func (w workTree) expectLikeGit(want ...string) {
	w.Helper()
	walker := w.walk()
	w.expect(walker, want...)
	if len(walker.Unreadable) > 0 {
		w.Errorf("the walk cannot read %v", walker.Unreadable)
	}
	if got := w.listedByGit(); !slices.Equal(got, want) {
		w.Errorf("git lists %q, want %q", got, want)
	}
}
