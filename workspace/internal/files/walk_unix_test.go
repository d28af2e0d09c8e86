//go:build unix

package files

import (
	"os"
	"syscall"
	"testing"
)

func TestPipesInPlaceOfGitsFilesDoNotBlock(t *testing.T) {
	w := newWorkTree(t)
	w.write(ignoreFileName, "a.yaml")
	w.touch("a.yaml", "apps/b.yaml", "nested/c.yaml", ".git/info/exclude")
	for _, name := range []string{"apps/.gitignore", "nested/.git", ".git/index", ".git/config", ".git/commondir", ".git/info/exclude"} {
		w.must(os.RemoveAll(w.path(name)))
		w.must(syscall.Mkfifo(w.path(name), 0o600))
	}
	w.expect(w.walk("apps"), "a.yaml", "apps/b.yaml", "nested/c.yaml")
}

func TestALinkedIgnoreFileIsNotFollowed(t *testing.T) {
	w := newWorkTree(t)
	w.write("rules", "a.yaml")
	w.touch("a.yaml")
	w.must(os.Symlink("rules", w.path(ignoreFileName)))
	w.expectLikeGit("a.yaml")
}
