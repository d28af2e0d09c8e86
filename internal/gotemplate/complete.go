package gotemplate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// A Vocabulary is what the templates of a tool may name.
type Vocabulary struct {
	// Root describes what a file gets as dot.
	Root      *schema.Field
	Functions Functions
}

// FieldAt is [schema.Field.At] for the path of a [Value].
func FieldAt(f *schema.Field, path schema.Path) *schema.Field {
	for _, step := range path {
		switch {
		case f == nil:
		case step != schema.Any:
			f = f.Child(step)
		case f.Items != nil:
			f = f.Items
		default:
			f = f.Values
		}
	}
	return f
}

var (
	typedChain = regexp.MustCompile(`(\$\w*|\)|\w+)?((?:\.\w*)*)$`)
	typedName  = regexp.MustCompile(`\b(?:include|template)\s+"([^"]*)$`)
	restOfWord = regexp.MustCompile(`^\w*`)
	restOfName = regexp.MustCompile(`^[^"\s]*`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Complete returns what may be typed at an offset in an action, which need not parse.
func (a *Analysis) Complete(source, offset int, words Vocabulary) (offers []schema.Offer) {
	t := a.Templates[source]
	at := Position{source, t.ActionAt(offset)}
	if at.Action == None || t.Actions[at.Action].Keyword == Comment || offset < t.Actions[at.Action].Start+len(t.delims.Left) {
		return nil
	}
	action, scope := t.Actions[at.Action], a.ScopeAt(at)
	before, after := t.Text[action.Start:offset], t.Text[offset:action.End]
	offer := func(typed string, rest *regexp.Regexp, text, detail, doc string) {
		replaces := schema.Range{Start: offset - len(typed), End: offset + len(rest.FindString(after))}
		offers = append(offers, schema.Offer{Text: text, Replaces: replaces, Detail: detail, Doc: doc})
	}
	chain := typedChain.FindStringSubmatch(before)
	switch name := typedName.FindStringSubmatch(before); {
	case name != nil:
		for _, define := range schema.SortedKeys(a.Defines) {
			offer(name[1], restOfName, define, "template", "")
		}
	case strings.Count(strings.ReplaceAll(before, `\"`, ""), `"`)%2 == 1:
		// The key of an index, a get or a dig is a reference too.
		i := slices.IndexFunc(a.References, func(r Reference) bool { return r.Position == at && r.Start <= offset && offset <= r.End })
		if i >= 0 {
			holder := describe(Value{Path: a.References[i].Path.Parent()}, words.Root)
			for _, key := range holder.Names() {
				offer(t.Text[a.References[i].Start:offset], restOfName, key, holder.Child(key).TypeName(), holder.Child(key).Description)
			}
		}
	case chain[2] != "":
		fields := strings.Split(chain[2], ".")[1:]
		holder, typed := a.startOf(at, before[:len(before)-len(chain[2])], chain[1]), fields[len(fields)-1]
		for _, field := range fields[:len(fields)-1] {
			holder = holder.Child(field)
		}
		for _, key := range keysOf(holder, words.Root, typed) {
			field := describe(holder.Child(key), words.Root)
			offer(typed, restOfWord, key, field.TypeName(), field.Description)
		}
	case strings.HasPrefix(chain[1], "$"):
		for _, name := range schema.SortedKeys(scope.Variables) {
			offer(chain[1], restOfWord, name, "variable", "")
		}
	case chain[1] != ")":
		if strings.Trim(strings.TrimPrefix(strings.TrimSuffix(before, chain[1]), t.delims.Left), whiteSpace+"-") == "" {
			for _, keyword := range Keywords {
				offer(chain[1], restOfWord, string(keyword), "keyword", "")
			}
		}
		for _, name := range schema.SortedKeys(words.Functions) {
			offer(chain[1], restOfWord, name, words.Functions[name].Signature, words.Functions[name].Description)
		}
	}
	return offers
}

// startOf returns the value that a chain starts from. before is the action up to its first dot, and ends with base.
func (a *Analysis) startOf(at Position, before, base string) Value {
	scope := a.ScopeAt(at)
	switch {
	case base == "":
		return scope.Dot
	case base[0] == '$':
		return scope.Variables[base].Value
	}
	start := len(before) - len(base)
	for depth := strings.Count(base, ")"); depth > 0 && start > 0; {
		start--
		depth += strings.Count(before[start:start+1], ")") - strings.Count(before[start:start+1], "(")
	}
	alone := Scan("{{"+before[start:]+"}}", Delims{})
	scratch := &Analysis{results: a.results} // the analysis is shared
	return scratch.value(at, alone.Pipeline(0).Value, scope)
}

func describe(v Value, root *schema.Field) *schema.Field {
	if f := FieldAt(root, v.Path); v.Path != nil && f != nil {
		return f
	}
	return &schema.Field{}
}

// keysOf returns the fields of a value that can follow a dot. One that is known only from being typed is left out.
func keysOf(v Value, root *schema.Field, typed string) (keys []string) {
	f := describe(v, root)
	for _, key := range append(f.Names(), schema.SortedKeys(v.Made)...) {
		if child := f.Properties[key]; identifier.MatchString(key) && (key != typed || child == nil || child.Types != nil || child.Description != "") {
			keys = append(keys, key)
		}
	}
	return keys
}
