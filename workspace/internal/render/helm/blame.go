package helm

import (
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/internal/helm/engine"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/render"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A blamer finds the line to change for a problem in one output.
type blamer struct {
	c *query.Ctx
	*rendering
	traced *result
	engine.Output
}

func (b blamer) pieces(r schema.Range) []gotemplate.Piece { return b.traced.trace().Pieces(b.Frame, r) }

func (b blamer) templateOf(p gotemplate.Piece) *gotemplate.Template {
	return b.traced.trace().Templates[p.Frame.Source]
}

func (b blamer) placeOf(p gotemplate.Piece) document.Place {
	return b.placeIn(b.traced, p.Frame.Source, p.At)
}

// callerOf returns where the template includes a piece. For one of its own it has no File.
func (b blamer) callerOf(p gotemplate.Piece) (place document.Place) {
	if p.Caller != nil {
		place = b.placeOf(p.Outermost())
		place.Note = "it is included here"
	}
	return place
}

func hasText(p gotemplate.Piece) bool { return strings.Trim(p.Text, " \t\r\n\"'") != "" }

func firstPrinted(pieces []gotemplate.Piece) (gotemplate.Piece, bool) {
	if i := slices.IndexFunc(pieces, hasText); i >= 0 {
		return pieces[i], true
	}
	return gotemplate.Piece{}, false
}

// blame returns the cause of a problem, and the place in the templates that goes with it. The cause has no File if other values may mend the problem.
func (b blamer) blame(k mark) (cause, base document.Place) {
	marked := slices.DeleteFunc(b.pieces(k.blamed), func(p gotemplate.Piece) bool { return !hasText(p) })
	if len(marked) == 0 {
		marked = b.pieces(k.entry)
	}
	if len(marked) == 0 {
		base = b.placeIn(b.traced, b.Source, schema.Range{})
		return base, base
	}
	piece, origin := marked[0], found{}
	if isAboutAllBelow := !k.isScalar || len(k.rest) > 0 || k.blamed.Start < k.value.Start; isAboutAllBelow && !k.OnKey {
		// Its key may be the template's, while all below that is a value.
		if below, ok := firstPrinted(b.pieces(k.value)); ok && below.Step != nil {
			if origin = b.findValue(below, k); origin.path != nil {
				piece = below
			}
		}
	}
	if origin.path == nil && len(marked) == 1 && piece.Step != nil {
		origin = b.findValue(piece, k)
	}
	isWhole := origin.path != nil
	if !isWhole && k.isScalar && !k.OnKey && len(k.rest) == 0 {
		piece, origin = b.worstPart(marked, k)
	}
	written := b.writingOf(origin.path, k.rest)
	if k.Code != "" && b.isExcused(k, origin, isWhole, written) {
		return document.Place{}, document.Place{}
	}
	if k.Code == schema.CodeUnknownField && piece.Caller != nil && b.isTooFarLeft(piece.Outermost(), k) {
		piece, written = piece.Outermost(), writing{}
	}
	cause, base = b.placeOf(piece), b.callerOf(piece)
	if written.File != "" && (k.Code == "" || !b.isTemplatesFault(piece, origin, written, k)) {
		cause, base = written.Place, cause
		base.Note = "it is printed here"
	} else if written.File != "" {
		base = written.Place
		base.Note = "the value is set here"
	} else if base.File == "" {
		base = cause
	}
	return cause, base
}

// writingOf returns where what a template has read is written.
func (b blamer) writingOf(read, below schema.Path) writing {
	switch {
	case read.Equal(schema.Path{"Release", "Name"}):
		return writing{Place: b.NameAt, isGiven: b.Release.Name != ""}
	case read.Equal(schema.Path{"Release", "Namespace"}):
		return writing{Place: b.NamespaceAt, isGiven: b.Namespace != ""}
	case !read.HasPrefix("Values", schema.Any):
		return writing{}
	}
	w := b.whereWritten(b.c, read[1:])
	if w.File != "" && len(below) > 0 && (w.Path.Key() == read.Key() || w.Inner != nil) {
		w.Place = w.Child(below...)
	}
	return w
}

// isTemplatesFault reports whether a value is right, and is printed wrongly: without quotes, with them, or too far left.
func (b blamer) isTemplatesFault(piece gotemplate.Piece, origin found, written writing, k mark) bool {
	if k.Code == schema.CodeWrongType && origin.isDirect && k.isScalar {
		isRight := slices.ContainsFunc(strings.Fields(strings.ReplaceAll(k.Expected, ",", " ")), func(want string) bool {
			return want == schema.TypeOf(origin.value) || want == "number" && schema.TypeOf(origin.value) == "integer"
		})
		return isRight || strings.Contains(k.Expected, "string")
	}
	return k.Code == schema.CodeUnknownField && len(origin.path) <= origin.read+2 && (b.isTooFarLeft(piece, k) || !written.isGiven && origin.read+1 == len(origin.path) && k.Homes != nil && k.Suggestion == "")
}

// isTooFarLeft reports whether an action prints beside the key that it follows, which is then left without a value.
func (b blamer) isTooFarLeft(piece gotemplate.Piece, k mark) bool {
	t := b.templateOf(piece)
	before := strings.TrimRight(t.Text[:piece.At.Start], " \t\r\n")
	line := before[text.LineStart(before, len(before)):]
	column := k.entry.Start - text.LineStart(b.Text, k.entry.Start)
	return piece.Caller == nil && piece.Step != nil && strings.HasSuffix(line, ":") && len(line)-len(strings.TrimLeft(line, " -")) >= column
}

// A found is the place in the values that something printed comes from.
type found struct {
	// path is nil if there is none. Its first read steps are what the template read.
	path  schema.Path
	read  int
	value any
	// isDirect means that the template reads this very value, and none that holds it.
	isDirect bool
}

// findValue looks, in all that an action and the calls above it have read, for what it printed. Of equal values, that wins whose path ends most like the field's.
func (b blamer) findValue(piece gotemplate.Piece, k mark) (best found) {
	bestScore := -1
	consider := func(reads []gotemplate.Read, least int) {
		for _, read := range reads {
			schema.Walk(b.valueOf(b.traced, read), func(at schema.Path, value any) {
				path := read.Path.Child(at...)
				score := 2 * commonEnd(path, k.existing)
				if len(at) == 0 {
					score++
				}
				needed := least
				if k.OnKey || len(at) > 0 && (len(read.Path) < 2 || !k.isScalar) { // else any equal value would do
					needed = max(least, 2)
				}
				hasTheKey := k.OnKey && least == 0 && schema.TypeOf(value) == schema.TypeOf(k.built) // tpl may have changed what is below it
				if len(path) > 1 && score > bestScore && score >= needed && (hasTheKey || isSame(value, k.built)) {
					best, bestScore = found{path, len(read.Path), value, len(at) == 0}, score
				}
			})
		}
	}
	if consider(piece.Step.AllReads(), 0); best.path != nil {
		return best
	}
	// It may have come through a variable, or from the caller.
	for p := &piece; p != nil && best.path == nil; p = p.Caller {
		for _, step := range slices.Backward(p.Frame.Steps[:slices.Index(p.Frame.Steps, p.Step)+1]) {
			if step == p.Step || b.templateOf(*p).Pipeline(step.Action).Sets != nil && b.readsLocal(piece) {
				consider(step.AllReads(), 1)
			}
		}
	}
	return best
}

// readsLocal reports whether an action reads a variable or dot itself, and not only fields of the top.
func (b blamer) readsLocal(piece gotemplate.Piece) (reads bool) {
	b.templateOf(piece).Pipeline(piece.Step.Action).Value.Walk(func(e *gotemplate.Expr) bool {
		isBase := e.Sort == gotemplate.Variable || e.Sort == gotemplate.Dot
		reads = reads || isBase && (len(e.Fields) == 0 || builtIn().Properties[e.Fields[0].Text] == nil)
		return !reads
	})
	return reads
}

// commonEnd counts the last steps that two paths share. Lists may have been joined, so any two indexes are alike.
func commonEnd(a, b schema.Path) (count int) {
	for count < min(len(a), len(b)) && a[:len(a)-count].Key() == b[:len(b)-count].Key() {
		count++
	}
	return count
}

// isSame compares scalars as text, since printing may change their types. A template may have added to a mapping.
func isSame(value, built any) bool {
	switch value := value.(type) {
	case schema.Object:
		mapping, isMapping := built.(schema.Object)
		for key, member := range value {
			if other, has := mapping[key]; !has || !isSame(member, other) {
				return false
			}
		}
		return isMapping && (len(value) > 0 || len(mapping) == 0)
	case []any:
		list, isList := built.([]any)
		return isList && slices.EqualFunc(value, list, isSame)
	}
	return textOf(value) == textOf(built) && gotemplate.IsEmpty(value) == gotemplate.IsEmpty(built) || strings.Contains(textOf(value), "{{") && textOf(built) != ""
}

// worstPart picks, of the parts that a string is made of, the likeliest cause of a problem with it.
func (b blamer) worstPart(pieces []gotemplate.Piece, k mark) (worst gotemplate.Piece, origin found) {
	whole, worstRank := textOf(k.built), -1
	consider := func(piece gotemplate.Piece, part found, rank int, text string) {
		startsBadly := part.path != nil && strings.HasPrefix(whole, text) && strings.IndexAny(text, "0123456789.-") == 0
		if startsBadly || strings.Trim(strings.Trim(text, `"' `), render.NameCharacters) != "" {
			rank += 10
		}
		if rank > worstRank {
			worst, origin, worstRank = piece, part, rank
		}
	}
	for _, piece := range pieces {
		own := piece.Text
		for _, read := range piece.Step.AllReads() {
			value := b.valueOf(b.traced, read)
			if part := textOf(value); part != "" && strings.Contains(piece.Text, part) && k.Code != schema.CodeWrongType {
				rank, written := 2, b.writingOf(read.Path, nil)
				if own = strings.Replace(own, part, "", 1); written.isGiven && read.Path.HasPrefix("Values") {
					rank = 4
				} else if written.isGiven {
					rank = 3
				}
				if written.File != "" || written.isUnknown {
					consider(piece, found{path: read.Path, read: len(read.Path), value: value}, rank, part)
				}
			}
		}
		rank := 0
		if piece.Step != nil {
			rank = 1
		}
		consider(piece, found{}, rank, own)
	}
	return worst, origin
}
