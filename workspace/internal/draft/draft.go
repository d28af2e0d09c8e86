// Package draft writes YAML for a person to fill in, from a description of its fields.
package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A Draft is YAML for a person to fill in, written both as a snippet with tab
// stops and as plain text with stand-in values.
type Draft struct {
	snippet, plain strings.Builder
	stops          int
}

// maxDepth ends the required fields of a schema that requires itself.
const maxDepth = 6

var (
	snippetEscapes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`)
	choiceEscapes  = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `|`, `\|`)
)

// Snippet returns the draft with tab stops.
func (d *Draft) Snippet() string { return d.snippet.String() }

// Plain returns the draft with stand-in values.
func (d *Draft) Plain() string { return d.plain.String() }

// Text adds literal text.
func (d *Draft) Text(s string) {
	d.snippet.WriteString(snippetEscapes.Replace(s))
	d.plain.WriteString(s)
}

// NewLine starts a line.
func (d *Draft) NewLine(indent int) { d.Text("\n" + strings.Repeat(" ", indent)) }

// Stop leaves a place to type in, with the given choices.
func (d *Draft) Stop(standIn string, choices ...string) {
	d.stops++
	d.plain.WriteString(standIn)
	switch len(choices) {
	case 0:
		fmt.Fprintf(&d.snippet, "$%d", d.stops)
	case 1:
		fmt.Fprintf(&d.snippet, "${%d:%s}", d.stops, snippetEscapes.Replace(choices[0]))
	default:
		for i, choice := range choices {
			choices[i] = choiceEscapes.Replace(choice)
		}
		fmt.Fprintf(&d.snippet, "${%d|%s|}", d.stops, strings.Join(choices, ","))
	}
}

// Entry writes a key, whose column is indent, with its value or the block that it opens.
func (d *Draft) Entry(name string, f *schema.Field, indent, depth int) {
	d.Text(syntax.Spell(name) + ":")
	switch {
	case f.Is("array"):
		d.NewLine(indent + 2)
		d.Text("- ")
		d.block(f.Items, indent+4, depth+1)
	case f.Is("object") && len(f.Types) == 1:
		d.NewLine(indent + 2)
		d.block(f, indent+2, depth+1)
	default:
		d.Text(" ")
		d.scalar(f, depth > 0)
	}
}

// block writes what a value requires, starting where the text is.
func (d *Draft) block(f *schema.Field, indent, depth int) {
	required := requiredNames(f)
	switch {
	case len(required) > 0 && depth < maxDepth:
		for i, name := range required {
			if i > 0 {
				d.NewLine(indent)
			}
			d.Entry(name, f.Properties[name], indent, depth)
		}
	case f.Is("object"):
		d.Stop("{}")
	case f.Is("array"):
		d.Stop("[]")
	default:
		d.scalar(f, true)
	}
}

// scalar leaves a stop for a value. With prefill it offers what the schema allows.
func (d *Draft) scalar(f *schema.Field, prefill bool) {
	var choices []string
	for _, value := range Values(f) {
		choices = append(choices, syntax.Spell(value))
	}
	standIn := `""`
	switch {
	case len(choices) > 0:
		standIn = choices[0]
	case f.Is("integer") || f.Is("number"):
		standIn = "0"
		if f.Bounds.Minimum != nil {
			standIn = syntax.SpellJSON(*f.Bounds.Minimum)
		}
	}
	if !prefill {
		choices = nil
	}
	d.Stop(standIn, choices...)
}

// Values returns the values worth offering for a scalar, the default first.
func Values(f *schema.Field) []any {
	if f == nil {
		return nil
	}
	values := slices.Concat([]any{f.Default}, f.Enum)
	if f.Is("boolean") && len(f.Enum) == 0 {
		values = append(values, true, false)
	}
	var kept []any
	for _, value := range values {
		if typ := schema.TypeOf(value); typ != "null" && typ != "object" && typ != "array" && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func requiredNames(f *schema.Field) []string {
	if f == nil {
		return nil
	}
	var names []string
	for _, name := range f.Required {
		if f.Requires(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if i := slices.Index(names, "name"); i > 0 { // people write the name first
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "name")
	}
	return names
}

// Body writes what follows apiVersion and kind in a new object whose keys are at column indent.
func (d *Draft) Body(root *schema.Field, indent int) {
	d.NewLine(indent)
	d.Text("metadata:")
	d.NewLine(indent + 2)
	d.Text("name: ")
	d.Stop("example", "example")
	names := requiredNames(root)
	// A schema may let spec be left out, but then nobody means to.
	if !slices.Contains(names, "spec") && len(requiredNames(root.Child("spec"))) > 0 {
		names = append(names, "spec")
	}
	for _, name := range names {
		if name != "apiVersion" && name != "kind" && name != "metadata" {
			d.NewLine(indent)
			d.Entry(name, root.Child(name), indent, 1)
		}
	}
}

// Skeleton drafts a new object whose keys are at column indent.
func Skeleton(kind *schema.Kind, indent int) *Draft {
	d := new(Draft)
	d.Text("apiVersion: " + syntax.Spell(kind.GroupVersion().String()))
	d.NewLine(indent)
	d.Text("kind: " + syntax.Spell(kind.Kind))
	d.Body(kind.Fields(), indent)
	return d
}
