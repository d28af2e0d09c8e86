package ide

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/classify"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/draft"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
	"github.com/crd-ls/crd-ls/workspace/internal/guide"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
	"github.com/crd-ls/crd-ls/workspace/internal/registry"
	"github.com/crd-ls/crd-ls/workspace/internal/scope"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

// A Completion is something that may be typed at a cursor.
type Completion struct {
	Label  string
	Sort   CompletionSort
	Detail string
	Doc    *Doc
	// Edit is for editors without snippets. It is on the cursor's line.
	Edit text.Edit
	// Snippet, if set, replaces Edit's text. Its later lines are indented
	// relative to the white space that the cursor's line starts with.
	Snippet string
	// Filter, if set, is matched against the replaced text in place of Label.
	Filter string
	// Also are edits elsewhere that go with it.
	Also []text.Edit
	// Continues means that it leaves the cursor where more is to be typed, so that completion is worth asking again.
	Continues bool
}

// CompletionSort says what a completion is.
type CompletionSort int

// The sorts of completion.
const (
	CompletesField CompletionSort = iota
	CompletesValue
	CompletesKind
	CompletesName
	// CompletesFreeValue is a value for a place that takes others too, so it must not replace what is typed unless it is picked.
	CompletesFreeValue
)

// A completer holds one request for completions.
type completer struct {
	syntax.Cursor
	ctx  *query.Ctx
	view *schema.View
	// chunk is the cursor's document, and at the cursor in it.
	chunk  syntax.Chunk
	at     int
	mapper *text.Mapper
	// scopes enclose the cursor, the innermost last.
	scopes []scope.Scope
	// partial means that the document is a patch, of which nothing is required.
	partial bool
	// aim is set if a tool knows what the patch is for.
	aim *guide.Aim
}

// Complete returns what may be typed at an offset, the best first.
func Complete(q *query.Ctx, path string, offset int) []Completion {
	class, template := classify.Of.Get(q, path), guide.TemplateOf(q, path)
	if action, inAction := actionAt(q, template, path, offset); inAction && class.Standing != files.Excluded {
		return action.complete()
	}
	content := textAround(q, template, path, offset).Text
	chunk, ok := syntax.ChunkAt(content, offset)
	if !ok || class.Standing == files.Excluded {
		return nil
	}
	c := completer{ctx: q, view: registry.View(q, path), chunk: chunk, at: offset - chunk.Start, partial: class.IsPatch()}
	format := class.Format(q)
	if c.Cursor, ok = syntax.CursorAt(chunk.Source, c.at); !ok {
		return nil
	}
	c.mapper = document.Open(q, path).Mapper()
	described, printed := describedAt(q, path, c.Value, c.Path), inTemplate(template, offset, c.Value)
	if class.Role == classify.Patch {
		c.aim = guide.First(q, guide.Spot{File: path}, guide.Guide.Aim)
	} else if c.Style == syntax.BlockScalar {
		if c.aim = guide.First(q, c.spot(path), guide.Guide.Aim); c.aim != nil && !c.enterBlock() {
			return nil
		}
	}
	switch {
	case described != nil && c.Style == syntax.BlockScalar && c.Path.Equal(described.Root):
		if c.enterBlock() {
			c.scopes = []scope.Scope{scopeOf(described, nil, c.Value)}
		}
	case described != nil:
		c.scopes, c.partial = []scope.Scope{scopeOf(described, described.Root, c.Value)}, true
	case printed != nil:
		c.scopes = printed
	case c.aim != nil:
		c.scopes = c.patchScopes()
	case format != nil || becomesManifest(c.Value, files.Relative(q, path), content, chunk):
		c.scopes = scope.Enclosing(scope.All(c.view, format, c.Value), c.Path)
	}
	switch {
	case len(c.scopes) == 0:
		return nil
	case c.InKey:
		return c.exactFirst(c.keys(q, path))
	}
	return c.exactFirst(slices.Concat(c.insideString(), c.guided(q, path), c.values()))
}

func (c *completer) spot(file string) guide.Spot {
	return guide.Spot{File: file, Value: c.Value, Path: c.Path, Offset: c.Offset}
}

// guided offers what the tools know for a value: paths, and the names of other things.
func (c *completer) guided(q *query.Ctx, file string) (completions []Completion) {
	var offers []schema.Offer
	switch {
	case c.Style == syntax.BlockScalar:
	case c.aim != nil:
		offers = c.patchOffers()
	default:
		offers = slices.Concat(guide.Ask(q, c.spot(file), guide.Guide.Offers)...)
	}
	for _, offer := range usable(offers) {
		completion := c.token(sortOf(offer, CompletesName), offer.Text, offer.Text)
		if number, err := strconv.ParseInt(offer.Text, 10, 32); err == nil && (c.Path.Key() == "port" || c.Path.Key() == "number") {
			completion = c.token(completion.Sort, offer.Text, number)
		}
		completion.Detail = offer.Detail
		completions = append(completions, completion)
	}
	return completions
}

// guidedItem is [completer.guided] for an item of a list, which looks like a key until it is whole.
func (c *completer) guidedItem(q *query.Ctx, file string) []Completion {
	if len(c.Path) == 0 || c.Path.Key() != "" || c.aim != nil {
		return nil
	}
	mapping := schema.Get[any](c.Value, c.Path...)
	c.Path.Set(c.Value, c.Text)
	defer c.Path.Set(c.Value, mapping)
	return c.guided(q, file)
}

// exactFirst moves what is typed in full to the front, since some editors take the first item that starts with it.
func (c *completer) exactFirst(completions []Completion) []Completion {
	// The longest wins: limits.cpu ends in cpu.
	matched := func(completion Completion) int {
		before, isTyped := strings.CutSuffix(c.Text[:c.Offset], completion.Label)
		if last, _ := utf8.DecodeLastRuneInString(before); isTyped && !unicode.IsLetter(last) {
			return len(completion.Label)
		}
		return 0
	}
	slices.SortStableFunc(completions, func(a, b Completion) int { return matched(b) - matched(a) })
	return completions
}

// becomesManifest reports whether a document is a manifest, or the start of one.
func becomesManifest(value any, file, content string, own syntax.Chunk) bool {
	object, ok := value.(schema.Object)
	if !ok || classify.IsManifest(object) {
		return ok
	}
	manifestKeys := []string{"apiVersion", "kind", "metadata", "spec"}
	_, hasKind := object["kind"]
	_, hasVersion := object["apiVersion"]
	for key := range object {
		if !slices.Contains(manifestKeys, key) || !hasKind && !hasVersion && key == "spec" {
			return false
		}
	}
	if len(object) > 0 {
		return true
	}
	isAlone := true
	for _, other := range syntax.Split(content) {
		if other.Start != own.Start && strings.Contains(other.Text, ":") {
			if classify.LooksLikeManifest(other.Text) {
				return true
			}
			isAlone = isAlone && syntax.Parse(other.Source).Value == nil // comments alone say nothing
		}
	}
	return isAlone && !classify.NamedForOtherTool(file)
}

// draft starts the text of a completion.
func (c *completer) draft() *draft.Draft {
	return &draft.Draft{Name: schema.Get[string](c.scope().Object, "metadata", "name"), Partial: c.partial}
}

func (c *completer) scope() scope.Scope { return c.scopes[len(c.scopes)-1] }

// field returns the cursor's path in its innermost scope.
func (c *completer) field() schema.Path { return c.Path[len(c.scope().Root):] }

// replace returns an edit of a span of the chunk, cut to the cursor's line as editors demand.
func (c *completer) replace(span text.Span, with string) text.Edit {
	span.Start = max(span.Start, text.LineStart(c.chunk.Text, c.at))
	span.End = min(span.End, text.LineEnd(c.chunk.Text, c.at))
	return text.Edit{Range: c.mapper.Range(span.Shift(c.chunk.Start)), NewText: with}
}

// lineSoFar returns the cursor's line up to its token.
func (c *completer) lineSoFar() string {
	start := text.LineStart(c.chunk.Text, c.at)
	return c.chunk.Text[start:max(start, c.Token.Start)]
}

// hang is how far the token stands right of its line's indentation, because of dashes.
func (c *completer) hang() int { return len(strings.TrimLeft(c.lineSoFar(), " \t") + c.Lead) }

// spell writes a scalar in the style that the user has begun.
func (c *completer) spell(value any) string {
	if s, isString := value.(string); isString && !c.JSON {
		return syntax.SpellAs(s, c.Style)
	}
	return syntax.SpellJSON(value)
}

// token returns a completion that replaces the whole token with a scalar.
func (c *completer) token(sort CompletionSort, label string, value any) Completion {
	spelt := c.spell(value)
	completion := Completion{Label: label, Sort: sort, Edit: c.replace(c.Token, c.Lead+spelt)}
	if c.Style != syntax.Plain {
		completion.Filter = spelt
	}
	return completion
}
