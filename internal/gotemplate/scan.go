// Package gotemplate reads Go text templates: where their actions are, which values they read,
// what they look like as YAML, and which action printed which part of their output.
//
// Invariants:
//   - It knows no tool. Functions, and what dot is, come from the caller.
//   - Reading never fails: an action that does not parse costs only itself.
package gotemplate

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
)

// A Template is a text and its actions. It may be shared.
type Template struct {
	Text    string
	Actions []Action

	delims    Delims
	parseOnce sync.Once
	pipelines []*Pipeline
}

// Delims surround actions. The zero value has the usual ones.
type Delims struct{ Left, Right string }

// An Action is one pair of delimiters and what is between them.
type Action struct {
	schema.Range
	Keyword Keyword
	// Chained is the keyword after an else, if it has one.
	Chained Keyword
	// Name is the template that it defines or runs, and NameAt is inside the quotes.
	Name   string
	NameAt schema.Range
	// Body is the pipeline.
	Body                            schema.Range
	TrimsLeft, TrimsRight, Unclosed bool
	// Parent starts the branch that the action is in, and Opener the block that an else or an end belongs to. Either may be [None].
	Parent, Opener int
	// Next ends the branch that the action starts. It is past the last action if nothing does.
	Next int
}

// None is the index of no action.
const None = -1

// A Keyword says what sort an action is.
type Keyword string

// The sorts of action. A Plain one prints or assigns.
const (
	Plain    Keyword = ""
	Comment  Keyword = "/*"
	If       Keyword = "if"
	With     Keyword = "with"
	Range    Keyword = "range"
	Define   Keyword = "define"
	Block    Keyword = "block"
	Run      Keyword = "template"
	Else     Keyword = "else"
	End      Keyword = "end"
	Break    Keyword = "break"
	Continue Keyword = "continue"
)

// Keywords are the words that an action may start with.
var Keywords = []Keyword{If, With, Range, Else, End, Define, Block, Run, Break, Continue}

// Defines reports whether the action starts a template of its own.
func (a Action) Defines() bool { return a.Keyword == Define || a.Keyword == Block }

// Decides reports whether the action's value decides if a branch is taken.
func (a Action) Decides() bool {
	return a.Keyword == If || a.Keyword == With || a.Keyword == Range || a.Chained != Plain
}

const whiteSpace = " \t\r\n"

// Scan finds the actions of a text.
func Scan(text string, delims Delims) *Template {
	t := &Template{Text: text, delims: Delims{cmp.Or(delims.Left, "{{"), cmp.Or(delims.Right, "}}")}}
	branch := None
	for at := 0; ; {
		next := strings.Index(text[at:], t.delims.Left)
		if next < 0 {
			break
		}
		a, index := t.scanAction(at+next), len(t.Actions)
		a.Parent, a.Opener = branch, None
		if (a.Keyword == Else || a.Keyword == End) && branch != None {
			closed := &t.Actions[branch]
			if closed.Next, a.Parent, a.Opener = index, closed.Parent, branch; closed.Keyword == Else {
				a.Opener = closed.Opener
			}
			branch = closed.Parent
		}
		if a.Defines() || a.Keyword == Else && a.Opener != None || a.Keyword != Else && a.Decides() {
			branch = index
		}
		t.Actions, at = append(t.Actions, a), a.End
	}
	for ; branch != None; branch = t.Actions[branch].Parent {
		t.Actions[branch].Next = len(t.Actions)
	}
	return t
}

func (t *Template) scanAction(start int) Action {
	a := Action{Range: schema.Range{Start: start}}
	a.Body.Start = start + len(t.delims.Left)
	if rest := t.Text[a.Body.Start:]; len(rest) > 1 && rest[0] == '-' && isSpace(rest[1]) {
		a.TrimsLeft, a.Body.Start = true, a.Body.Start+2
	}
	if strings.HasPrefix(t.Text[a.Body.Start:], string(Comment)) {
		a.Keyword = Comment
	}
	a.Body.End, a.Unclosed = t.findClose(a)
	if a.End = a.Body.End; !a.Unclosed {
		a.End += len(t.delims.Right)
		if end := a.Body.End; t.Text[end-1] == '-' && end-2 > start && isSpace(t.Text[end-2]) {
			a.TrimsRight, a.Body.End = true, max(end-2, a.Body.Start)
		}
	}
	if a.Keyword == Plain {
		t.readHead(&a)
	}
	return a
}

func isSpace(b byte) bool { return strings.IndexByte(whiteSpace, b) >= 0 }

// findClose returns where an action's right delimiter starts. One that is being typed ends with its line.
func (t *Template) findClose(a Action) (at int, unclosed bool) {
	at = a.Body.Start
	if a.Keyword == Comment {
		length := strings.Index(t.Text[at+2:], "*/")
		if length < 0 {
			return len(t.Text), true
		}
		at += 2 + length
	}
	for ; at < len(t.Text); at++ {
		switch rest := t.Text[at:]; {
		case strings.HasPrefix(rest, t.delims.Right):
			return at, false
		case strings.HasPrefix(rest, t.delims.Left):
			if line := strings.IndexAny(t.Text[a.Body.Start:at], "\r\n"); line >= 0 {
				at = a.Body.Start + line
			}
			return at, true
		case rest[0] == '"' || rest[0] == '`' || rest[0] == '\'':
			if quoted, err := strconv.QuotedPrefix(rest); err == nil {
				at += len(quoted) - 1
			}
		}
	}
	if line := strings.IndexAny(t.Text[a.Body.Start:], "\r\n"); line >= 0 {
		at = a.Body.Start + line
	}
	return at, true
}

var keywords = []Keyword{If, With, Range, Define, Block, Run, Else, End, Break, Continue}

// firstWord returns the name that a text starts with, after white space, and where it ends.
func firstWord(text string) (word Keyword, end int) {
	rest := strings.TrimLeft(text, whiteSpace)
	length := strings.IndexFunc(rest, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if length < 0 {
		length = len(rest)
	}
	return Keyword(rest[:length]), len(text) - len(rest) + length
}

// readHead takes the keywords and a template's name off an action's body.
func (t *Template) readHead(a *Action) {
	word, end := firstWord(t.Slice(a.Body))
	if !slices.Contains(keywords, word) {
		return
	}
	a.Keyword, a.Body.Start = word, a.Body.Start+end
	if next, end := firstWord(t.Slice(a.Body)); word == Else && (next == If || next == With) {
		a.Chained, a.Body.Start = next, a.Body.Start+end
	}
	if !a.Defines() && a.Keyword != Run {
		return
	}
	rest := strings.TrimLeft(t.Slice(a.Body), whiteSpace)
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		a.Name, _ = strconv.Unquote(quoted) // it is a valid prefix
		a.Body.Start = a.Body.End - len(rest) + len(quoted)
		a.NameAt = schema.Range{Start: a.Body.Start - len(quoted) + 1, End: a.Body.Start - 1}
	}
}

// Slice returns a part of the text.
func (t *Template) Slice(r schema.Range) string { return t.Text[r.Start:r.End] }

// ActionAt returns the action that a cursor is inside of, or [None].
func (t *Template) ActionAt(offset int) int {
	if i := t.after(offset) - 1; i >= 0 && (offset < t.Actions[i].End || offset == t.Actions[i].End && t.Actions[i].Unclosed) {
		return i
	}
	return None
}

// after returns the first action that starts at or after an offset.
func (t *Template) after(offset int) int {
	return sort.Search(len(t.Actions), func(i int) bool { return t.Actions[i].Start >= offset })
}

// Branch returns the text between an action that starts a branch and the one that ends it.
func (t *Template) Branch(start int) schema.Range {
	r := schema.Range{Start: t.Actions[start].End, End: len(t.Text)}
	if next := t.Actions[start].Next; next < len(t.Actions) {
		r.End = max(t.Actions[next].Start, r.Start)
	}
	return r
}

// Literal returns what is printed of the text before an action, or of that after the last.
func (t *Template) Literal(before int) schema.Range {
	r := schema.Range{End: len(t.Text)}
	if before < len(t.Actions) {
		r.End = t.Actions[before].Start
	}
	if before > 0 {
		if r.Start = t.Actions[before-1].End; t.Actions[before-1].TrimsRight {
			r.Start = r.End - len(strings.TrimLeft(t.Slice(r), whiteSpace))
		}
	}
	if before < len(t.Actions) && t.Actions[before].TrimsLeft {
		r.End = r.Start + len(strings.TrimRight(t.Slice(r), whiteSpace))
	}
	return r
}

// DefineAt returns the define that an offset is in, or [None].
func (t *Template) DefineAt(offset int) int {
	for i, a := range t.Actions[:t.after(offset)] {
		if a.Keyword == Define && offset <= t.Branch(i).End {
			return i
		}
	}
	return None
}

// BranchAt returns the innermost branch that holds an offset of literal text, or else the whole text.
func (t *Template) BranchAt(offset int) schema.Range {
	for i := t.after(offset) - 1; i >= 0; i-- {
		if t.Actions[i].Next != 0 && offset < t.Branch(i).End {
			return t.Branch(i)
		}
	}
	return schema.Range{End: len(t.Text)}
}
