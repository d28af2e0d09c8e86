package syntax

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Node is a value as it is written.
type Node struct {
	Span  text.Span
	Style Style
	// Text is a scalar's decoded text.
	Text    string
	Entries []Entry
	Items   []*Node
	// Anchor is the node that an alias stands for.
	Anchor *Node

	// byName is made for a large mapping without merges, in which many findings would take quadratic time.
	byName map[string]*Entry
}

// An Entry is a key and its value.
type Entry struct {
	// Name is the key as kubectl reads it.
	Name       string
	Key, Value *Node
	// Merged are the mappings that a << key brings in; the first has most say.
	Merged []*Node
}

// Style is the way in which a node is written.
type Style int

// The styles of scalars come first.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	BlockScalar
	Alias
	BlockMapping
	FlowMapping
	BlockList
	FlowList
)

// IsScalar reports whether n is written as a scalar.
func (n *Node) IsScalar() bool { return n.Style <= BlockScalar }

// IsEmpty reports whether nothing is written for n, as in "key:".
func (n *Node) IsEmpty() bool { return n.Style == Plain && n.Text == "" }

// Root returns the document's tree. It is built on first use, as most
// documents have no findings and need no positions.
func (d *Document) Root() *Node {
	switch {
	case d.root != nil:
	case d.parsed != nil:
		d.root = d.build(d.parsed, map[*yaml.Node]*Node{})
	default:
		d.root = &Node{Span: restOfLine(d.Text, skipBlanks(d.Text, 0))}
	}
	return d.root
}

func (d *Document) build(n *yaml.Node, anchors map[*yaml.Node]*Node) *Node {
	var node *Node
	switch n.Kind {
	case yaml.AliasNode:
		start := d.offset(n)
		span := text.Span{Start: start, End: min(start+1+len(n.Value), len(d.Text))}
		return &Node{Span: span, Style: Alias, Anchor: anchors[n.Alias]}
	case yaml.MappingNode, yaml.SequenceNode:
		node = d.collection(n, anchors)
	default:
		node = d.scalar(n)
	}
	if n.Anchor != "" {
		anchors[n] = node
	}
	return node
}

func (d *Document) collection(n *yaml.Node, anchors map[*yaml.Node]*Node) *Node {
	start := d.offset(n)
	node := &Node{Style: BlockList}
	end := start
	child := func(i int) *Node {
		built := d.build(n.Content[i], anchors)
		end = max(end, built.Span.End)
		return built
	}
	if n.Kind == yaml.SequenceNode {
		for i := range n.Content {
			node.Items = append(node.Items, child(i))
		}
	} else {
		node.Style, node.Entries = BlockMapping, slices.Grow(node.Entries, len(n.Content)/2)
		for i := 0; i+1 < len(n.Content); i += 2 {
			entry := Entry{Name: keyName(n.Content[i]), Key: child(i), Value: child(i + 1)}
			if isMerge(n.Content[i]) {
				if entry.Merged = entry.Value.Items; entry.Merged == nil {
					entry.Merged = []*Node{entry.Value}
				}
			}
			node.Entries = append(node.Entries, entry)
		}
		node.index()
	}
	if n.Style&yaml.FlowStyle != 0 {
		node.Style++ // each flow style follows its block style
		if len(n.Content) == 0 {
			end = start + strings.IndexAny(d.Text[start:], "[{") + 1
		}
		end = closingBracket(d.Text, end)
	}
	node.Span = text.Span{Start: start, End: max(start, end)}
	return node
}

// closingBracket returns the end of a flow collection whose last child ends at offset.
func closingBracket(s string, offset int) int {
	for at := skipBlanks(s, offset); at < len(s); at = skipBlanks(s, at+1) {
		if s[at] == ']' || s[at] == '}' {
			return at + 1
		}
		if s[at] != ',' && s[at] != ':' {
			break
		}
	}
	return offset
}

func (n *Node) index() {
	const large = 100
	if len(n.Entries) < large || slices.ContainsFunc(n.Entries, func(e Entry) bool { return e.Merged != nil }) {
		return
	}
	n.byName = make(map[string]*Entry, len(n.Entries))
	for i, e := range n.Entries {
		n.byName[e.Name] = &n.Entries[i]
	}
}

// entry finds the entry that gives a key its value: for kubectl the last one,
// merged or not. via is the alias that leads to it, if any.
func (n *Node) entry(name string) (found *Entry, via *Node) {
	if n.Anchor != nil {
		found, _ = n.Anchor.entry(name)
		return found, n
	}
	if n.byName != nil {
		return n.byName[name], nil
	}
	for i := range slices.Backward(n.Entries) {
		e := &n.Entries[i]
		if e.Merged == nil && e.Name == name {
			return e, nil
		}
		for _, merged := range e.Merged {
			if found, via := merged.entry(name); found != nil {
				return found, via
			}
		}
	}
	return nil, nil
}

// Scalars returns the keys and scalar values at and below n, in the order of the text. It follows no alias.
func (n *Node) Scalars() []*Node { return n.appendScalars(nil) }

func (n *Node) appendScalars(scalars []*Node) []*Node {
	if n.IsScalar() {
		return append(scalars, n)
	}
	for _, entry := range n.Entries {
		scalars = entry.Value.appendScalars(entry.Key.appendScalars(scalars))
	}
	for _, item := range n.Items {
		scalars = item.appendScalars(scalars)
	}
	return scalars
}
