package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"unicode/utf8"

	"github.com/crd-ls/crd-ls/internal/filemode"
	"github.com/crd-ls/crd-ls/internal/filesize"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// ErrTooLarge is the error for a file above [filesize.Max].
var ErrTooLarge = fmt.Errorf("the file is larger than %d MiB", filesize.Max>>20)

var (
	errSpecial  = errors.New("it is not a regular file")
	errDangling = errors.New("it is a link to a file that does not exist")
)

// Read returns a file's text.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", cause(err)
	}
	content, err := readKnown(path, info)
	return content.text, err
}

// A decoded is the content of a file.
type decoded struct {
	text string
	// original has the bytes, if they are not UTF-8.
	original []byte
}

// readKnown is [Read] for a file that has just been looked at.
func readKnown(path string, info fs.FileInfo) (decoded, error) {
	if !filemode.IsRegular(info) {
		return decoded{}, errSpecial
	}
	if info.Size() > filesize.Max {
		return decoded{}, ErrTooLarge
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe since
	if err != nil {
		return decoded{}, cause(err)
	}
	defer func() { _ = file.Close() }() // nothing was written
	return decode(file, int(info.Size()))
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ReadStream returns the text of a stream.
func ReadStream(r io.Reader) (string, error) {
	content, err := decode(r, 0)
	return content.text, err
}

// decode reads a stream that has about sizeHint bytes.
func decode(r io.Reader, sizeHint int) (content decoded, err error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	buffer.Grow(sizeHint + bytes.MinRead)
	if _, err := buffer.ReadFrom(io.LimitReader(r, filesize.Max+1)); err != nil {
		return content, cause(err)
	}
	if buffer.Len() > filesize.Max {
		return content, ErrTooLarge
	}
	if !utf8.Valid(buffer.Bytes()) {
		content.original = bytes.Clone(buffer.Bytes())
	}
	content.text = text.Decode(buffer.Bytes())
	return content, nil
}

// cause drops the path from an error: the finding is on that file anyway.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
