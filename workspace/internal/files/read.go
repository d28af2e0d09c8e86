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

	"github.com/crd-ls/crd-ls/workspace/text"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 64 << 20

// ErrTooLarge is the error for a file above [MaxFileSize].
var ErrTooLarge = fmt.Errorf("the file is larger than %d MiB", MaxFileSize>>20)

var errSpecial = errors.New("it is not a regular file")

// Read returns a file's text.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", cause(err)
	}
	return ReadKnown(path, info)
}

// ReadKnown is [Read] for a file that has just been looked at.
func ReadKnown(path string, info fs.FileInfo) (string, error) {
	if !info.Mode().IsRegular() {
		return "", errSpecial
	}
	if info.Size() > MaxFileSize {
		return "", ErrTooLarge
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe since
	if err != nil {
		return "", cause(err)
	}
	defer func() { _ = file.Close() }() // nothing was written
	return ReadStream(file, int(info.Size()))
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ReadStream returns the text of a stream that has about sizeHint bytes.
func ReadStream(r io.Reader, sizeHint int) (string, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	buffer.Grow(sizeHint + bytes.MinRead)
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxFileSize+1)); err != nil {
		return "", cause(err)
	}
	if buffer.Len() > MaxFileSize {
		return "", ErrTooLarge
	}
	return text.Decode(buffer.Bytes()), nil
}

// cause drops the path from an error: the finding is on that file anyway.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
