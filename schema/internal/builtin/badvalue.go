package builtin

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// plainValue returns an error's value as a manifest would hold it, or unchanged if it is no scalar.
func plainValue(bad any) any {
	v := reflect.Indirect(reflect.ValueOf(bad))
	if !v.IsValid() {
		return nil
	}
	switch bad := v.Interface().(type) {
	case field.OmitValueType:
		return nil
	case resource.Quantity:
		return bad.String()
	case intstr.IntOrString:
		if bad.Type == intstr.Int {
			return int64(bad.IntVal)
		}
		return bad.StrVal
	}
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	}
	return v.Interface()
}

// spell returns a string or number as text, and anything else as "".
func spell(value any) string {
	switch value := plainValue(value).(type) {
	case string, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

func isZero(bad any) bool { return bad == nil || reflect.ValueOf(bad).IsZero() }

// same reports whether a written scalar is an error's value, which may be a respelt quantity.
func same(written, bad any) bool {
	a, b := spell(written), spell(bad)
	return a != "" && b != "" && (a == b || respelt(a) == b)
}
