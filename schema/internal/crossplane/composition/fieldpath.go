package composition

import (
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/crd-ls/crd-ls/schema"
)

// A segment is one step of a field path such as spec.ports[0].labels['a.b'].
type segment struct {
	step any // a key or an index
	// Range leaves out dots, brackets and quotes.
	schema.Range
	bracketed bool
}

func (s segment) wildcard() bool { return s.step == "*" }

// below returns the field that s leads to from parent.
func (s segment) below(parent *schema.Field) *schema.Field {
	if s.wildcard() && parent.Is("array") {
		return parent.Items
	}
	return parent.Child(s.step)
}

// split cuts a field path into segments. Unlike Crossplane's parser it keeps
// their ranges, and takes half-typed text: "" and "spec." end in an empty key.
func split(text string) []segment {
	var segments []segment
	for start := 0; ; {
		bracketed := strings.HasPrefix(text[start:], "[")
		stops := ".["
		if bracketed {
			start, stops = start+1, "]"
		}
		end := len(text)
		if i := strings.IndexAny(text[start:], stops); i >= 0 {
			end = start + i
		}
		segments = append(segments, newSegment(text[start:end], start, bracketed))
		if bracketed {
			end++
		}
		if end >= len(text) {
			return segments
		}
		if start = end; text[start] == '.' {
			start++
		}
	}
}

func newSegment(written string, start int, bracketed bool) segment {
	const quotes = `'"`
	key := fieldpath.Field(written).Field
	start += len(written) - len(strings.TrimLeft(written, quotes))
	s := segment{step: key, Range: schema.Range{Start: start, End: start + len(key)}, bracketed: bracketed}
	if parsed := fieldpath.FieldOrIndex(written); bracketed && parsed.Type == fieldpath.SegmentIndex {
		s.step = int(parsed.Index)
	}
	return s
}

// deadEnd returns the index of the segment that certainly leads nowhere, and
// the field that lacks it. The index is -1 if the path may exist.
func deadEnd(root *schema.Field, segments []segment) (int, *schema.Field) {
	f := root
	for i, s := range segments {
		if f == nil || s.wildcard() {
			break
		}
		child := s.below(f)
		_, isKey := s.step.(string)
		if child == nil && isKey && len(f.Types) > 0 && !f.Open && !f.Embedded {
			return i, f
		}
		f = child
	}
	return -1, nil
}

// holdsFields reports whether values of a field may have fields of their own.
func holdsFields(f *schema.Field) bool {
	return f == nil || len(f.Types) == 0 || f.Is("object") || f.Is("array")
}
