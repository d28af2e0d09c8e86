package syntax

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	yamlv4 "go.yaml.in/yaml/v4"
	"gopkg.in/yaml.v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

var (
	errorPrefix   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	noBreakSpace  = regexp.MustCompile(`(?m)^[ -]*(?:[\w./-]+:)?(\x{A0})`)
	indentedStart = regexp.MustCompile(`(?m)^ +(---)[ \r]*$`)
	unprintable   = regexp.MustCompile(`[^\t\n\r\x20-\x7E\x{85}\x{A0}-\x{D7FF}\x{E000}-\x{FFFD}\x{10000}-\x{10FFFF}]`)
)

const (
	missingColon = "could not find expected ':'"
	strayColon   = "mapping values are not allowed in this context"
	endInString  = "found unexpected end of stream"
	neverClosed  = "this quoted string is never closed"
	lacksColon   = `a ":" and a space must follow this key`
)

// A rewording puts a parser's complaint in the user's terms.
type rewording struct {
	message string
	// atOpening blames where the construct began: the parser only notices much later.
	atOpening bool
}

var rewordings = map[string]rewording{
	endInString:                                   {neverClosed, true},
	"found unexpected document indicator":         {neverClosed, true},
	missingColon:                                  {lacksColon + "; if it is text, indent it further", true},
	"did not find expected ',' or ']'":            {`this list lacks a "," or its closing "]"`, true},
	"did not find expected ',' or '}'":            {`this mapping lacks a "," or its closing "}"`, true},
	strayColon:                                    {`a ":" is not allowed here; check the indentation, or quote the value`, false},
	"did not find expected key":                   {"a key was expected here; check the indentation and the quotes", false},
	"did not find expected '-' indicator":         {`a list item ("- ") was expected here; check the indentation`, false},
	"found character that cannot start any token": {"a value cannot start with this character; quote it", false},
	"found unknown escape character":              {"unknown escape in double quotes; double the backslash, or use single quotes", false},

	"did not find expected alphabetic or numeric character": {`"*" and "&" start an alias or an anchor; quote the value`, false},
}

// locateSyntaxError finds the place of a parser's error. yaml.v3 gives only a
// line, often too early, so its successor is asked about the same text.
func (d *Document) locateSyntaxError(err error) Fault {
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	message, offset := err.Error(), 0
	if prefix != nil {
		line, _ := strconv.Atoi(prefix[1])
		message, offset = message[len(prefix[0]):], d.yamlLines().offset(line, 1)
	}
	if strings.HasPrefix(message, "exceeded max depth") {
		return depthFault(restOfLine(d.Text, offset))
	}
	if at := unprintable.FindStringIndex(d.Text); at != nil && strings.Contains(message, "control characters") {
		return unprintableFault(d.Text, text.Span{Start: at[0], End: at[1]})
	}
	if name := unknownAnchor.FindStringSubmatch(message); name != nil {
		offset = max(strings.Index(d.Text, "*"+name[1]), 0)
		message = "no anchor " + schema.Quote(name[1]) + " comes before this alias in its document"
	}
	reworded, known := rewordings[message]
	if mark := d.preciseMark(reworded.atOpening); mark.Line > 0 {
		offset = d.yamlLines().offset(mark.Line, mark.Column)
	}
	if opening, found := d.unclosedQuote(); found {
		return syntaxFault(restOfLine(d.Text, opening), neverClosed)
	}
	if space, found := misplacedSpace(d.Text, offset); found {
		return syntaxFault(space, "this is a no-break space (U+00A0), which YAML reads as text; use a plain space")
	}
	if dashes, found := indentedSeparator(d.Text, offset, message == strayColon); found {
		return syntaxFault(dashes, `"---" starts a new document only at the start of its line; remove the spaces before it`)
	}
	if key, found := d.halfTypedKey(offset); found {
		return syntaxFault(key, lacksColon)
	}
	switch {
	case strings.HasPrefix(d.Text[offset:], "\t"):
		return syntaxFault(text.Span{Start: offset, End: offset + 1}, "YAML does not allow a tab as indentation; use spaces")
	case strings.HasPrefix(d.Text, "%"):
		return syntaxFault(restOfLine(d.Text, 0), "kubectl does not accept YAML directives; remove this line")
	case known:
		message = reworded.message
	}
	if content := strings.TrimRight(d.Text, " \t\r\n"); offset >= len(content) {
		offset = text.LineStart(content, len(content))
	}
	return syntaxFault(restOfLine(d.Text, offset), message)
}

// misplacedSpace finds a no-break space, as pasted from a web page, that stands
// for indentation or follows a key, on the line of offset or the one before.
func misplacedSpace(s string, offset int) (text.Span, bool) {
	return findGroup(noBreakSpace, s, lineBefore(s, offset), text.LineEnd(s, offset))
}

// indentedSeparator finds a "---" that an editor left indented, on the line of offset.
// Read as the start of a value, it fails only on the next line.
func indentedSeparator(s string, offset int, orBefore bool) (text.Span, bool) {
	from := text.LineStart(s, offset)
	if orBefore {
		from = lineBefore(s, offset)
	}
	return findGroup(indentedStart, s, from, text.LineEnd(s, offset))
}

func lineBefore(s string, offset int) int {
	return text.LineStart(s, len(strings.TrimRight(s[:text.LineStart(s, offset)], "\r\n")))
}

// findGroup returns the span of a pattern's first group in s[from:to].
func findGroup(pattern *regexp.Regexp, s string, from, to int) (text.Span, bool) {
	at := pattern.FindStringSubmatchIndex(s[from:to])
	if at == nil {
		return text.Span{}, false
	}
	return text.Span{Start: at[2], End: at[3]}.Shift(from), true
}

func unprintableFault(s string, span text.Span) Fault {
	if strings.Count(s, "\x00") > len(s)/3 {
		return syntaxFault(span, "this looks like UTF-16 without a byte order mark, which kubectl cannot read; save it as UTF-8")
	}
	return syntaxFault(span, "the control character "+strconv.QuoteToASCII(s[span.Start:span.End])+" is not allowed in YAML")
}

func (d *Document) preciseMark(atOpening bool) yamlv4.Mark {
	var failure *yamlv4.LoadError
	if !errors.As(yamlv4.Unmarshal([]byte(d.terminated()), new(yamlv4.Node)), &failure) {
		return yamlv4.Mark{}
	}
	if atOpening && failure.ContextMark.Line > 0 {
		return failure.ContextMark
	}
	return failure.Mark
}

// locateDecodingError finds the node that parses but cannot become JSON.
// kubectl's decoder names no place.
func (d *Document) locateDecodingError(err error) Fault {
	if tab, found := d.refusedTab(err); found {
		return syntaxFault(tab, tabInComment)
	}
	culprit, message := undecodable(d.parsed)
	if culprit == nil {
		culprit, message = d.parsed, errorPrefix.ReplaceAllString(err.Error(), "")
	}
	span := d.build(culprit, map[*yaml.Node]*Node{}).Span
	span.End = min(span.End, text.LineEnd(d.Text, span.Start))
	return syntaxFault(span, schema.Shorten(message, 200))
}

func undecodable(n *yaml.Node) (*yaml.Node, string) {
	if n.Kind == yaml.ScalarNode {
		if _, finite := scalarValue(n); !finite {
			return n, "JSON has no number " + n.Value + "; quote it"
		}
		if n.Style&yaml.TaggedStyle != 0 && strings.HasPrefix(n.Tag, "!!") {
			if _, err := kubeyaml.YAMLToJSON([]byte(n.Tag + " " + SpellJSON(n.Value))); err != nil {
				return n, schema.Quote(n.Value) + " is not a valid " + n.Tag
			}
		}
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			if culprit, message := badEntry(child, n.Content[i+1]); culprit != nil {
				return culprit, message
			}
		} else if culprit, message := undecodable(child); culprit != nil {
			return culprit, message
		}
	}
	return nil, ""
}

func badEntry(key, value *yaml.Node) (*yaml.Node, string) {
	if isMerge(key) {
		for _, merged := range mergedNodes(value) {
			if followAlias(merged).Kind != yaml.MappingNode {
				return merged, "<< can only merge a mapping, or a list of mappings"
			}
		}
		return nil, ""
	}
	if followAlias(key).Kind != yaml.ScalarNode {
		return key, "a list or mapping cannot be a key; quote it if it is text"
	}
	if typed, finite := scalarValue(followAlias(key)); typed == nil && finite {
		return key, "a key cannot be null; quote it"
	}
	return nil, ""
}

func mergedNodes(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

func followAlias(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}
