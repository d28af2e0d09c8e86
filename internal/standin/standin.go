// Package standin makes the value that takes the place of one which is not known or not written yet.
package standin

import (
	"math"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// For returns a value that fits a field, or nil if the field has no type. Where the
// field leaves the choice open, that is the given text or number, or the nearest to it.
func For(f *schema.Field, text string, number int64) any {
	switch {
	case f == nil:
		return text
	case f.Default != nil && f.Fits(f.Default) && !f.Is("object"):
		return f.Default
	case len(f.Enum) > 0:
		return f.Enum[max(slices.IndexFunc(f.Enum, func(value any) bool { return value != nil }), 0)]
	case f.Is("integer") || f.Is("number"):
		return nearest(f, float64(number))
	case f.Is("string"):
		return text
	case f.Is("boolean"):
		return true
	case f.Is("array"):
		return []any{}
	case f.Is("object"):
		return schema.Object{}
	}
	return nil
}

func nearest(f *schema.Field, number float64) any {
	if high := f.Bounds.Maximum; high != nil {
		number = min(number, *high)
	}
	if low := f.Bounds.Minimum; low != nil {
		number = max(number, *low)
	}
	if f.Is("number") && number != math.Trunc(number) {
		return number
	}
	return int64(math.Ceil(number))
}
