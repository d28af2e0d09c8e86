package syntax

import (
	"encoding/json"
	"errors"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// parseJSON reads a chunk that is known to be valid JSON. A YAML parser would
// not do: it refuses some of JSON's escapes.
func (d *Document) parseJSON() {
	reader := jsonReader{document: d}
	root := reader.node(0)
	if d.Broken {
		return
	}
	d.root = root
	if err := kubejson.Unmarshal([]byte(d.Text), &d.Value); err != nil {
		d.refuse(syntaxFault(restOfLine(d.Text, root.Span.Start), err.Error()))
	}
}

// jsonFault says where a text stops being JSON.
func jsonFault(s string) Fault {
	at := len(s)
	if failure, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(s), new(json.RawMessage))); ok {
		at = int(failure.Offset)
	}
	at = len(strings.TrimRight(s[:min(at, len(s))], " \t\r\n"))
	return syntaxFault(restOfLine(s, text.LineStart(s, at)), "this is not valid JSON, and after two JSON values kubectl reads nothing else")
}

// A jsonReader finds the spans in valid JSON.
type jsonReader struct {
	document *Document
	at       int
}

// peek passes over white space and punctuation, and returns the next byte.
func (r *jsonReader) peek() byte {
	s := r.document.Text
	r.at = len(s) - len(strings.TrimLeft(s[r.at:], " \t\r\n,:"))
	return s[r.at]
}

func (r *jsonReader) node(depth int) *Node {
	first, s := r.peek(), r.document.Text
	n := &Node{Span: text.Span{Start: r.at}}
	if depth > MaxDepth {
		r.document.refuse(depthFault(text.Span{Start: r.at, End: r.at + 1}))
		return n
	}
	switch first {
	case '{':
		n.Style, n.Entries = FlowMapping, r.entries(depth)
	case '[':
		n.Style = FlowList
		for r.at++; !r.document.Broken && r.peek() != ']'; {
			n.Items = append(n.Items, r.node(depth+1))
		}
		r.at++
	case '"':
		n.Style, r.at = DoubleQuoted, closingQuote(s, r.at)
		if n.Text = s[n.Span.Start+1 : r.at-1]; strings.Contains(n.Text, `\`) {
			_ = json.Unmarshal([]byte(s[n.Span.Start:r.at]), &n.Text) // Split has validated it
		}
	default:
		if length := strings.IndexAny(s[r.at:], " \t\r\n,]}"); length >= 0 {
			r.at += length
		} else {
			r.at = len(s)
		}
		n.Text = s[n.Span.Start:r.at]
	}
	n.Span.End = r.at
	return n
}

func (r *jsonReader) entries(depth int) []Entry {
	var entries []Entry
	seen := map[string]bool{}
	for r.at++; !r.document.Broken && r.peek() != '}'; {
		key := r.node(depth)
		if seen[key.Text] {
			r.document.warnOfDuplicate(key.Span, key.Text)
		}
		seen[key.Text] = true
		entries = append(entries, Entry{Name: key.Text, Key: key, Value: r.node(depth + 1)})
	}
	r.at++
	return entries
}
