package syntax

import (
	"encoding/json"
	"hash/maphash"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Chunk is the text of one document. What is found in a chunk depends on
// nothing outside it and counts from its start, so it can be kept while the
// rest of the file changes.
type Chunk struct {
	// Start is the chunk's offset in its file.
	Start int
	Source
}

// Source is a chunk without its place.
type Source struct {
	Text   string
	format format
	// opened means that kubectl parses the separator above with it, as it does
	// when that ends no document. Only then may the text start with "...".
	opened bool
}

// A Digest stands for a [Source] without holding on to its text.
type Digest struct {
	Hash   uint64
	Length int
}

var digestSeed = maphash.MakeSeed()

// Digest is the same for the sources that parse alike, within one process.
func (s Source) Digest() Digest { return Digest{maphash.Comparable(digestSeed, s), len(s.Text)} }

type format int

const (
	formatYAML format = iota
	formatJSON
	// formatBadSeparator is a line that starts with --- and goes on.
	formatBadSeparator
	// formatBadJSON is what follows several JSON values and is not one.
	formatBadJSON
)

// Split cuts a file into documents where kubectl does. There is always at least one.
func Split(file string) []Chunk {
	start := len(file) - len(strings.TrimPrefix(file, text.BOM))
	chunks, start := splitJSON(file, start)
	if len(chunks) > 0 && strings.Trim(file[start:], " \t\r\n") == "" {
		return chunks
	}
	if len(chunks) > 1 {
		return append(chunks, Chunk{start, Source{Text: file[start:], format: formatBadJSON}})
	}
	for line, opened := start, false; ; {
		if !strings.HasPrefix(file[line:], "---") {
			next := strings.Index(file[line:], "\n---")
			if next < 0 {
				return append(chunks, Chunk{start, Source{Text: file[start:], opened: opened}})
			}
			line += next + 1
		}
		end := len(file)
		if i := strings.IndexByte(file[line:], '\n'); i >= 0 {
			end = line + i + 1
		}
		if line > start {
			chunks = append(chunks, Chunk{start, Source{Text: file[start:line], opened: opened}})
		}
		if rest := strings.TrimSpace(file[line+len("---") : end]); rest != "" && rest[0] != '#' {
			chunks = append(chunks, Chunk{line, Source{Text: file[line:end], format: formatBadSeparator}})
		}
		start, line, opened = end, end, !opened && line == start
	}
}

// splitJSON takes the JSON values that a file opens with. Unless there are
// several, kubectl reads the rest as YAML.
func splitJSON(file string, start int) (chunks []Chunk, rest int) {
	if !strings.HasPrefix(strings.TrimLeft(file[start:], " \t\r\n"), "{") {
		return nil, start
	}
	decoder := json.NewDecoder(strings.NewReader(file[start:]))
	rest = start
	for value := (json.RawMessage{}); decoder.Decode(&value) == nil; {
		end := start + int(decoder.InputOffset())
		chunks = append(chunks, Chunk{rest, Source{Text: file[rest:end], format: formatJSON}})
		rest = end
	}
	if content := strings.TrimLeft(file[start:], " \t"); chunks == nil && strings.Contains(file[start:len(file)-len(content)], "\t") {
		return nil, len(file) - len(content) // on turning to YAML, kubectl skips what YAML would refuse
	}
	return chunks, rest
}

// ChunkAt returns the chunk that a cursor is in. It is not in any on a separator.
func ChunkAt(file string, offset int) (Chunk, bool) {
	for _, chunk := range Split(file) {
		end := chunk.Start + len(chunk.Text)
		if chunk.Start <= offset && (offset < end || offset == end && end == len(file)) {
			return chunk, true
		}
	}
	return Chunk{}, false
}
