package diagnose

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/given"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

const (
	ignoreLine     = "ignore"
	ignoreDocument = "ignore-document"
	ignoreFile     = "ignore-file"
)

var (
	// directivePattern captures the comment, its verb and the rest of the line.
	directivePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s\x{FEFF}])(#[ \t]*` + DirectivePrefix + `)[ \t]*(\S*)([^\r\n]*)`)
	})
	directiveWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s,]+`) })
)

// silences are what a file's comments ask for.
type silences struct {
	lines     map[silencedLine]bool
	stretches map[schema.Code][]lineStretch
	// mistakes are warnings about the comments themselves.
	mistakes []Finding
}

type silencedLine struct {
	code schema.Code
	line int
}

type lineStretch struct{ first, last int }

// hide reports whether a comment silences a finding, by the line on which it starts.
func (s silences) hide(f Finding) bool {
	line := f.Range.Start.Line
	return s.lines[silencedLine{f.Code, line}] ||
		slices.ContainsFunc(s.stretches[f.Code], func(l lineStretch) bool { return l.first <= line && line <= l.last })
}

// DirectivePrefix starts a comment that is meant for crd-ls.
const DirectivePrefix = "crd-ls:"

// DirectiveFilter picks the files that may have such comments.
var DirectiveFilter = files.Filter{Name: "directives", Match: func(_ *files.File, content string) bool { return strings.Contains(content, DirectivePrefix) }}

func silencesOf(c *query.Ctx, path string) silences {
	if !files.Matches(c, path, DirectiveFilter.Name) {
		return silences{}
	}
	return directives.Get(c, path)
}

var directives = query.Define("diagnose.directives", func(c *query.Ctx, path string) silences {
	return readDirectives(document.Open(c, path))
})

func readDirectives(f *document.File) silences {
	r := directiveReader{file: f, content: f.Text, mapper: f.Mapper(), chunks: f.Chunks(), holdsSecret: strings.Contains(strings.ToLower(f.Text), "secret")}
	r.lines, r.stretches = map[silencedLine]bool{}, map[schema.Code][]lineStretch{}
	for _, match := range directivePattern().FindAllStringSubmatchIndex(f.Text, -1) {
		r.read(match[2], text.Span{Start: match[4], End: match[5]}, text.Span{Start: match[6], End: match[7]})
	}
	return r.silences
}

// A directiveReader takes a file's comments in order, so that no part of it is read twice.
type directiveReader struct {
	silences
	file        *document.File
	content     string
	holdsSecret bool
	mapper      *text.Mapper
	// chunks starts at the document of the latest comment, whose scalars from there on are in scalars.
	chunks  []syntax.Chunk
	parsed  bool
	scalars []*syntax.Node
	// contentLine is the first line from the latest comment on that is no comment.
	contentLine int
}

func (r *directiveReader) read(offset int, verb, rest text.Span) {
	name := r.content[verb.Start:verb.End]
	// Text in a value is no comment. But Rego has the same comments, and its findings need them.
	if scalar := r.scalarAt(offset); scalar != nil && (scalar.Style != syntax.BlockScalar || name != ignoreLine) {
		return
	}
	if verbs := []string{ignoreLine, ignoreDocument, ignoreFile}; !slices.Contains(verbs, name) {
		r.warn(verb, "crd-ls knows no comment "+schema.Quote(name), verbs)
		return
	}
	for _, code := range r.codes(verb, rest) {
		switch chunk := r.chunks[0]; name {
		case ignoreLine:
			r.lines[silencedLine{code, r.contentLineFrom(offset)}] = true
		case ignoreDocument:
			first, last := r.mapper.Position(chunk.Start).Line, r.mapper.Position(chunk.Start+len(chunk.Text)-1).Line
			r.stretches[code] = append(r.stretches[code], lineStretch{first, last})
		case ignoreFile:
			r.stretches[code] = []lineStretch{{0, math.MaxInt}}
		}
	}
}

// codes returns the codes after a verb. A reason may follow them, after -- or #.
func (r *directiveReader) codes(verb, rest text.Span) (codes []schema.Code) {
	list, _, _ := strings.Cut(r.content[rest.Start:rest.End], "#")
	list, _, _ = strings.Cut(list, "--")
	words := directiveWord().FindAllStringIndex(list, -1)
	if len(words) == 0 {
		r.warn(verb, "this comment silences nothing; name the codes after it, as in `ignore unknown-field`", nil)
	}
	var known []string
	for _, code := range schema.Codes() {
		known = append(known, string(code))
	}
	for _, at := range words {
		if word := list[at[0]:at[1]]; slices.Contains(known, word) {
			codes = append(codes, schema.Code(word))
		} else {
			r.warn(text.Span{Start: at[0], End: at[1]}.Shift(rest.Start), "no finding has the code "+schema.Quote(word), known)
			break // the rest is likely to be prose
		}
	}
	return codes
}

func (r *directiveReader) warn(span text.Span, message string, candidates []string) {
	if len(r.mistakes) < MaxFindings {
		message += schema.Problem{}.Suggest(r.content[span.Start:span.End], candidates).Message
		r.mistakes = append(r.mistakes, Finding{
			Range: r.mapper.Range(span), Severity: schema.Warning, Code: schema.CodeInvalidSetting, Message: message, Object: noObject, Secret: r.holdsSecret,
		})
	}
}

// contentLineFrom returns the line of offset, or if that is all comment, the next that is not.
func (r *directiveReader) contentLineFrom(offset int) int {
	r.contentLine = max(r.contentLine, r.mapper.Position(offset).Line)
	for last := r.mapper.Position(len(r.content)).Line; r.contentLine < last; r.contentLine++ {
		if line := strings.TrimSpace(r.mapper.Line(r.contentLine)); line != "" && line[0] != '#' {
			break
		}
	}
	return r.contentLine
}

// scalarAt moves on to the document of an offset, and returns the scalar that
// holds the offset, if any. A comment between documents belongs to the next.
func (r *directiveReader) scalarAt(offset int) *syntax.Node {
	for {
		chunk, isLast := r.chunks[0], len(r.chunks) == 1
		passed := offset >= chunk.Start+len(chunk.Text)
		if !passed && !r.parsed {
			d := r.file.Read(chunk)
			r.parsed, r.scalars, passed = true, nil, d.Value == nil && !d.Broken && !d.Unrendered
			if d.Value != nil {
				r.scalars = d.Root().Scalars()
			}
		}
		if !passed || isLast {
			break
		}
		r.chunks, r.parsed = r.chunks[1:], false
	}
	offset -= r.chunks[0].Start
	for len(r.scalars) > 0 && r.scalars[0].Span.End <= offset {
		r.scalars = r.scalars[1:]
	}
	if len(r.scalars) > 0 && r.scalars[0].Span.Start <= offset {
		return r.scalars[0]
	}
	return nil
}

// applySilences leaves out the findings that comments silence, and gives the others the severities that the settings ask for.
func applySilences(c *query.Ctx, path string, findings []Finding) (kept []Finding) {
	if len(findings) == 0 {
		return nil
	}
	policy, silenced := given.Settings.Get(c).PolicyFor(files.Relative(c, path)), silencesOf(c, path)
	for _, f := range findings {
		f.Severity = max(policy.Severity(f.Code, f.Unknown.Group, f.Severity), f.Limit)
		if f.Severity != schema.Ignore && !silenced.hide(f) {
			kept = append(kept, f)
		}
	}
	return kept
}
