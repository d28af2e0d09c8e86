//go:build unix

package lsp_test

import (
	"os"
	"syscall"
	"testing"
)

func TestLinkLoopsAndSpecialFilesSpoilNothing(t *testing.T) {
	f := open(t, files{"mould.yaml": numeric, "bytes.yaml": "\x00\xff\xfe\x01", "folder.yaml/box.yaml": number})
	for name, target := range map[string]string{"loop": ".", "loop.yaml": ".", "self.yaml": "self.yaml", "gone.yaml": "nowhere", "link.yaml": "box.yaml"} {
		f.must(os.Symlink(target, f.path(name)))
	}
	for _, name := range []string{"pipe.yaml", ".gitignore", ".crd-ls.yaml"} {
		f.must(syscall.Mkfifo(f.path(name), 0o644))
	}
	f.write("box.yaml", word)
	f.await("box.yaml:5 wrong-type", "link.yaml:5 wrong-type")
	f.awaitMessage("not a regular file")
}
