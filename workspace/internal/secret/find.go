// Package secret keeps the values of Secrets out of every output. It finds them in
// values and in text, and takes them out of messages that other code has worded.
package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
	"github.com/crd-ls/crd-ls/workspace/text"
)

var (
	// secretWords allow for a slip in the kind, and for a lost kind if the type is there.
	secretWords = regexp.MustCompile(`(?i)\bkind\W+s[cert]{3,6}s?(list)?\b|\bstringData\b|secretGenerator|\btype\W+(Opaque|kubernetes\.io/)`)
	// secretHints spare most texts the regular expression.
	secretHints = []string{"ecret", "ECRET", "stringData", "Opaque", ": kubernetes.io/", ": Sec", ": Sc", ": Serc", ": Sere"}
)

// MayBeIn reports whether a text, which need not parse, may hold a Secret or what one is generated from.
func MayBeIn(content string) bool {
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(content, hint) }) && secretWords.MatchString(content)
}

// lastApplied is the annotation in which kubectl keeps a copy of a whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// patchOfSecret matches an inline patch that says itself that it is for a Secret.
var patchOfSecret = regexp.MustCompile(`(?m)^kind: *["']?Secret\b|stringData`)

// Paths returns the places at which a value, or a manifest inside it, holds what is secret.
// A key may be misspelt or misplaced, so that is all of a Secret but the fields that are known to be harmless.
func Paths(value any) (paths []schema.Path) {
	schema.Walk(value, func(at schema.Path, value any) {
		object, _ := value.(schema.Object)
		if patch, isText := object["patch"].(string); isText && (schema.Get[string](object, "target", "kind") == "Secret" || patchOfSecret.MatchString(patch)) {
			paths = append(paths, at.Child("patch"))
		}
		if !isSecret(object) {
			return
		}
		add := func(parent schema.Path, harmless ...string) {
			for _, key := range schema.SortedKeys(schema.Get[schema.Object](object, parent...)) {
				if !slices.Contains(harmless, key) {
					paths = append(paths, at.Child(parent...).Child(key))
				}
			}
		}
		add(nil, "apiVersion", "kind", "metadata", "type", "immutable")
		for _, key := range []string{"type", "immutable"} {
			if hasNextLine := strings.Contains(schema.Get[string](object, key), " "); hasNextLine {
				paths = append(paths, at.Child(key))
			}
		}
		add(schema.Path{"metadata"}, "name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "creationTimestamp", "resourceVersion", "uid")
		if copied := (schema.Path{"metadata", "annotations", lastApplied}); schema.Get[any](object, copied...) != nil {
			paths = append(paths, at.Child(copied...))
		}
	})
	return paths
}

func isSecret(object schema.Object) bool {
	kind, _ := object["kind"].(string)
	_, hasStringData := object["stringData"]
	_, hasData := object["data"]
	_, hasMetadata := object["metadata"]
	// A reference has a kind too, and neither data nor metadata.
	named := strings.EqualFold(strings.TrimSuffix(kind, "s"), "Secret") && (hasData || hasMetadata)
	return hasStringData || kind == "SecretList" || named && !strings.Contains(schema.GVKOf(object).Group, ".")
}

// Of returns the secret texts of a value.
func Of(value any) *Texts {
	texts := new(Texts)
	for _, at := range Paths(value) {
		texts.AddValue(schema.Get[any](value, at...))
	}
	return texts
}

// AddValue adds every scalar in a value.
func (t *Texts) AddValue(value any) {
	schema.Walk(value, func(at schema.Path, value any) {
		switch value.(type) {
		case schema.Object, []any:
		case nil: // without a space after its colon, a whole entry is read as a key
			if len(validation.IsConfigMapKey(at.Key())) > 0 {
				t.Add(at.Key())
			}
		default:
			t.Add(fmt.Sprint(value))
		}
	})
}

// Written is where a document holds secrets, and what they are.
type Written struct {
	Texts
	// lines are the whole lines that they are on.
	lines []text.Span
}

// In finds the secrets of a document, and those at more paths.
func In(d *syntax.Document, more ...schema.Path) *Written {
	w := new(Written)
	cover := func(from, to text.Span) {
		w.lines = append(w.lines, text.Span{Start: text.LineStart(d.Text, from.Start), End: text.LineEnd(d.Text, max(from.End, to.End))})
	}
	followed := map[*syntax.Node]bool{}
	var add func(n *syntax.Node)
	add = func(n *syntax.Node) {
		if n.Anchor != nil && !followed[n.Anchor] {
			followed[n.Anchor] = true
			cover(n.Anchor.Span, n.Anchor.Span)
			add(n.Anchor)
		}
		w.Add(n.Text) // as it is written, which for a number may not be how it is read
		for _, entry := range n.Entries {
			add(entry.Value)
		}
		for _, item := range n.Items {
			add(item)
		}
	}
	for _, at := range append(Paths(d.Value), more...) {
		if place := d.Find(at); place.Exact {
			w.AddValue(schema.Get[any](d.Value, at...))
			if strings.Contains(at.Key(), "=") { // a literal that ends in a colon
				w.Add(at.Key())
			}
			cover(place.Name().Span, place.Value.Span)
			add(place.Value)
		}
	}
	return w
}

// Covers reports whether an offset is on a line with a secret.
func (w *Written) Covers(offset int) bool {
	return slices.ContainsFunc(w.lines, func(lines text.Span) bool { return lines.Touches(offset) })
}
