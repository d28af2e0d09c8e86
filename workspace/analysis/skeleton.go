package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A draft is YAML for a person to fill in, written both as a snippet with tab
// stops and as plain text with stand-in values.
type draft struct {
	snippet, plain strings.Builder
	stops          int
}

// draftDepth ends the required fields of a schema that requires itself.
const draftDepth = 6

var (
	snippetEscapes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`)
	choiceEscapes  = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `|`, `\|`)
)

func (d *draft) text(s string) {
	d.snippet.WriteString(snippetEscapes.Replace(s))
	d.plain.WriteString(s)
}

func (d *draft) newLine(indent int) { d.text("\n" + strings.Repeat(" ", indent)) }

// stop leaves a place to type in, with the given choices.
func (d *draft) stop(standIn string, choices ...string) {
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

// entry writes a key, whose column is indent, with its value or the block that it opens.
func (d *draft) entry(name string, f *schema.Field, indent, depth int) {
	d.text(syntax.Spell(name) + ":")
	switch {
	case f.Is("array"):
		d.newLine(indent + 2)
		d.text("- ")
		d.block(f.Items, indent+4, depth+1)
	case f.Is("object") && len(f.Types) == 1:
		d.newLine(indent + 2)
		d.block(f, indent+2, depth+1)
	default:
		d.text(" ")
		d.scalar(f, depth > 0)
	}
}

// block writes what a value requires, starting where the text is.
func (d *draft) block(f *schema.Field, indent, depth int) {
	required := requiredNames(f)
	switch {
	case len(required) > 0 && depth < draftDepth:
		for i, name := range required {
			if i > 0 {
				d.newLine(indent)
			}
			d.entry(name, f.Properties[name], indent, depth)
		}
	case f.Is("object"):
		d.stop("{}")
	case f.Is("array"):
		d.stop("[]")
	default:
		d.scalar(f, true)
	}
}

// scalar leaves a stop for a value. With prefill it offers what the schema allows.
func (d *draft) scalar(f *schema.Field, prefill bool) {
	var choices []string
	for _, value := range valuesOf(f) {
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
	d.stop(standIn, choices...)
}

// valuesOf returns the values worth offering for a scalar, the default first.
func valuesOf(f *schema.Field) []any {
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

// body writes what follows apiVersion and kind in a new object whose keys are at column indent.
func (d *draft) body(root *schema.Field, indent int) {
	d.newLine(indent)
	d.text("metadata:")
	d.newLine(indent + 2)
	d.text("name: ")
	d.stop("example", "example")
	names := requiredNames(root)
	// A schema may let spec be left out, but then nobody means to.
	if !slices.Contains(names, "spec") && len(requiredNames(root.Child("spec"))) > 0 {
		names = append(names, "spec")
	}
	for _, name := range names {
		if name != "apiVersion" && name != "kind" && name != "metadata" {
			d.newLine(indent)
			d.entry(name, root.Child(name), indent, 1)
		}
	}
}

func skeleton(kind *schema.Kind, indent int) *draft {
	d := new(draft)
	d.text("apiVersion: " + syntax.Spell(kind.GroupVersion().String()))
	d.newLine(indent)
	d.text("kind: " + syntax.Spell(kind.Kind))
	d.body(kind.Fields(), indent)
	return d
}

// Skeleton returns a snippet for a new object in a file at from, or "" for an unknown kind.
func Skeleton(s *workspace.Snapshot, from string, gvk schema.GVK) string {
	if choice := firstChoice(s.View(from), gvk); choice.Kind != nil {
		return skeleton(choice.Kind, 0).snippet.String() + "\n"
	}
	return ""
}

// KnownKinds lists the preferred version of every kind, those of the workspace first.
func KnownKinds(s *workspace.Snapshot) []schema.Listing {
	return preferred(s.View(s.Root().Folder).Listings(), nil)
}
