package analysis

import "strings"

// Markup says how a front end writes the parts of a [Doc]. Its functions get text from users' files.
type Markup struct {
	Text, Strong, Code func(string) string
	Link               func(name string, to Location) string
}

func unchanged(s string) string { return s }

// PlainText is the markup that changes nothing.
var PlainText = Markup{unchanged, unchanged, unchanged, func(name string, _ Location) string { return name }}

// Heading returns the first line of a doc.
func (d *Doc) Heading(m Markup) string {
	heading := m.Strong(d.Name)
	if d.Type != "" {
		heading += ": " + m.Code(d.Type)
	}
	if d.Required {
		heading += ", required"
	}
	if d.Deprecated {
		heading += ", " + m.Strong("deprecated")
	}
	return heading
}

// Render writes a doc as paragraphs.
func (d *Doc) Render(m Markup) string {
	paragraphs := []string{d.Heading(m)}
	if d.Description != "" {
		paragraphs = append(paragraphs, m.Text(d.Description))
	}
	var facts []string
	for _, fact := range d.Facts {
		var parts []string
		for _, code := range fact.Code {
			parts = append(parts, m.Code(code))
		}
		line := strings.Join(parts, ", ")
		if line != "" && fact.Remark != "" {
			line += ": "
		}
		facts = append(facts, "- "+m.Text(fact.Label)+": "+line+m.Text(fact.Remark))
	}
	if facts != nil {
		paragraphs = append(paragraphs, strings.Join(facts, "\n"))
	}
	if d.Source != nil {
		paragraphs = append(paragraphs, "Defined in "+m.Link(d.SourceName, *d.Source))
	}
	return strings.Join(paragraphs, "\n\n")
}
