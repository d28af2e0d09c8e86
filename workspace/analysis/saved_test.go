package analysis

import (
	"reflect"
	"slices"
	"testing"
)

// gob passes over unexported fields without a word, and a result that lacks one is wrong.
func TestSavedLeavesNoFieldOut(t *testing.T) {
	dispensable := []string{"fileResult.chunks", "Outlines.mu"}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if name := typ.Name() + "." + field.Name; field.IsExported() {
					visit(field.Type)
				} else if !slices.Contains(dispensable, name) {
					t.Errorf("%s would not be saved; export it", name)
				}
			}
		}
	}
	visit(reflect.TypeFor[saved]())
}
