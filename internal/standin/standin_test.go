package standin

import (
	"reflect"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

func TestFor(t *testing.T) {
	of := func(typ string, bounds schema.Bounds) *schema.Field {
		return &schema.Field{Types: []string{typ}, Bounds: bounds}
	}
	for name, test := range map[string]struct {
		field *schema.Field
		want  any
	}{
		"not known":       {nil, "x"},
		"no type":         {&schema.Field{}, nil},
		"default":         {&schema.Field{Default: "b", Enum: []any{"a", "b"}}, "b"},
		"enum":            {&schema.Field{Enum: []any{nil, "a", "b"}}, "a"},
		"integer":         {of("integer", schema.Bounds{Minimum: new(-3.0)}), int64(1)},
		"minimum":         {of("integer", schema.Bounds{Minimum: new(2.5)}), int64(3)},
		"maximum":         {of("number", schema.Bounds{Maximum: new(0.5)}), 0.5},
		"list":            {of("array", schema.Bounds{}), []any{}},
		"unfit default":   {&schema.Field{Types: []string{"boolean"}, Default: "yes"}, true},
		"mapping default": {&schema.Field{Types: []string{"object"}, Default: schema.Object{"a": true}}, schema.Object{}},
	} {
		if got := For(test.field, "x", 1); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %#v, want %#v", name, got, test.want)
		}
	}
}
