package helm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// declaredValues describes what a chart's own values.yaml, with its comments, and its schema declare.
var declaredValues = query.Define("helm.declaredValues", func(c *query.Ctx, dir string) *schema.Field {
	l, fields := layouts.Get(c, dir), &schema.Field{Types: []string{"object"}}
	for d := range document.Open(c, l.pathOf(engine.ValuesName)).Documents(nil) {
		if d.Broken { // a line is being typed
			d = d.Mended(d.Faults[0].Span.Start)
		}
		if d.Value != nil {
			fields = united(fields, fieldOfValue(d.Document, d.Root(), d.Value))
		}
	}
	if content, err := files.Bytes(c, l.pathOf(engine.SchemaName)); err == nil {
		if compiled, err := engine.CompileSchema(content); err == nil {
			fields = united(engine.FieldOf(compiled), fields)
		}
	}
	return fields
})

func fieldOfValue(d *syntax.Document, n *syntax.Node, value any) *schema.Field {
	f := new(schema.Field)
	if value != nil {
		f.Types = []string{schema.TypeOf(value)}
	}
	switch n = cmp.Or(n.Anchor, n); value := value.(type) {
	case schema.Object:
		f.Properties, f.Open = map[string]*schema.Field{}, len(value) == 0
		entries := map[string]syntax.Entry{}
		for _, e := range slices.Backward(n.Entries) {
			entries[e.Name] = e
		}
		for key, member := range value {
			child, comment := n, ""
			if e, isWritten := entries[key]; isWritten {
				child, comment = e.Value, commentOf(d.Text, e)
			}
			f.Properties[key] = fieldOfValue(d, child, member)
			if f.Properties[key].Description = comment; mayBeSecret.MatchString(key) {
				f.Properties[key].Default = nil
			}
		}
	case []any:
		for i, item := range value[:min(len(value), len(n.Items))] {
			f.Items = united(f.Items, fieldOfValue(d, n.Items[i], item))
		}
	default:
		f.Default = value
	}
	return f
}

var (
	// commentMarks are those of YAML, of helm-docs and of Bitnami's generator.
	commentMarks = regexp.MustCompile(`^#+ ?(?:-- (?:\(\w+\) )?|@param \S+ (?:\[\S+\] )?)?`)
	// notProse matches an annotation for a tool, and an entry that is commented out.
	notProse = regexp.MustCompile(`^(?:@|\+docs:|yaml-language-server:|\s*(?:- |[\w./-]+:(?: \S*)?$))`)
)

// commentOf returns the prose of the comment above an entry, or else of that after it.
func commentOf(source string, e syntax.Entry) string {
	var lines []string
	start := text.LineStart(source, e.Key.Span.Start)
	for above := start; above > 0; {
		end := above
		above = text.LineStart(source, end-1)
		line := strings.TrimSpace(source[above:end])
		if !strings.HasPrefix(line, "#") {
			break
		}
		lines = append([]string{line}, lines...)
		if strings.HasPrefix(line, "# -- ") {
			break
		}
	}
	if end := text.LineEnd(source, start); lines == nil {
		from := e.Key.Span.End
		if e.Value.Span.End <= end {
			from = max(from, e.Value.Span.End)
		}
		if i := strings.Index(source[min(from, end):end], " #"); i >= 0 {
			lines = []string{source[from+i+1 : end]}
		}
	}
	for i, line := range lines {
		lines[i] = commentMarks.ReplaceAllString(line, "")
	}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, notProse.MatchString), "\n"))
}

// united returns a field with all that two say, of which the first has more weight. It changes neither.
// Only the first may refer to itself.
func united(a, b *schema.Field) *schema.Field {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	f := *a
	if f.Types == nil {
		f.Types = b.Types
	}
	if f.Enum == nil {
		f.Enum = b.Enum
	}
	if b.Default != nil {
		f.Default = b.Default
	}
	if !strings.Contains(f.Description, b.Description) {
		f.Description = strings.TrimSpace(b.Description + "\n\n" + f.Description)
	}
	f.Open, f.Items, f.Values = a.Open || b.Open, united(a.Items, b.Items), united(a.Values, b.Values)
	if len(b.Properties) > 0 {
		f.Properties = map[string]*schema.Field{}
		maps.Copy(f.Properties, a.Properties)
		for key, property := range b.Properties {
			f.Properties[key] = united(cmp.Or(a.Properties[key], a.Values), property)
		}
	}
	return &f
}

// knownValues describes all that a chart and those below it declare or read. more adds to that of each chart.
func knownValues(c *query.Ctx, t *tree, more func(dir string, known *schema.Field) *schema.Field) *schema.Field {
	if t.isArchive {
		return &schema.Field{Types: []string{"object"}, Open: true}
	}
	known := united(declaredValues.Get(c, t.Dir), valuesRead.Get(c, t.Dir))
	if more != nil {
		known = more(t.Dir, known)
	}
	all := *known
	all.Properties = map[string]*schema.Field{}
	maps.Copy(all.Properties, known.Properties)
	for _, i := range t.missing {
		key := cmp.Or(t.Dependencies[i].Alias, t.Dependencies[i].Name)
		all.Properties[key] = united(&schema.Field{Open: true}, all.Properties[key])
	}
	for _, child := range t.children {
		below := knownValues(c, child, more)
		for _, key := range child.keys {
			if own := declaredValues.Get(c, t.Dir).Properties[key]; !child.IsLibrary {
				all.Properties[key] = united(below, shallow(own, maxValuesDepth))
			}
		}
		if global := below.Properties["global"]; global != nil && all.Properties["global"] == nil {
			all.Properties["global"] = global
		}
	}
	return &all
}

// maxValuesDepth is how deep values are described where two sources meet.
const maxValuesDepth = 8

// shallow returns a copy of a field down to a depth, so that it does not refer to itself. Equal parts are shared.
func shallow(f *schema.Field, depth int) *schema.Field {
	type key struct {
		field *schema.Field
		depth int
	}
	copies := map[key]*schema.Field{}
	var copyOf func(f *schema.Field, depth int) *schema.Field
	copyOf = func(f *schema.Field, depth int) *schema.Field {
		if made := copies[key{f, depth}]; made != nil || f == nil || depth == 0 {
			return made
		}
		cut := *f
		cut.Items, cut.Values, cut.Properties = copyOf(f.Items, depth-1), copyOf(f.Values, depth-1), map[string]*schema.Field{}
		for name, property := range f.Properties {
			if property = copyOf(property, depth-1); property != nil {
				cut.Properties[name] = property
			}
		}
		copies[key{f, depth}] = &cut
		return &cut
	}
	return copyOf(f, depth)
}
