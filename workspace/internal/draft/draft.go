// Package draft writes YAML for a person to fill in, from a description of its fields.
package draft

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

// A Draft is YAML for a person to fill in, written both as a snippet with tab
// stops and as plain text with stand-in values.
type Draft struct {
	// Name is the object's name, if it has one yet.
	Name string
	// Partial means that the object is a patch, which needs only the keys that identify a list's item.
	Partial bool

	snippet, plain strings.Builder
	stops          int
	// nameStop is the stop of the object's name, which is typed once wherever it stands.
	nameStop int
	// startsEmpty and endsEmpty say that the first stop, or the last, has no text, and that nothing follows the last.
	startsEmpty, endsEmpty bool
}

var (
	snippetEscapes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`)
	choiceEscapes  = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `|`, `\|`)
)

// Snippet returns the draft with tab stops. An empty stop at the very end is the
// final one: editors would add another in the same place, and a Tab would seem to do nothing.
func (d *Draft) Snippet() string {
	if d.endsEmpty {
		return strings.TrimSuffix(d.snippet.String(), fmt.Sprint(d.stops)) + "0"
	}
	return d.snippet.String()
}

// Plain returns the draft with stand-in values.
func (d *Draft) Plain() string { return d.plain.String() }

// StartsEmpty reports whether the cursor is first put where nothing is written yet.
func (d *Draft) StartsEmpty() bool { return d.startsEmpty }

// Text adds literal text.
func (d *Draft) Text(s string) {
	d.snippet.WriteString(snippetEscapes.Replace(s))
	d.plain.WriteString(s)
	d.endsEmpty = d.endsEmpty && s == ""
}

// NewLine starts a line.
func (d *Draft) NewLine(indent int) { d.Text("\n" + strings.Repeat(" ", indent)) }

// Stop leaves a place to type in, with the given choices.
func (d *Draft) Stop(standIn string, choices ...string) {
	d.stops++
	d.plain.WriteString(standIn)
	if d.endsEmpty = len(choices) == 0; d.stops == 1 {
		d.startsEmpty = d.endsEmpty
	}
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

// name writes the object's name. All its places are one stop.
func (d *Draft) name() {
	name := syntax.Spell(cmp.Or(d.Name, "example"))
	if d.nameStop == 0 {
		d.Stop(name, name)
		d.nameStop = d.stops
		return
	}
	d.plain.WriteString(name)
	fmt.Fprintf(&d.snippet, "${%d:%s}", d.nameStop, snippetEscapes.Replace(name))
	d.endsEmpty = false
}

// example leaves a stop that holds some YAML. Quotes stay outside it, since what is typed over it may need them.
func (d *Draft) example(yaml string) {
	quote := ""
	if inner := strings.Trim(yaml, `"`); inner != yaml && inner != "" {
		quote, yaml = `"`, inner
	}
	d.Text(quote)
	d.Stop(yaml, yaml)
	d.Text(quote)
}
