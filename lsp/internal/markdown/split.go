package markdown

import (
	"regexp"
	"slices"
	"strings"
)

// A block is a paragraph with the blank lines after it, or some lines of code.
type block struct {
	text   string
	isCode bool
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func isIndented(line string) bool {
	return strings.HasPrefix(line, "    ") || strings.HasPrefix(strings.TrimLeft(line, " "), "\t")
}

// isFence reports whether a line has three backticks or more, and at most a language after them.
func isFence(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "```") && !strings.ContainsAny(strings.TrimLeft(line, "`"), "` ")
}

func blocksOf(s string) (blocks []block) {
	for lines := slices.Collect(strings.Lines(lineBreaks.Replace(s))); len(lines) > 0; {
		end := 1
		if isFence(lines[0]) {
			for end < len(lines) && !isFence(lines[end]) {
				end++
			}
			blocks, lines = append(blocks, block{strings.Join(lines[1:end], ""), true}), lines[min(end+1, len(lines)):]
			continue
		}
		for end < len(lines) && !isFence(lines[end]) && (isBlank(lines[end]) || !isBlank(lines[end-1])) {
			end++
		}
		// Go's comments indent both examples and the rest of a list's item. Only the item would have code spans.
		text := strings.Join(lines[:end], "")
		isExample := !isBlank(text) && !slices.ContainsFunc(lines[:end], func(line string) bool { return !isBlank(line) && !isIndented(line) })
		blocks, lines = append(blocks, block{text, isExample && !strings.Contains(text, "`")}), lines[end:]
	}
	return blocks
}

// dedented keeps a paragraph from being read as code, in which its escapes would show.
func dedented(paragraph string) string {
	var out strings.Builder
	for line := range strings.Lines(paragraph) {
		if isIndented(line) {
			line = "   " + strings.TrimLeft(line, " \t")
		}
		out.WriteString(line)
	}
	return out.String()
}

var backticks = regexp.MustCompile("`+")

// withSpans converts the code spans of a paragraph, and the text between them. Backticks without a partner are code themselves.
func withSpans(paragraph string, text, code func(string) string) string {
	if !strings.Contains(paragraph, "`") {
		return text(paragraph)
	}
	runs := backticks.FindAllStringIndex(paragraph, -1)
	partners, nextOfLength := make([]int, len(runs)), map[int]int{}
	for i, run := range slices.Backward(runs) {
		partners[i], nextOfLength[run[1]-run[0]] = nextOfLength[run[1]-run[0]], i
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(runs); i++ {
		out.WriteString(text(paragraph[done:runs[i][0]]))
		inside := paragraph[runs[i][0]:runs[i][1]]
		if partner := partners[i]; partner > 0 && !isBlank(paragraph[runs[i][1]:runs[partner][0]]) {
			inside, i = strings.TrimSpace(paragraph[runs[i][1]:runs[partner][0]]), partner
		}
		out.WriteString(code(inside))
		done = runs[i][1]
	}
	return out.String() + text(paragraph[done:])
}
