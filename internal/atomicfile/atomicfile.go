// Package atomicfile replaces files in one step.
//
// Invariant: a reader, or another writer, sees the old file or the new one and never a part.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"time"

	"github.com/crd-ls/crd-ls/internal/filemode"
)

// temporaryEnding keeps a file that a killed run leaves behind from being read as a manifest.
const temporaryEnding = ".tmp"

// Update gives a file that people keep its content, and reports whether that
// changed anything. The name is slash-separated, and missing folders are made.
func Update(root *os.Root, name string, content []byte) (changed bool, err error) {
	if holds(root, name, content) {
		return false, nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return false, err
	}
	err = replace(root, name, [][]byte{content}, 0o644, (*os.File).Sync)
	return err == nil, err
}

// WritePrivate replaces a file that only the user may read. It does not wait
// for the disk, so the reader must notice what a power cut has damaged.
func WritePrivate(root *os.Root, name string, parts ...[]byte) error {
	return replace(root, name, parts, 0o600, func(*os.File) error { return nil })
}

// Target returns the name that a temporary file was to get, and any other name as it is.
func Target(name string) string {
	if rest, temporary := strings.CutSuffix(name, temporaryEnding); temporary {
		return strings.TrimSuffix(rest, path.Ext(rest))
	}
	return name
}

func holds(root *os.Root, name string, content []byte) bool {
	info, err := root.Stat(name)
	if err != nil || !filemode.IsRegular(info) { // reading a pipe would block
		return false
	}
	old, err := root.ReadFile(name)
	return err == nil && bytes.Equal(old, content)
}

func replace(root *os.Root, name string, parts [][]byte, mode fs.FileMode, flush func(*os.File) error) error {
	temporary := name + "." + rand.Text()[:8] + temporaryEnding
	out, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = out.Write(parts[i])
	}
	err = errors.Join(err, flush(out), out.Close())
	if err == nil {
		err = root.Rename(temporary, name)
		for try := 0; err != nil && runtime.GOOS == "windows" && try < 20; try++ { // there a reader blocks it
			time.Sleep(25 * time.Millisecond)
			err = root.Rename(temporary, name)
		}
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}
