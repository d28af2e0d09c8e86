package syntax

import (
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A converter turns ordinary nodes into values by kubectl's rules, which saves
// parsing each document twice. It leaves the rest to kubectl's own decoder.
type converter struct {
	document *Document
	// unusual means that it met a tag, alias, merge or key that is no string.
	unusual bool
	// mayMissTags means that the text may hold a tag that only its place gives away.
	mayMissTags bool
	tooDeep     *yaml.Node
}

func (c *converter) convert(n *yaml.Node, depth int) any {
	if depth > MaxDepth {
		c.tooDeep = n
		return nil
	}
	if n.Kind == yaml.AliasNode || n.Style&yaml.TaggedStyle != 0 || c.mayMissTags && c.document.hasProperty(n) {
		c.unusual = true
	}
	switch n.Kind {
	case yaml.MappingNode:
		return c.convertMapping(n, depth)
	case yaml.SequenceNode:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = c.convert(item, depth+1)
		}
		return list
	case yaml.ScalarNode:
		value, finite := scalarValue(n)
		c.unusual = c.unusual || !finite
		return value
	}
	return nil
}

func (c *converter) convertMapping(n *yaml.Node, depth int) map[string]any {
	mapping := make(map[string]any, len(n.Content)/2)
	for i := 0; i+1 < len(n.Content); i += 2 {
		keyNode := n.Content[i]
		key, isString := c.convert(keyNode, depth+1).(string)
		value := c.convert(n.Content[i+1], depth+1)
		if !isString || isMerge(keyNode) {
			c.unusual = true
			key = keyName(keyNode)
		}
		size := len(mapping)
		mapping[key] = value
		if len(mapping) == size && !isMerge(keyNode) && keyNode.Kind == yaml.ScalarNode {
			c.document.warnOfDuplicate(c.document.scalar(keyNode).Span, key)
		}
	}
	return mapping
}

func (d *Document) warnOfDuplicate(span text.Span, key string) {
	d.warn(span, schema.CodeDuplicateKey, "duplicate key %s; kubectl keeps this value and drops the earlier one", schema.Quote(key))
}

func isMerge(key *yaml.Node) bool { return key.Kind == yaml.ScalarNode && key.Tag == "!!merge" }

const nonPlain = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

func scalarValue(n *yaml.Node) (value any, finite bool) {
	if n.Style&(nonPlain|yaml.TaggedStyle) != 0 {
		return n.Value, true
	}
	return plainValue(n.Value)
}

// keyName returns the JSON key that kubectl makes of a YAML key: `on` is "true".
func keyName(key *yaml.Node) string {
	if key.Alias != nil {
		key = key.Alias
	}
	switch value, _ := scalarValue(key); value := value.(type) {
	case bool:
		return strconv.FormatBool(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		return infinities.Replace(strconv.FormatFloat(value, 'g', -1, 32))
	}
	return key.Value
}

var infinities = strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf")

var yamlFloat = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// plainValue types an unquoted scalar as YAML 1.1 and then JSON do.
// JSON has no infinity and no NaN, so those are not finite.
func plainValue(s string) (value any, finite bool) {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return nil, false
	}
	switch first := s[0]; {
	case first == '.':
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return throughJSON(f), true
		}
	case first == '+' || first == '-' || '0' <= first && first <= '9':
		if number := plainNumber(strings.ReplaceAll(s, "_", "")); number != nil {
			return number, true
		}
	}
	return s, true
}

func plainNumber(digits string) any {
	if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return i
	}
	if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return float64(u)
	}
	if yamlFloat.MatchString(digits) {
		if f, err := strconv.ParseFloat(digits, 64); err == nil {
			return throughJSON(f)
		}
	}
	if bits, ok := strings.CutPrefix(digits, "0b"); ok { // even 0b-1 is a number
		if i, err := strconv.ParseInt(bits, 2, 64); err == nil {
			return i
		}
	}
	return nil
}

// throughJSON returns what is left of a float after JSON, which writes 1.0 as 1.
func throughJSON(f float64) any {
	if i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
		return i
	}
	return f
}

// hasBareTag reports whether the text may hold the tag "!", which makes a
// string for kubectl but leaves no trace in the node tree.
func hasBareTag(s string) bool {
	for {
		i := strings.IndexByte(s, '!')
		if i < 0 {
			return false
		}
		opens := i == 0 || !isWordByte(s[i-1])
		if s = s[i+1:]; opens && (s == "" || s[0] != '=' && !isWordByte(s[0])) {
			return true
		}
	}
}

// hasProperty reports whether a node starts with a tag or an anchor.
func (d *Document) hasProperty(n *yaml.Node) bool {
	rest := d.Text[d.offset(n):]
	return strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "&")
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
