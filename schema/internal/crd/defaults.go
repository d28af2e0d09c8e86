package crd

import "github.com/crd-ls/crd-ls/schema"

// maxDefaults bounds the values that defaulting adds to one object. A default is
// itself defaulted, so lists of defaulted lists multiply with each level.
const maxDefaults = 100_000

// A defaultSizes mirrors the parts of a schema that have defaults. Nil means that there are none.
type defaultSizes struct {
	// own is the size of the default here, with the defaults inside it applied.
	own           int
	properties    map[string]*defaultSizes
	values, items *defaultSizes
}

// added returns how many values defaulting adds to one, which is nil if it is
// absent. It stops counting just above maxDefaults.
func (d *defaultSizes) added(value any) int {
	if d == nil {
		return 0
	}
	total := 0
	switch value := value.(type) {
	case nil:
		total = d.own
	case []any:
		for _, item := range value {
			total += d.items.added(item)
		}
	case map[string]any:
		for name, property := range d.properties {
			total += property.added(value[name])
		}
		for _, entry := range value {
			total += d.values.added(entry)
		}
	}
	return min(total, maxDefaults+1)
}

// sizeOf counts the values in one. A long string counts as several, since each copy of it is validated.
func sizeOf(value any) int {
	const bytesPerValue = 64
	size := 0
	schema.Walk(value, func(_ schema.Path, value any) {
		text, _ := value.(string)
		size += 1 + len(text)/bytesPerValue
	})
	return size
}
