// Package unknown deals with the values that are not known yet, such as placeholders
// and encrypted text, so that no validator has to.
//
// Invariant: such a value causes no error, and hides none.
package unknown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

const (
	// action is one expression of a Go, Jinja or Backstage template.
	action           = `\$?\{\{[^\n]*?\}\}`
	variable         = `[A-Za-z_][A-Za-z0-9_]*`
	maskedMark       = `\$<[\w~]+>`
	kapitanReference = `\?\{[a-z0-9]+:[^{}\s]+\}`
	bareVariable     = `\$[A-Z][A-Z0-9_]*\b`
	// These are the Argo CD vault plugin's. A key counts only under vaultAnnotation.
	vaultPath       = `<path:[^<>\n]+>`
	vaultKey        = `<[^<>\s][^<>\n]*>`
	vaultAnnotation = "avp.kubernetes.io/path"
)

var (
	// shellVariable is ${NAME}, with or without an operator, whose operand may hold variables too.
	shellVariable = `\$\{#?` + variable + `(?:(?::|[-=?+#%/^,])(?:[^{}]|\{[^{}]*\})*)?\}`
	// substituted adds those of other tools, and what [Marks.Mask] leaves of any placeholder.
	substituted = strings.Join([]string{shellVariable, bareVariable, kapitanReference, vaultPath, maskedMark}, "|")

	substitutions = regexp.MustCompile(substituted)
	placeholders  = regexp.MustCompile(action + `|` + substituted)
	// parenVariable is $(NAME), which has a meaning of its own in a container's command and environment.
	parenVariable = regexp.MustCompile(`\$\([A-Za-z_][\w.-]*\)`)
	masked        = regexp.MustCompile(maskedMark)
	vaultKeys     = regexp.MustCompile(vaultKey)
)

// Marks says which placeholders a workspace or a build has. The zero value has the usual ones.
type Marks struct {
	// Own matches a team's own placeholders too, unless it is nil.
	Own *regexp.Regexp
	// None means that all text is literal. Encrypted values are still unknown.
	None bool
}

// A dialect says which marks in the strings of one object stand for text that is filled in later.
type dialect struct {
	Marks
	// vault means that <key> is one.
	vault bool
	// ownExpressions means that ${...} and braces are the kind's own language.
	ownExpressions bool
	// literalActions means that {{...}} in a string is data.
	literalActions bool
	// isCode, if not nil, picks the strings in which only a masked placeholder is one.
	isCode func(schema.Path) bool
}

func (m Marks) dialectOf(kind *schema.Kind) dialect {
	d := dialect{Marks: m, ownExpressions: Interpolates(kind)}
	if kind.Parts != nil {
		d.isCode = kind.Parts.IsCode
	}
	return d
}

// marks returns the ranges of the placeholders in the string at a path.
func (d dialect) marks(s string, at schema.Path) [][]int {
	if d.None {
		return nil
	}
	found := d.usualMarks(s, at)
	add := func(pattern *regexp.Regexp) {
		for _, mark := range pattern.FindAllStringIndex(s, -1) {
			if !slices.ContainsFunc(found, func(other []int) bool { return other[0] < mark[1] && mark[0] < other[1] }) {
				found = append(found, mark)
			}
		}
		slices.SortFunc(found, func(a, b []int) int { return a[0] - b[0] })
	}
	if d.Own != nil {
		add(d.Own)
	}
	if d.vault {
		add(vaultKeys)
	}
	return found
}

// startsOfMarks has a character of each usual placeholder.
const startsOfMarks = "${<"

func (d dialect) usualMarks(s string, at schema.Path) [][]int {
	switch {
	case !strings.ContainsAny(s, startsOfMarks):
		return nil
	case d.ownExpressions, d.isCode != nil && d.isCode(at):
		return masked.FindAllStringIndex(s, -1)
	}
	pattern := placeholders
	if d.literalActions || strings.Contains(strings.TrimSpace(s), "\n") { // a text of several lines is itself the template
		pattern = substitutions
	}
	if found := pattern.FindAllStringIndex(s, -1); found != nil || !holdsName(at) {
		return found
	}
	return parenVariable.FindAllStringIndex(s, -1)
}

// holdsName reports whether the value at a path names an object, a namespace or a host, or is a label.
func holdsName(at schema.Path) bool {
	for len(at) > 0 && at.Key() == "" {
		at = at.Parent()
	}
	key, parent := strings.TrimSuffix(strings.ToLower(at.Key()), "s"), strings.ToLower(at.Parent().Key())
	return slices.ContainsFunc([]string{"name", "namespace", "host"}, func(end string) bool { return strings.HasSuffix(key, end) }) ||
		strings.HasSuffix(parent, "labels") || strings.HasSuffix(parent, "selector")
}

// HasPlaceholder reports whether a part of s is filled in later.
func HasPlaceholder(s string) bool { return dialect{}.marks(s, nil) != nil }

// AreIn reports whether a part of a name is filled in later.
func (m Marks) AreIn(name string) bool {
	return dialect{Marks: m}.marks(name, schema.Path{"name"}) != nil
}

// Interpolates reports whether ${...} is a kind's own syntax, and never a placeholder.
func Interpolates(kind *schema.Kind) bool {
	return kind != nil && kind.Parts != nil && kind.Parts.Interpolates
}

// HideKind reports whether an object's apiVersion or kind is filled in or decrypted later.
func (m Marks) HideKind(value any) bool {
	object, _ := value.(schema.Object)
	for _, key := range []string{"apiVersion", "kind"} {
		if name, _ := object[key].(string); (dialect{Marks: m}).marks(name, nil) != nil || IsEncrypted(name) {
			return true
		}
	}
	return false
}

// An unknown is a key or a value that is not known yet.
type unknown struct {
	at    schema.Path
	onKey bool
	text  string
	marks [][]int
	// variant selects another set of stand-ins.
	variant uint32
}

// unknownsOf finds an object's unknowns, in the order of [schema.Walk].
func unknownsOf(object schema.Object, d dialect) []unknown {
	if d.Own == nil && !mayHoldUnknown(object) {
		return nil
	}
	d.vault = schema.Get[any](object, "metadata", "annotations", vaultAnnotation) != nil
	var found []unknown
	schema.Walk(object, func(at schema.Path, value any) {
		if marks := d.marks(at.Key(), nil); marks != nil {
			found = append(found, unknown{at: slices.Clone(at), onKey: true, text: at.Key(), marks: marks})
		}
		text, _ := value.(string)
		marks := d.marks(text, at)
		if IsEncrypted(text) {
			marks = [][]int{{0, len(text)}}
		}
		if marks != nil {
			found = append(found, unknown{at: slices.Clone(at), text: text, marks: marks})
		}
	})
	return found
}

// mayHoldUnknown spares most objects the walk in order, which sorts every mapping.
func mayHoldUnknown(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.ContainsAny(value, startsOfMarks) || IsEncrypted(value)
	case []any:
		return slices.ContainsFunc(value, mayHoldUnknown)
	case schema.Object:
		for key, member := range value {
			if strings.ContainsAny(key, startsOfMarks) || mayHoldUnknown(member) {
				return true
			}
		}
	}
	return false
}

// literals returns the known text before, between and after the placeholders.
func (u unknown) literals() []string {
	parts, end := make([]string, 0, len(u.marks)+1), 0
	for _, mark := range u.marks {
		parts, end = append(parts, u.text[end:mark[0]]), mark[1]
	}
	return append(parts, u.text[end:])
}

// isWhole reports whether nothing of the value is known, not even its type.
func (u unknown) isWhole() bool { return strings.TrimSpace(strings.Join(u.literals(), "")) == "" }

// isProgram reports whether the value is a text of several lines, such as a
// script or a policy, most of which is known.
func (u unknown) isProgram() bool {
	return !u.isWhole() && strings.Contains(strings.TrimSpace(u.text), "\n")
}

// couldBe reports whether filling in the placeholders can give s.
func (u unknown) couldBe(s string) bool {
	parts := u.literals()
	s, ok := strings.CutPrefix(s, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			return false
		}
		_, s, ok = strings.Cut(s, part)
	}
	return ok && strings.HasSuffix(s, parts[len(parts)-1])
}

// sharesLine reports whether a range of the text is on a line with a placeholder.
func (u unknown) sharesLine(r schema.Range) bool {
	start := strings.LastIndexByte(u.text[:min(max(r.Start, 0), len(u.text))], '\n') + 1
	end := min(max(r.End, start), len(u.text))
	rest, _, _ := strings.Cut(u.text[end:], "\n")
	end += len(rest)
	return slices.ContainsFunc(u.marks, func(mark []int) bool { return mark[0] <= end && mark[1] > start })
}
