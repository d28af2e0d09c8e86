package crd

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// An inspection is all that is wrong when a value is decoded into a Go type.
type inspection struct {
	illTyped []schema.Problem
	// unknown are the keys that a strict decoder refuses.
	unknown []schema.Path
	// dropped are the unknown keys that the decoder ignores.
	dropped []schema.Path
}

// A decoding says how keys are matched to fields.
type decoding int

const (
	strict  decoding = iota // the API server: unknown keys are errors
	anyCase                 // encoding/json: case is ignored, and unknown keys are dropped
	lenient                 // a type's own UnmarshalJSON: case matters, and unknown keys are dropped
)

var schemaType = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()

func inspect(value any, target reflect.Type, at schema.Path, how decoding) *inspection {
	found := new(inspection)
	found.walker(how).Walk(slices.Clone(at), value, target)
	return found
}

func (in *inspection) walker(how decoding) gotype.Walker {
	return gotype.Walker{Leaf: in.leaf, Member: func(at schema.Path, owner reflect.Type) reflect.Type {
		if t := gotype.Child(owner, at.Key()); t != nil {
			return t
		}
		for key, member := range gotype.Members(owner) {
			if how == anyCase && strings.EqualFold(key, at.Key()) {
				return member.Type
			}
		}
		if how == strict {
			in.unknown = append(in.unknown, slices.Clone(at))
		} else {
			in.dropped = append(in.dropped, slices.Clone(at))
		}
		return nil
	}}
}

func (in *inspection) leaf(at schema.Path, value any, t reflect.Type) {
	switch written := schema.TypeOf(value); {
	case t == reflect.TypeOf(value), t == reflect.TypeFor[apiextensionsv1.JSON]():
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]() && written == "array":
		in.walker(lenient).Walk(at, value, reflect.SliceOf(schemaType))
	case strings.HasPrefix(t.Name(), "JSONSchemaPropsOr") && written == "object":
		in.walker(lenient).Walk(at, value, schemaType)
	default:
		if err := Decode(value, reflect.New(t).Interface()); err != nil {
			in.illTyped = append(in.illTyped, decodeError(value, t, at, err))
		}
	}
}

func decodeError(value any, t reflect.Type, at schema.Path, err error) schema.Problem {
	want, format := &schema.Field{Types: gotype.Types(t)}, ""
	switch {
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		want.Types = []string{"object", "boolean"}
	case t.Name() == "Time":
		format = "date-time"
	case t == reflect.TypeFor[[]byte]():
		format = "byte"
	case want.Is("integer"):
		format = t.Kind().String()
	}
	switch {
	case !want.Fits(value):
		return schema.WrongType(at, value, want.Types...)
	case format != "":
		return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s %s: must be %s", schema.Subject(at), schema.Quote(value), formatInWords(format))
	}
	return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s: %s", schema.Subject(at), verdict.Tidy(err.Error()))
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
