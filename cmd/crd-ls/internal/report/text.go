package report

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

func writeText(w *bufio.Writer, r *Result, style Style) error {
	for _, file := range r.Files {
		var mapper *text.Mapper
		for _, f := range file.Findings {
			if f.Severity == schema.Info && !style.Verbose {
				continue
			}
			if mapper == nil {
				content, _ := file.Text() // without it there is only nothing to quote
				mapper = text.NewMapper(content)
			}
			fmt.Fprintf(w, "%s: %s: %s [%s]\n", position(file.Name, f.Range), f.Severity, OneLine(f.Message), f.Code)
			writeQuote(w, mapper.Line(f.Range.Start.Line), f.Range)
			for _, related := range f.Related {
				fmt.Fprintf(w, "      = %s: %s\n", position(r.Name(related.Path), related.Range), OneLine(related.Message))
			}
			fmt.Fprintln(w)
		}
	}
	s := r.Summary()
	fmt.Fprintf(w, "%s, %s; checked %d of %s in %s\n", count(s.Errors, "error"), count(s.Warnings, "warning"), s.Checked, count(s.Documents, "document"), count(s.Files, "file"))
	return nil
}

func position(file string, r text.Range) string {
	return fmt.Sprintf("%s:%d:%d", OneLine(file), r.Start.Line+1, r.Start.Column+1)
}

// writeQuote shows the source line with carets under the range. Of a long line it shows the part around them.
func writeQuote(w *bufio.Writer, line string, r text.Range) {
	const before, width = 60, 140
	runes := []rune(line)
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
	fmt.Fprintf(w, "      | %s%s\n", strings.Repeat(" ", start-from), strings.Repeat("^", max(min(end, to)-start, 1)))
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
