package builtin

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/words"
)

// withOffers adds what completion knows of a property beyond OpenAPI.
func withOffers(name string, f *schema.Field) *schema.Field {
	if source := vocabularies()[name]; source != nil {
		return words.With(f, source)
	}
	if complete := expressions[name]; complete != nil {
		f = new(*f)
		f.Complete = complete
		return f
	}
	enum := f.Enum
	if f.Items != nil {
		enum = f.Items.Enum
	}
	var texts []string
	for _, value := range enum {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	if texts == nil {
		return f
	}
	return words.With(f, oneOf(texts...))
}

// oneOf offers those of a type's values that the server takes at the place. A
// type does not say which: that depends on the kind, the release and other fields.
func oneOf[T ~string](texts ...T) words.Source {
	return func(object schema.Object, at schema.Path, kinds schema.Resolver) []schema.Offer {
		return accepted(object, at, kinds, words.Closed(texts...))
	}
}

// some offers the same words everywhere, at a place that takes others too.
func some[T ~string](texts ...T) words.Source { return words.Always(words.Free(texts...)) }

// needAnotherField has, by key, the values that are refused only until another field is written. That may come next.
var needAnotherField = map[string][]string{
	"operator":          {string(corev1.TolerationOpEqual)},
	"mountPropagation":  {string(corev1.MountPropagationBidirectional)},
	"recursiveReadOnly": {string(corev1.RecursiveReadOnlyIfPossible), string(corev1.RecursiveReadOnlyEnabled)},
	"procMount":         {string(corev1.UnmaskedProcMount)},
	"action":            {string(batchv1.PodFailurePolicyActionFailIndex)},
}

// accepted tries each offer in the object, and keeps those with the fewest errors at
// the path. An error that all of them have is about the field, and not about a value.
func accepted(object schema.Object, at schema.Path, kinds schema.Resolver, offers []schema.Offer) []schema.Offer {
	kind, _ := kinds.Resolve(schema.GVKOf(object))
	if kind == nil {
		return offers
	}
	trial := withoutCEL(object)
	_, isItem := at[len(at)-1].(int)
	if isItem && schema.Get[[]any](trial, at.Parent()...) == nil {
		at.Parent().Set(trial, []any{nil})
	}
	var best []schema.Offer
	fewest := 0
	for _, offer := range offers {
		at.Set(trial, offer.Text)
		objections := len(slices.DeleteFunc(kind.Validate(trial, kinds), func(p schema.Problem) bool {
			here := p.Path.Equal(at) || isItem && p.Path.Equal(at.Parent())
			return !here || p.Severity != schema.Error || p.Allowed == nil && slices.Contains(needAnotherField[at.Key()], offer.Text)
		}))
		switch {
		case best == nil || objections < fewest:
			best, fewest = []schema.Offer{offer}, objections
		case objections == fewest:
			best = append(best, offer)
		}
	}
	return best
}

// withoutCEL returns a copy of an object that is quick to validate many times.
func withoutCEL(object schema.Object) schema.Object {
	object = runtime.DeepCopyJSON(object)
	if slices.Contains(groupsWithCEL, schema.GVKOf(object).Group) {
		schema.Walk(object, func(at schema.Path, value any) {
			if _, isText := value.(string); isText && holdsCEL(at) {
				at.Set(object, "")
			}
		})
	}
	return object
}
