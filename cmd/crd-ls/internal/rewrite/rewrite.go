// Package rewrite changes the text of a user's file, and nothing else about it.
//
// Invariant: the file is written in place, so it keeps its owner, its mode and all links to it.
package rewrite

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// encodings are those that [text.Decode] reads.
var encodings = []encoding.Encoding{
	unicode.UTF8, unicode.UTF8BOM,
	unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// File replaces a file's text, in the file's encoding, if it is still what it was before. The error does not name the file.
func File(path, before, after string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err == nil {
		err = errors.Join(replace(file, before, after), file.Close())
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

func replace(file *os.File, before, after string) error {
	old, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	if text.Decode(old) != before {
		return errors.New("it has changed since it was checked")
	}
	for _, e := range encodings {
		if same, err := e.NewEncoder().Bytes([]byte(before)); err != nil || !bytes.Equal(same, old) {
			continue
		}
		content, err := e.NewEncoder().Bytes([]byte(after))
		if err != nil {
			return err
		}
		if err := overwrite(file, content); err != nil {
			return errors.Join(err, overwrite(file, old))
		}
		return nil
	}
	return errors.New("it has bytes that are neither UTF-8 nor UTF-16")
}

// overwrite cuts the file last, so that a full disk still has room for the old content.
func overwrite(file *os.File, content []byte) error {
	if _, err := file.WriteAt(content, 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(content)))
}
