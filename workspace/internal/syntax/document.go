// Package syntax reads YAML and JSON as kubectl does, and is the only code that
// translates between paths and places in the text.
//
// Invariants:
//   - Parsing never fails: a document that kubectl would refuse has faults instead.
//   - A document's value equals what sigs.k8s.io/yaml makes of the same text.
//   - Offsets count from the start of the document's chunk.
//   - A Document belongs to one goroutine and one question. It is large, so keep
//     what was learnt from it and parse again when there is another question.
package syntax

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Document is one parsed chunk.
type Document struct {
	Source
	// Value is what kubectl would send, or nil if the document is empty or Broken.
	Value any
	// Broken means that there is no value; Faults say why.
	Broken bool
	Faults []Fault

	parsed *yaml.Node
	lines  *yamlLines
	root   *Node
}

// A Fault is a problem in the text itself.
type Fault struct {
	Span     text.Span
	Code     schema.Code
	Severity schema.Severity
	Message  string
}

// Parse reads one document.
func Parse(source Source) *Document {
	d := &Document{Source: source}
	if fault, over := oversize(source.Text); over {
		d.refuse(fault)
		return d
	}
	switch source.format {
	case formatBadSeparator:
		d.refuse(syntaxFault(restOfLine(d.Text, 0), "a document separator must be --- alone on its line, or with a comment"))
	case formatBadJSON:
		d.refuse(jsonFault(d.Text))
	case formatJSON:
		d.parseJSON()
	default:
		if err := bug.Expect(d.parseYAML); err != nil {
			d.refuse(syntaxFault(restOfLine(d.Text, 0), "this document cannot be read: "+err.Error()))
		}
	}
	return d
}

func (d *Document) refuse(fault Fault) {
	d.Value, d.Broken, d.Faults = nil, true, []Fault{fault}
	d.parsed = nil // its aliases may be beyond the limits, and no question may follow them
}

func (d *Document) warn(span text.Span, code schema.Code, format string, args ...any) {
	d.Faults = append(d.Faults, Fault{span, code, schema.Warning, fmt.Sprintf(format, args...)})
}

func syntaxFault(span text.Span, message string) Fault {
	return Fault{Span: span, Code: schema.CodeSyntax, Message: message}
}

// terminated returns the text as kubectl's line reader passes it on. The final
// line break matters to a block scalar at the end.
func (d *Document) terminated() string {
	if strings.HasSuffix(d.Text, "\n") {
		return d.Text
	}
	return d.Text + "\n"
}

func (d *Document) parseYAML() {
	decoder := yaml.NewDecoder(strings.NewReader(d.terminated()))
	var top yaml.Node
	if err := decoder.Decode(&top); errors.Is(err, io.EOF) {
		d.warnOfTabBelowComment()
		return
	} else if err != nil {
		// The two parsers differ in corners, and kubectl's has the last word,
		// unless there may be aliases, which cannot be measured without a tree.
		if mayHaveAlias(d.Text) || d.askKubectl() != nil {
			d.refuse(d.locateSyntaxError(err))
		}
		return
	}
	d.parsed = top.Content[0]
	c := converter{document: d, mayMissTags: hasBareTag(d.Text)}
	d.Value = c.convert(d.parsed, 0)
	if c.unusual || c.tooDeep != nil {
		if fault, over := d.overgrown(c.tooDeep); over {
			d.refuse(fault)
			return
		}
		if err := d.askKubectl(); err != nil {
			d.refuse(d.locateDecodingError(err))
			return
		}
	} else {
		d.warnOfTabBelowComment()
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		d.warnOfIgnoredText()
	}
}

var aliasName = regexp.MustCompile(`\*[\w-]+`)

// mayHaveAlias reports whether the text spells an alias and an anchor for it.
func mayHaveAlias(s string) bool {
	const compared = 100
	aliases := aliasName.FindAllString(s, compared)
	return len(aliases) == compared || slices.ContainsFunc(aliases, func(alias string) bool { return strings.Contains(s, "&"+alias[1:]) })
}

// asSent returns the text that kubectl's decoder gets.
func (d *Document) asSent() string {
	if d.opened {
		return "---\n" + d.terminated()
	}
	return d.terminated()
}

// askKubectl takes the value from kubectl's own decoder.
func (d *Document) askKubectl() error {
	encoded, err := kubeyaml.YAMLToJSON([]byte(d.asSent()))
	if err != nil {
		return err
	}
	d.Value = nil
	return kubejson.Unmarshal(encoded, &d.Value)
}

func (d *Document) warnOfIgnoredText() {
	for offset := d.Root().Span.End; offset < len(d.Text); offset = text.LineEnd(d.Text, offset) + 1 {
		span := restOfLine(d.Text, offset)
		if rest := d.Text[span.Start:span.End]; rest != "" && rest[0] != '#' && !strings.HasPrefix(rest, "...") {
			cause, first := "the document above has ended", d.Root().Span.Start
			if span.Start-text.LineStart(d.Text, span.Start) < first-text.LineStart(d.Text, first) && d.Root().Style == BlockMapping {
				cause = "the document's first line is indented more than this one"
			}
			d.warn(span, schema.CodeIgnoredText, "kubectl ignores everything from here to the next ---, as %s", cause)
			return
		}
	}
}

// restOfLine spans a line from offset on, without the blanks around it.
func restOfLine(s string, offset int) text.Span {
	offset = min(offset, len(s))
	rest := strings.TrimRight(s[offset:text.LineEnd(s, offset)], " \t")
	end := offset + len(rest)
	return text.Span{Start: end - len(strings.TrimLeft(rest, " \t")), End: end}
}
