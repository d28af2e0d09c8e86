package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// Parameters of the terminal's "select graphic rendition" sequence.
const (
	bold  = "1"
	faint = "2"
)

var passwordInURL = regexp.MustCompile(`://[^\s/:@]*:\S+@`)

var severityColours = map[schema.Severity]string{schema.Error: "1;31", schema.Warning: "1;33", schema.Info: "1;36"}

func (s Style) paint(colour, text string) string {
	if !s.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func writeText(w *bytes.Buffer, r *Result, style Style) error {
	for _, file := range r.Files {
		var mapper *text.Mapper
		var quoted []rune // a long line may have many findings
		quotedLine := -1
		for _, f := range style.listed(file) {
			if mapper == nil {
				content, _ := file.Text() // without it there is only nothing to quote
				mapper = text.NewMapper(content)
			}
			fmt.Fprintln(w, style.headline(file.Name, f))
			if f.Range.Start.Line != quotedLine {
				quotedLine, quoted = f.Range.Start.Line, nil
				if line := mapper.Line(quotedLine); !passwordInURL.MatchString(line) {
					quoted = []rune(line)
				}
			}
			if !f.Secret {
				style.writeQuote(w, quoted, f)
			}
			for _, related := range f.Related {
				fmt.Fprintln(w, style.paint(faint, "      = "+position(r.Name(related.Path), related.Range)+": "+OneLine(related.Message)))
			}
			fmt.Fprintln(w)
		}
	}
	fmt.Fprint(w, r.Summary().text(style))
	return nil
}

// headline is a finding in one line, as compilers write it.
func (s Style) headline(file string, f analysis.Finding) string {
	return fmt.Sprintf("%s: %s: %s %s", s.paint(bold, position(file, f.Range)), s.paint(severityColours[f.Severity], f.Severity.String()),
		OneLine(f.Message), s.paint(faint, "["+string(f.Code)+"]"))
}

func position(file string, r text.Range) string {
	return fmt.Sprintf("%s:%d:%d", OneLine(file), r.Start.Line+1, r.Start.Column+1)
}

// writeQuote shows the source line with carets under the range. Of a long line it shows the part around them.
func (s Style) writeQuote(w *bytes.Buffer, runes []rune, f analysis.Finding) {
	const before, width = 60, 140
	r := f.Range
	start, end := min(r.Start.Column, len(runes)), len(runes)
	if r.End.Line == r.Start.Line {
		end = min(r.End.Column, end)
	}
	if len(runes) == 0 {
		return
	}
	from := 0
	if len(runes) > width {
		from = max(start-before, 0)
	}
	to := min(from+width, len(runes))
	fmt.Fprintf(w, "%5d | %s\n", r.Start.Line+1, OneLine(string(runes[from:to])))
	fmt.Fprintf(w, "      | %s%s\n", strings.Repeat(" ", start-from), s.paint(severityColours[f.Severity], strings.Repeat("^", max(min(end, to)-start, 1))))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Printable replaces what could steer a terminal or reorder a line, one character for one.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r != '\n' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// OneLine is [Printable] without line breaks.
func OneLine(s string) string { return Printable(strings.ReplaceAll(s, "\n", " ")) }
