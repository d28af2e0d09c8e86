package composition

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
)

// A manifest is the literal part of a document that a template prints, in one choice of branches.
type manifest struct {
	// value has null for what an action prints, and lacks the entries whose keys one does.
	value schema.Object
	// keys and scalars are where those at each path are written.
	keys, scalars map[string]schema.Range
	paths         []schema.Path
	span          schema.Range
	// repeated has where a key is written again, as under another condition.
	repeated map[string]schema.Range
}

// maxBranches is how many branches of a template are read as YAML besides the first ones.
const maxBranches = 200

// manifests returns those of every branch. A document that is no YAML without its actions is left out.
func (t *goTemplate) manifests() (all []manifest) {
	type variant struct {
		start int
		text  string
	}
	offsets, seen := []int{-1}, map[variant]bool{}
	for _, a := range t.Actions {
		if (a.Keyword == gotemplate.Else || a.Keyword == gotemplate.Define) && len(offsets) <= maxBranches {
			offsets = append(offsets, a.End)
		}
	}
	for _, offset := range offsets {
		masked := t.AsYAML(offset)
		for _, span := range documents(masked) {
			key := variant{span.Start, masked[span.Start:span.End]}
			if seen[key] {
				continue
			}
			seen[key] = true
			if m, _ := t.readManifest(masked, span, firstWins); m.value != nil && !m.isAmbiguous() {
				all = append(all, m)
				if len(m.repeated) > 0 {
					m, _ = t.readManifest(masked, span, lastWins)
					all = append(all, m)
				}
			}
		}
	}
	return all
}

func documents(text string) (spans []schema.Range) {
	start := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		spans = append(spans, schema.Range{Start: start, End: start + len(strings.TrimSuffix(document, "\n---"))})
		start += len(document)
	}
	return spans
}

// isAmbiguous reports whether it has two kinds, of which conditions may pick one.
func (m manifest) isAmbiguous() bool {
	return m.repeated["kind"].End > 0 || m.repeated["apiVersion"].End > 0
}

// A precedence says which value of a repeated key is read.
type precedence bool

const firstWins, lastWins precedence = false, true

func (t *goTemplate) readManifest(masked string, span schema.Range, which precedence) (manifest, error) {
	var root yaml.Node
	text := masked[span.Start:span.End]
	if err := yaml.Unmarshal([]byte(text), &root); err != nil || len(root.Content) == 0 {
		return manifest{}, err
	}
	r := nodeReader{goTemplate: t, masked: masked, lines: []int{span.Start}, precedence: which}
	r.manifest = manifest{keys: map[string]schema.Range{}, scalars: map[string]schema.Range{}, repeated: map[string]schema.Range{}, span: span}
	for i := range len(text) {
		if text[i] == '\n' {
			r.lines = append(r.lines, span.Start+i+1)
		}
	}
	r.value, _ = r.read(root.Content[0], nil).(schema.Object)
	return r.manifest, nil
}

// A nodeReader makes a manifest of the nodes of a masked document.
type nodeReader struct {
	*goTemplate
	manifest
	masked string
	// lines has the offset at which each line of the document starts.
	lines      []int
	precedence precedence
}

// literal returns where a scalar is written, without quotes, and whether it is all literal text on one line.
func (r *nodeReader) literal(n *yaml.Node) (at schema.Range, ok bool) {
	if n.Kind != yaml.ScalarNode || n.Line > len(r.lines) || n.Value == "" || n.Style&^(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return at, false
	}
	at.Start = r.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(r.masked[at.Start:])
		at.Start += size
	}
	if n.Style != 0 {
		at.Start++
	}
	at.End = at.Start + len(n.Value)
	return at, at.End <= len(r.Text) && r.Slice(at) == n.Value
}

// meetsAction reports whether an action is on the rest of a value's line, or trims the line break after it, and so may add to it.
func (r *nodeReader) meetsAction(at schema.Range) bool {
	start, rest := strings.LastIndexByte(r.Text[:at.Start], '\n')+1, r.Text[at.End:]
	line, _, _ := strings.Cut(rest, "\n")
	next := at.End + len(rest) - len(strings.TrimLeft(rest, " \t\r\n\"'"))
	if i := r.ActionAt(next + 1); i != gotemplate.None && r.Prints(i) && r.Actions[i].TrimsLeft && !r.Pipeline(i).Value.Calls("nindent") {
		return true
	}
	hasAction := r.masked[start:at.End+len(line)] != r.Text[start:at.End+len(line)]
	isInBraces := strings.HasPrefix(strings.TrimLeft(line, `"' `), ",") || strings.Contains(r.masked[start:at.Start], "{")
	return hasAction && !isInBraces
}

// followsDefine reports whether a define prints right before a key and from further left, and so may open the key's parent.
func (r *nodeReader) followsDefine(key *yaml.Node) bool {
	at, _ := r.literal(key)
	i := r.ActionAt(len(strings.TrimRight(r.Text[:min(at.Start, len(r.Text))], " \r\n")) - 1)
	if i == gotemplate.None || r.Column(r.Actions[i].Start) >= key.Column-1 {
		return false
	}
	value := r.Pipeline(i).Value
	return r.Actions[i].Keyword == gotemplate.Run || value.Calls("include") && !value.Calls("indent", "nindent")
}

func (r *nodeReader) read(n *yaml.Node, at schema.Path) any {
	switch n.Kind {
	case yaml.MappingNode:
		if len(at) > 0 && len(n.Content) > 0 && r.followsDefine(n.Content[0]) {
			return nil
		}
		mapping := schema.Object{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key := n.Content[i].Value
			written, isLiteral := r.literal(n.Content[i])
			_, isRepeated := mapping[key]
			if isRepeated {
				r.repeated[at.Child(key).String()] = written
			}
			if isLiteral && key != "<<" && !fluxVariable.MatchString(key) && (!isRepeated || r.precedence == lastWins) {
				r.keys[at.Child(key).String()], r.paths = written, append(r.paths, at.Child(key))
				mapping[key] = r.read(n.Content[i+1], at.Child(key))
			}
		}
		return mapping
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = r.read(item, at.Child(i))
		}
		return list
	}
	written, isLiteral := r.literal(n)
	if !isLiteral || r.meetsAction(written) || fluxVariable.MatchString(n.Value) {
		return nil
	}
	r.scalars[at.String()] = written
	var value any = n.Value
	if n.Style == 0 && kubeyaml.Unmarshal([]byte(n.Value), &value) != nil { // typed as Kubernetes does
		return nil
	}
	return value
}

// rangeOf returns what is marked for a problem at a path.
func (m manifest) rangeOf(p schema.Problem) schema.Range {
	if at, isScalar := m.scalars[p.Path.String()]; isScalar && !p.OnKey {
		return at
	}
	for path := p.Path; len(path) > 0; path = path.Parent() {
		if at, isKey := m.keys[path.String()]; isKey {
			return at
		}
	}
	return m.scalars["kind"]
}

// objects returns the paths of the manifest's own object and of those that it holds.
func (m manifest) objects() []schema.Path {
	found := []schema.Path{nil}
	for _, held := range Held(m.value) {
		found = append(found, held.Path)
	}
	return slices.DeleteFunc(found, func(at schema.Path) bool { return schema.Get[schema.Object](m.value, at...) == nil })
}
