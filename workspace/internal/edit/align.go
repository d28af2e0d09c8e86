package edit

import "regexp"

// An Alignment lines a key up with an earlier one.
type Alignment struct {
	// With is the earlier key.
	With  string
	Edits []Edit
}

var (
	// keyLine is a line's key, and the dashes before it.
	keyLine  = regexp.MustCompile(`^((?:- +)*)([\w./-]+):(?:\s|$)`)
	listItem = regexp.MustCompile(`^-(?:\s|$)`)
)

// Alignments returns the ways in which lining up the key on an offset's line with one
// above makes a broken document parse, the nearest first. What is indented below the key goes with it.
func (e *Editor) Alignments(offset int) (found []Alignment) {
	s := e.d.Written
	key := lineAt(s, offset)
	if parts := keyLine.FindStringSubmatch(key.content); parts == nil || parts[1] != "" {
		return nil
	}
	lines := key.Span
	for below := range linesFrom(s, nextLine(s, key.End)) {
		if isItem := below.indent == key.indent && listItem.MatchString(below.content); below.indent > key.indent || isItem {
			lines.End = below.End
		} else if !below.isBlank() && !below.isComment() {
			break
		}
	}
	lines.Start = e.startOf(key)
	limit := len(s) // the columns of the mappings that are open here only fall
	for above := range linesAbove(s, lines.Start) {
		parts := keyLine.FindStringSubmatch(above.content)
		if parts == nil || above.indent+len(parts[1]) >= limit {
			continue
		}
		column := above.indent + len(parts[1])
		edits := shift(s, lines, column-key.indent)
		if len(edits) > 0 && !e.exhausted() && len(e.after(edits).Faults) == 0 {
			found = append(found, Alignment{parts[2], edits})
		}
		if limit = column; column < key.indent { // any further out is more than a slip
			break
		}
	}
	return found
}
