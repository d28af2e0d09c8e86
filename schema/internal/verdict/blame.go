package verdict

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
)

type place struct {
	path  schema.Path
	onKey bool
}

// blamedEntries narrows an error on a map or list to the entries that hold its bad
// value. It returns at least one place.
func blamedEntries(object schema.Object, at schema.Path, err *field.Error) []place {
	whole := []place{{path: at}}
	bad, ok := scalar(err.BadValue)
	if !ok || err.Type != field.ErrorTypeInvalid && err.Type != field.ErrorTypeNotSupported {
		return whole
	}
	var found []place
	switch value, _ := at.Find(object); value := value.(type) {
	case []any:
		for i, item := range value {
			if _, isText := bad.(string); isText && item == bad {
				found = append(found, place{path: at.Child(i)})
			}
		}
	case map[string]any:
		text, isText := bad.(string)
		if !isText {
			return whole
		}
		for _, key := range schema.SortedKeys(value) {
			if value[key] == bad {
				found = append(found, place{path: at.Child(key)})
			}
		}
		if _, isKey := value[text]; isKey && (found == nil || aboutAKey.MatchString(err.Detail)) {
			found = []place{{path: at.Child(text), onKey: true}}
		}
	}
	if found == nil {
		return whole
	}
	return found
}
