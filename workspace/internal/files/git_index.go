package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

var errDamagedIndex = errors.New("it is damaged")

// A gitIndex is the list of tracked paths in one index file. go-git's decoder
// is not used, as it refuses split and sparse indexes and SHA-256.
type gitIndex struct {
	entries []indexEntry
	// shared names the file that holds the rest of a split index, and deleted is a bitmap of its entries that are gone.
	shared  string
	deleted []byte
}

type indexEntry struct {
	// path ends in a slash for a folder that a sparse index does not spell out.
	path        string
	isSubmodule bool
}

// readIndex returns the entries of the index in a git folder.
func readIndex(gitFolder string, hashSize int) ([]indexEntry, error) {
	content, err := readBytes(filepath.Join(gitFolder, "index"))
	if err != nil {
		return nil, err
	}
	index, err := parseIndex(content, hashSize)
	if err != nil || index.shared == "" {
		return index.entries, err
	}
	content, err = readBytes(filepath.Join(gitFolder, index.shared))
	if err != nil {
		return nil, fmt.Errorf("its part %s cannot be read", index.shared)
	}
	shared, err := parseIndex(content, hashSize)
	if err != nil {
		return nil, err
	}
	err = eachSetBit(index.deleted, len(shared.entries), func(i int) { shared.entries[i] = indexEntry{} })
	// An entry that replaces a shared one has no path of its own either.
	return slices.DeleteFunc(append(shared.entries, index.entries...), func(e indexEntry) bool { return e.path == "" }), err
}

func parseIndex(content []byte, hashSize int) (gitIndex, error) {
	r := &binaryReader{rest: content[:max(len(content)-hashSize, 0)]} // a checksum ends the file
	if string(r.take(4)) != "DIRC" {
		return gitIndex{}, errDamagedIndex
	}
	version, count := r.number(4), r.number(4)
	if version < 2 || version > 4 {
		return gitIndex{}, fmt.Errorf("it has the unknown version %d", version)
	}
	var index gitIndex
	var entry indexEntry
	for ; count > 0 && !r.overrun; count-- {
		entry = readIndexEntry(r, version, hashSize, entry.path)
		index.entries = append(index.entries, entry)
	}
	for len(r.rest) > 0 {
		name := string(r.take(4))
		data := r.take(r.number(4))
		switch {
		case r.overrun:
		case name == "link" && len(data) >= hashSize:
			if hash := data[:hashSize]; len(bytes.Trim(hash, "\x00")) > 0 {
				index.shared, index.deleted = fmt.Sprintf("sharedindex.%x", hash), data[hashSize:]
			}
		case name == "sdir": // only announces the entries for folders
		case name[0] < 'A' || name[0] > 'Z': // a capital marks what a reader may pass over
			return gitIndex{}, fmt.Errorf("it needs the unknown extension %q", name)
		}
	}
	if r.overrun {
		return gitIndex{}, errDamagedIndex
	}
	return index, nil
}

func readIndexEntry(r *binaryReader, version uint64, hashSize int, previous string) indexEntry {
	const (
		bytesBeforeMode, bytesAfterMode = 24, 12
		submoduleMode                   = 0o160000
		hasMoreFlags                    = 1 << 14
	)
	before := len(r.rest)
	r.take(bytesBeforeMode)
	entry := indexEntry{isSubmodule: r.number(4) == submoduleMode}
	r.take(uint64(bytesAfterMode + hashSize))
	if r.number(2)&hasMoreFlags != 0 {
		r.take(2)
	}
	if version < 4 {
		entry.path = string(r.untilZero())
		r.take(uint64(len(r.rest)-before) % 8) // pads the entry to a multiple of eight bytes
		return entry
	}
	// Version 4 says how much of the previous path to drop, and what to add.
	dropped := r.varint()
	if dropped > uint64(len(previous)) {
		r.fail()
		return entry
	}
	entry.path = previous[:len(previous)-int(dropped)] + string(r.untilZero())
	return entry
}

// eachSetBit visits the ones among the first size bits of an EWAH bitmap. That
// is a series of marker words, each giving a run of equal words and the count of plain words after it.
func eachSetBit(bitmap []byte, size int, visit func(int)) error {
	if len(bitmap) == 0 {
		return nil
	}
	r := &binaryReader{rest: bitmap}
	r.take(4) // the count of bits
	r.rest = r.take(8 * r.number(4))
	position := 0
	addWord := func(word uint64) {
		for end := min(position+64, size); position < end; position, word = position+1, word>>1 {
			if word&1 != 0 {
				visit(position)
			}
		}
	}
	for len(r.rest) > 0 {
		marker := r.number(8)
		for run := uint32(marker >> 1); run > 0 && position < size; run-- {
			addWord(-(marker & 1))
		}
		for plain := marker >> 33; plain > 0 && !r.overrun; plain-- {
			addWord(r.number(8))
		}
	}
	if r.overrun {
		return errDamagedIndex
	}
	return nil
}

// A binaryReader gives zeros once it has run past the end, so that one check of overrun covers many reads.
type binaryReader struct {
	rest    []byte
	overrun bool
}

func (r *binaryReader) fail() { r.rest, r.overrun = nil, true }

func (r *binaryReader) take(size uint64) []byte {
	if size > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

// number reads a big-endian number of up to eight bytes.
func (r *binaryReader) number(size uint64) uint64 {
	var word [8]byte
	copy(word[8-size:], r.take(size))
	return binary.BigEndian.Uint64(word[:])
}

// varint reads git's number of seven bits a byte, in which each further byte also adds one.
func (r *binaryReader) varint() uint64 {
	for value := uint64(0); ; value++ {
		b := r.number(1)
		value = value<<7 | b&0x7f
		if b < 0x80 {
			return value
		}
	}
}

func (r *binaryReader) untilZero() []byte {
	taken, rest, found := bytes.Cut(r.rest, []byte{0})
	r.rest = rest
	if !found {
		r.fail()
	}
	return taken
}
