package builtin

import (
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crd-ls/crd-ls/internal/gotype"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cost"
)

func hasHugeExponent(value any) bool { return cost.HasExponent(value, 4) }

// respelt returns a quantity as the server prints it, or "" if text is none.
func respelt(text string) string {
	if hasHugeExponent(text) {
		return ""
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return ""
	}
	return quantity.String()
}

var misspeltQuantity = regexp.MustCompile(`(?i)^\s*([0-9.]+)\s*([kmgtpe])(i?)(b?)\s*$`)

// meantQuantity respells a size such as 512MB or 1 gi. It is "" if that would be a guess.
func meantQuantity(text string) string {
	m := misspeltQuantity.FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	unit := strings.ToUpper(m[2]) + strings.ToLower(m[3])
	switch {
	case unit == "K":
		unit = "k"
	case m[2]+m[3]+m[4] == "m":
		unit = "m"
	}
	if respelt(m[1]+unit) == "" {
		return ""
	}
	return m[1] + unit
}

// hasHugeQuantity reports whether decoding an object as t would parse a quantity with a huge exponent.
// Other text that looks like one, such as the commit 12e4567, is harmless.
func hasHugeQuantity(object schema.Object, t reflect.Type) (found bool) {
	if !hasHugeExponent(object) {
		return false
	}
	gotype.Walker{
		Member: func(at schema.Path, owner reflect.Type) reflect.Type { return gotype.Child(owner, at.Key()) },
		Leaf: func(_ schema.Path, value any, t reflect.Type) {
			found = found || t == reflect.TypeFor[resource.Quantity]() && hasHugeExponent(value)
		},
	}.Walk(nil, object, t)
	return found
}
