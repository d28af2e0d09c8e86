package crd

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// An inspection is all that decoding a value into a Go type would trip over.
// A decoder itself names only the first ill-typed value, and without indices.
type inspection struct {
	illTyped []schema.Problem
	// unknown are the keys that a strict decoder refuses.
	unknown []schema.Path
	// dropped are unknown keys below a type that decodes itself, out of that decoder's sight.
	dropped []schema.Path
}

// A decoding says how keys are matched to fields.
type decoding int

const (
	caseSensitive decoding = iota // the API server
	anyCase                       // encoding/json
	unseen                        // inside a type's own UnmarshalJSON
)

var (
	schemaType      = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

func inspect(value any, target reflect.Type, at schema.Path, how decoding) *inspection {
	found := new(inspection)
	found.visit(value, target, slices.Clone(at), how)
	return found
}

func (in *inspection) visit(value any, t reflect.Type, at schema.Path, how decoding) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	mapping, isMapping := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case value == nil, t == reflect.TypeOf(value), t == reflect.TypeFor[apiextensionsv1.JSON]():
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]() && isList:
		in.visit(value, reflect.SliceOf(schemaType), at, unseen)
	case strings.HasPrefix(t.Name(), "JSONSchemaPropsOr") && isMapping:
		in.visit(value, schemaType, at, unseen)
	case t.Kind() == reflect.Struct && isMapping && !reflect.PointerTo(t).Implements(unmarshalerType):
		in.visitStruct(mapping, t, at, how)
	case t.Kind() == reflect.Map && isMapping:
		for _, key := range schema.SortedKeys(mapping) {
			in.visit(mapping[key], t.Elem(), append(at, key), how)
		}
	case t.Kind() == reflect.Slice && isList:
		for i, item := range list {
			in.visit(item, t.Elem(), append(at, i), how)
		}
	default:
		if err := Decode(value, reflect.New(t).Interface()); err != nil {
			in.illTyped = append(in.illTyped, misfit(value, t, at, err))
		}
	}
}

func (in *inspection) visitStruct(mapping map[string]any, t reflect.Type, at schema.Path, how decoding) {
	fields := jsonFields(t)
	for _, key := range schema.SortedKeys(mapping) {
		field, known := fields[key]
		if !known && how == anyCase {
			for name, candidate := range fields {
				if strings.EqualFold(name, key) {
					field, known = candidate, true
				}
			}
		}
		switch {
		case known:
			in.visit(mapping[key], field.Type, append(at, key), how)
		case how == caseSensitive:
			in.unknown = append(in.unknown, at.Child(key))
		default:
			in.dropped = append(in.dropped, at.Child(key))
		}
	}
}

var fieldsByType sync.Map

// jsonFields returns a struct's fields by their keys, inlined ones included.
func jsonFields(t reflect.Type) map[string]reflect.StructField {
	if fields, ok := fieldsByType.Load(t); ok {
		return fields.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field
		} else if field.Anonymous {
			maps.Copy(fields, jsonFields(field.Type))
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

func misfit(value any, t reflect.Type, at schema.Path, err error) schema.Problem {
	want, format := wireType(t)
	switch {
	case !(&schema.Field{Types: want}).Fits(value):
		return schema.WrongType(at, value, want...)
	case format != "":
		return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s %s: must be %s", schema.Subject(at), schema.Quote(value), formatInWords(format))
	}
	return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s: %s", schema.Subject(at), verdict.Tidy(err.Error()))
}

// wireType returns the OpenAPI types and format of a Go type.
func wireType(t reflect.Type) (types []string, format string) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		return []string{"object", "boolean"}, ""
	case t.Name() == "Time":
		return []string{"string"}, "date-time"
	case t == reflect.TypeFor[[]byte]():
		return []string{"string"}, "byte"
	case kind == reflect.String:
		return []string{"string"}, ""
	case kind == reflect.Bool:
		return []string{"boolean"}, ""
	case kind == reflect.Float64:
		return []string{"number"}, ""
	case kind == reflect.Slice:
		return []string{"array"}, ""
	case kind == reflect.Map, kind == reflect.Struct:
		return []string{"object"}, ""
	}
	return []string{"integer"}, t.Kind().String()
}

// removeAll takes the values that problems blame out of an object. List items
// become null, so that the others keep their indices.
func removeAll(object schema.Object, problems []schema.Problem) {
	for _, p := range problems {
		if parent := schema.Get[schema.Object](object, p.Path.Parent()...); parent != nil {
			delete(parent, p.Path.Key())
		} else {
			p.Path.Set(object, nil)
		}
	}
}
