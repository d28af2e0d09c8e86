package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// isExcused reports whether a problem may come from what a real release would have otherwise:
// a value that is left empty or not known, or the invented name.
func (b blamer) isExcused(k mark, origin found, isWhole bool, written writing) bool {
	switch {
	case written.isUnknown, b.isTooLongByName(k):
		return true
	case k.Code == schema.CodeUnknownField:
		return !isWhole && slices.ContainsFunc(b.pieces(k.blamed), b.isUnsettled)
	case isWhole:
		read := gotemplate.Read{Path: origin.path}
		return b.isOpen() && hasEmpty(origin.value, k) || b.isUnknown(b.c, b.traced, read) || b.readsEmptyInTpl(read)
	case k.isScalar && k.built != nil && len(k.rest) == 0:
		return b.isUnsettledLine(k.entry)
	}
	return b.mayBeCompleted(k)
}

// isTooLongByName reports whether a name would be right but for its length, which a shorter release name may mend.
func (b blamer) isTooLongByName(k mark) bool {
	const longestPortName, longestJobName = 15, 52
	built := textOf(k.built)
	isCut := len(built) >= longestJobName // so it may end in a dash
	isLabel := strings.Trim(built, strings.Replace(render.NameCharacters, ".", "", 1)) == "" && (isCut || !strings.HasSuffix(built, "-"))
	return b.Release.Name == "" && k.Code == schema.CodeInvalidValue && k.Allowed == nil && strings.Contains(built, inventedName) && isLabel && len(built) > longestPortName
}

// hasEmpty reports whether a value is empty, or is refused as a whole and has an empty part.
func hasEmpty(value any, k mark) (has bool) {
	if len(k.rest) > 0 || k.Code == schema.CodeWrongType {
		return gotemplate.IsEmpty(value)
	}
	schema.Walk(value, func(_ schema.Path, part any) { has = has || gotemplate.IsEmpty(part) })
	return has
}

// isOpen reports whether an empty value may be filled in a real release.
func (b blamer) isOpen() bool { return b.Open || b.LookedUp }

func (b blamer) isUnsettledRead(read gotemplate.Read) bool {
	isGiven := read.Path == nil || read.Path.HasPrefix("Values") // and no field of the release that does not exist
	return read.Empty && isGiven && b.isOpen() || b.isUnknown(b.c, b.traced, read) || b.readsEmptyInTpl(read)
}

// readsEmptyInTpl reports whether a value is a template that prints one which is left empty. What tpl runs is not recorded.
func (b blamer) readsEmptyInTpl(read gotemplate.Read) bool {
	written := textOf(b.valueOf(b.traced, read))
	if !b.isOpen() || !strings.Contains(written, "{{") {
		return false
	}
	inner := gotemplate.Follow([]*gotemplate.Template{gotemplate.Scan(written, gotemplate.Delims{})}, nil)
	return len(inner.Calls) > 0 || slices.ContainsFunc(inner.Uses, func(use gotemplate.Use) bool {
		return use.Path.HasPrefix("Values", schema.Any) && gotemplate.IsEmpty(b.valueOf(b.traced, gotemplate.Read{Path: use.Path}))
	})
}

// isUnsettled reports whether an action has printed, or was to print, a value that is left empty or not known.
func (b blamer) isUnsettled(p gotemplate.Piece) bool {
	if p.Step == nil || p.Step.Action == len(b.templateOf(p).Actions) {
		return false
	}
	if t := b.templateOf(p); !t.Prints(p.Step.Action) && t.Actions[p.Step.Action].Keyword != gotemplate.Run {
		return false
	}
	printedNothing := slices.Contains([]string{"", "null", "{}", "[]"}, strings.Trim(p.Step.Printed, " \t\r\n\"'"))
	var reads []gotemplate.Read
	for _, step := range b.traced.trace().Sources(p.Frame, p.Step) {
		reads = append(reads, step.AllReads()...)
	}
	for caller := p.Caller; caller != nil && b.readsLocal(p); caller = caller.Caller {
		for _, step := range b.traced.trace().Sources(caller.Frame, caller.Step) {
			reads = append(reads, step.Reads...)
		}
	}
	return slices.ContainsFunc(reads, func(read gotemplate.Read) bool {
		return b.isUnsettledRead(read) && (printedNothing || !read.Guarded || !read.Empty)
	})
}

// isUnsettledLine is [blamer.isUnsettled] for a line of the output. What printed nothing on a line of its own has no part in it.
func (b blamer) isUnsettledLine(line schema.Range) bool {
	return slices.ContainsFunc(b.pieces(line), func(p gotemplate.Piece) bool {
		return (hasText(p) || !b.templateOf(p).StartsLine(p.At.Start) || p.Caller != nil && !b.templateOf(*p.Caller).StartsLine(p.Caller.At.Start)) && b.isUnsettled(p)
	})
}

// valueOnLine matches what follows a line's dashes and key.
var valueOnLine = regexp.MustCompile(`^([\s-]*(?:[\w./-]+: +)?).*`)

// mayBecomeYAML reports whether a manifest parses with other values on the line of a fault, and on the one before, where those are unsettled.
func (b blamer) mayBecomeYAML(manifest text.Span, fault int) bool {
	mended, end := b.Text, text.LineEnd(b.Text, fault)
	for range 2 {
		line := schema.Range{Start: max(text.LineStart(b.Text, end), manifest.Start), End: end}
		if line.Start < line.End && b.isUnsettledLine(line) {
			filled := valueOnLine.ReplaceAllString(b.Text[line.Start:line.End], "${1}x")
			if strings.HasSuffix(filled, "x") && !strings.Contains(filled, ": ") && strings.Contains(b.Text[line.Start:line.End], ":") {
				filled += ": x" // its key is empty
			}
			mended = mended[:line.Start] + filled + mended[line.End:]
		}
		end = max(line.Start-1, 0)
	}
	manifest.End += len(mended) - len(b.Text)
	return mended != b.Text && !syntax.Parse(syntax.Source{Text: mended[manifest.Start:manifest.End]}).Broken
}

// mayBeCompleted reports whether an entry that is empty, lacks a field or is refused as a whole has an action in it that may print more.
func (b blamer) mayBeCompleted(k mark) bool {
	lacksPart := k.Code != schema.CodeInvalidValue || gotemplate.IsEmpty(k.built)
	for _, member := range schema.Get[schema.Object](k.built) {
		lacksPart = lacksPart || gotemplate.IsEmpty(member)
	}
	return slices.ContainsFunc(b.actionsIn(k.entry), func(p gotemplate.Piece) bool {
		t := b.templateOf(p)
		mayPrintMore := t.Actions[p.Step.Action].Decides() && (slices.ContainsFunc(p.Step.AllReads(), b.isUnsettledRead) || b.isSwitchedOff(p))
		if k.Code == schema.CodeMissingField && len(k.rest) > 0 && k.built != nil {
			return (mayPrintMore || b.isUnsettled(p)) && mayPrint(t, p.Step.Action, k)
		}
		return b.isUnsettled(p) || mayPrintMore && lacksPart
	})
}

// actionsIn returns all that ran for an entry of the output. Those that printed nothing lie before the next entry.
func (b blamer) actionsIn(entry schema.Range) (actions []gotemplate.Piece) {
	entry.End = len(b.Text) - len(strings.TrimLeft(b.Text[entry.End:], " \t\r\n"))
	for _, p := range b.pieces(entry) {
		actions = append(actions, p)
		if p.Step == nil || !strings.Contains(p.Text, "\n") {
			continue
		}
		for _, frame := range p.Step.Frames {
			frame.Walk(func(f *gotemplate.Frame, s *gotemplate.Step) {
				actions = append(actions, gotemplate.Piece{Frame: f, Step: s, Caller: &p})
			})
		}
	}
	return slices.DeleteFunc(actions, func(p gotemplate.Piece) bool { return p.Step == nil || p.Step.Action == len(b.templateOf(p).Actions) })
}

// isSwitchedOff reports whether a condition is on a value that the user may yet switch on.
func (b blamer) isSwitchedOff(p gotemplate.Piece) bool {
	return b.Open && len(b.layers) == 0 && slices.ContainsFunc(p.Step.Reads, func(read gotemplate.Read) bool { return b.valueOf(b.traced, read) == false })
}

// mayPrint reports whether an action, or the block that it starts, may print the field that a mapping lacks.
func mayPrint(t *gotemplate.Template, action int, k mark) bool {
	last, landings := action, t.Landings()
	for t.Actions[last].Next != 0 && t.Actions[last].Next < len(t.Actions) {
		last = t.Actions[last].Next
	}
	block := schema.Range{Start: text.LineStart(t.Text, t.Actions[action].Start), End: t.Actions[last].End}
	if key := k.rest[:1].Key(); key != "" && strings.Contains(t.Slice(block), key+":") {
		return true
	}
	for i := action; i <= last; i++ {
		if landing := landings.Of(i); (t.Prints(i) || t.Actions[i].Keyword == gotemplate.Run) && landing.Whole {
			if shared := commonEnd(landing.Path, k.existing); shared == len(landing.Path) || shared >= min(2, len(k.existing)) && shared > 0 {
				return true
			}
		}
	}
	return false
}
