package builtin

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
)

// decodeError explains why a value does not decode as t.
func decodeError(at schema.Path, value any, t reflect.Type) schema.Problem {
	invalid := func(format string, args ...any) schema.Problem {
		return schema.Errorf(schema.CodeInvalidValue, at, "invalid %s %s: %s", schema.Subject(at), schema.Quote(value), fmt.Sprintf(format, args...))
	}
	want := gotype.Types(t)
	text, isText := value.(string)
	number, isFloat := value.(float64)
	_, isInteger := value.(int64)
	switch {
	case (isInteger || isFloat && number == math.Trunc(number)) && want[0] == "integer":
		bits := 32
		if t.Kind() != reflect.Struct {
			bits = t.Bits()
		}
		return invalid("must fit in a %d-bit integer", bits)
	case !isText:
	case t == reflect.TypeFor[resource.Quantity]():
		problem := invalid("must be a quantity such as 500m, 2 or 128Mi")
		if meant := meantQuantity(text); meant != "" {
			problem.Message += fmt.Sprintf("; did you mean %q?", meant)
			problem.Suggestion = meant
		}
		return problem
	case t == reflect.TypeFor[metav1.Time]():
		return invalid("must be a time such as 2025-01-31T09:30:00Z")
	case t == reflect.TypeFor[metav1.MicroTime]():
		return invalid("must be a time with microseconds, such as 2025-01-31T09:30:00.000000Z")
	case t.Kind() == reflect.Slice && want[0] == "string":
		return notBase64(at, text)
	case want[0] == "string":
		return invalid("cannot be read as a %s", t.Name())
	}
	return schema.WrongType(at, value, want...)
}

// notBase64 does not quote the value, which may be a secret.
func notBase64(at schema.Path, text string) schema.Problem {
	_, err := base64.StdEncoding.DecodeString(text)
	offset, _ := errors.AsType[base64.CorruptInputError](err)
	problem := schema.Errorf(schema.CodeInvalidValue, at, "%s is not base64 (at character %d)", schema.Subject(at), offset+1)
	switch {
	case at.HasPrefix("data"):
		problem.Message += "; encode it, or write it under stringData"
	case at.HasPrefix("binaryData"):
		problem.Message += "; encode it, or write it under data"
	}
	return problem
}
