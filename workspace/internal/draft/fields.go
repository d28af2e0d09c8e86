package draft

import (
	"slices"

	"github.com/crd-ls/crd-ls/internal/shape"
	"github.com/crd-ls/crd-ls/internal/standin"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// maxDepth ends the required fields of a schema that requires itself.
const maxDepth = 8

// A part is a value to draft.
type part struct {
	*schema.Field
	// blanks have paths from here.
	blanks []schema.Blank
	// listKeys identify the value in its list.
	listKeys []string
	depth    int
}

func (p part) child(step any) part {
	child := part{Field: p.Child(step), depth: p.depth + 1}
	for _, b := range p.blanks {
		if b.Path.HasPrefix(step) {
			b.Path = b.Path[1:]
			child.blanks = append(child.blanks, b)
		}
	}
	if p.Is("array") {
		child.listKeys = p.ListKeys
	}
	if len(child.blanks) > 0 { // blanks end by themselves
		child.depth = 1
	}
	return child
}

// Entry writes a key, whose column is indent, with its value or the block that it opens.
func (d *Draft) Entry(name string, f *schema.Field, indent int) {
	d.entry(name, part{Field: f}, indent)
}

// Section is [Draft.Entry] for a top-level key of a kind, such as spec, with the kind's blanks.
func (d *Draft) Section(kind *schema.Kind, name string, indent int) {
	d.entry(name, d.root(kind).child(name), indent)
}

func (d *Draft) root(kind *schema.Kind) part {
	if d.Partial {
		return part{Field: kind.Fields()}
	}
	return part{Field: kind.Fields(), blanks: kind.Blanks}
}

func (d *Draft) entry(name string, p part, indent int) {
	d.Text(syntax.Spell(name) + ":")
	switch {
	case p.Is("array"):
		d.NewLine(indent + 2)
		d.Text("- ")
		d.block(p.child(0), indent+4)
	case p.Is("object") && len(p.Types) == 1:
		d.NewLine(indent + 2)
		d.block(p, indent+2)
	default:
		d.Text(" ")
		d.scalar(p)
	}
}

// block writes what a value needs, starting where the text is.
func (d *Draft) block(p part, indent int) {
	names := d.needed(p)
	switch {
	case len(names) > 0 && p.depth < maxDepth:
		for i, name := range names {
			if i > 0 {
				d.NewLine(indent)
			}
			d.entry(name, p.child(name), indent)
		}
	case p.Is("object"):
		d.Stop("{}")
	case p.Is("array"):
		d.Stop("[]")
	default:
		d.scalar(p)
	}
}

// scalar leaves a stop for a value. A draft's first value is left to completion, which can also describe the choices.
func (d *Draft) scalar(p part) {
	for _, b := range p.blanks {
		switch {
		case b.RepeatsName:
			d.name()
			return
		case b.Example != "":
			d.example(b.Example)
			return
		}
	}
	var choices []string
	for _, value := range Values(p.Field) {
		choices = append(choices, syntax.Spell(value))
	}
	standIn := `""`
	if value := standin.For(p.Field, "", 0); shape.IsScalar(value) {
		standIn = syntax.Spell(value)
	}
	if d.stops == 0 {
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
		if shape.IsScalar(value) && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// needed returns the keys to write in a mapping: those that lead to blanks, then the required.
func (d *Draft) needed(p part) []string {
	if p.Field == nil {
		return nil
	}
	var names []string
	for _, b := range p.blanks {
		if len(b.Path) > 0 && !slices.Contains(names, b.Path[:1].Key()) {
			names = append(names, b.Path[:1].Key())
		}
	}
	chosen := len(names)
	for _, name := range p.Required {
		if p.Requires(name) && !slices.Contains(names, name) && (!d.Partial || slices.Contains(p.listKeys, name)) {
			names = append(names, name)
		}
	}
	if i := slices.Index(names, "name"); i > chosen { // people write the name first
		names = slices.Insert(slices.Delete(names, i, i+1), chosen, "name")
	}
	return names
}

// Body writes what follows apiVersion and kind in a new object whose keys are at column indent.
func (d *Draft) Body(kind *schema.Kind, indent int) {
	d.NewLine(indent)
	d.Text("metadata:")
	d.NewLine(indent + 2)
	d.Text("name: ")
	d.name()
	root := d.root(kind)
	names := d.needed(root)
	// A schema may let spec be left out, but then nobody means to.
	if !slices.Contains(names, "spec") && len(d.needed(root.child("spec"))) > 0 {
		names = append(names, "spec")
	}
	for _, name := range names {
		if name != "apiVersion" && name != "kind" && name != "metadata" {
			d.NewLine(indent)
			d.entry(name, root.child(name), indent)
		}
	}
}

// Skeleton writes a new object whose keys are at column indent.
func (d *Draft) Skeleton(kind *schema.Kind, indent int) {
	d.Text("apiVersion: " + syntax.Spell(kind.GroupVersion().String()))
	d.NewLine(indent)
	d.Text("kind: " + syntax.Spell(kind.Kind))
	d.Body(kind, indent)
}
