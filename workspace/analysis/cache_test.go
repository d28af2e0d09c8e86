package analysis

import (
	"reflect"
	"testing"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// gob passes over unexported fields without a word, and a result that lacks one is wrong.
func TestSavedLeavesNoFieldOut(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				if !field.IsExported() {
					t.Errorf("%v.%s would not be saved; export it", typ, field.Name)
				}
				visit(field.Type)
			}
		}
	}
	for _, typ := range query.SavedTypes() {
		visit(typ)
	}
}
