package schema

import (
	"slices"
	"strings"
)

// A Field describes a value for people: it feeds completion, hover and
// messages. Verdicts come from [Kind.Validate].
//
// Fields may refer to themselves, so walk them along a value or a path, never
// to the end. A nil *Field means "not known", and its methods accept that.
type Field struct {
	// Types are the OpenAPI types that fit. Empty means any.
	Types       []string
	Format      string
	Description string
	Deprecated  bool

	Properties map[string]*Field
	Required   []string
	// Values describes the entries of a map; Items those of a list.
	Values, Items *Field
	// Open means that keys beyond Properties are kept.
	Open bool
	// Embedded means that the value is a manifest with a kind of its own.
	Embedded bool
	// ListKeys are the fields that identify a list's item.
	ListKeys []string

	Default any
	Enum    []any
	Bounds  Bounds
	Rules   []Rule

	// Words, if set, gives the strings to offer at a path of an object, in place of
	// Enum: whole values or, for a map, its keys. No verdict rests on it.
	Words func(object Object, at Path, kinds Resolver) []Offer `json:"-"`
	// Complete is [Parts.Complete] for a string that is in the same language wherever it is.
	Complete func(object Object, at Path, offset int, kinds Resolver) []Offer `json:"-"`
}

// Bounds are the limits on a value. Nil means none.
type Bounds struct {
	Minimum, Maximum, MultipleOf       *float64
	ExclusiveMinimum, ExclusiveMaximum bool
	MinLength, MaxLength               *int64
	MinItems, MaxItems                 *int64
	MinProperties, MaxProperties       *int64
	Pattern                            string
}

// A Rule is a CEL rule and the message that it fails with.
type Rule struct{ Expression, Message string }

// Is reports whether f names the given OpenAPI type.
func (f *Field) Is(typ string) bool { return f != nil && slices.Contains(f.Types, typ) }

// Child returns the field one step below f.
func (f *Field) Child(step any) *Field {
	if f == nil {
		return nil
	}
	key, isKey := step.(string)
	if !isKey {
		return f.Items
	}
	if property, ok := f.Properties[key]; ok {
		return property
	}
	return f.Values
}

// At returns the field at a path below f.
func (f *Field) At(path Path) *Field {
	for _, step := range path {
		f = f.Child(step)
	}
	return f
}

// Names returns the names of f's properties, in order.
func (f *Field) Names() []string {
	if f == nil {
		return nil
	}
	return SortedKeys(f.Properties)
}

// Requires reports whether an object must have a key that no default supplies.
func (f *Field) Requires(key string) bool {
	if f == nil || !slices.Contains(f.Required, key) {
		return false
	}
	child := f.Properties[key]
	return child == nil || child.Default == nil
}

// TypeName spells f's type for people: string, []integer, map[string]boolean.
func (f *Field) TypeName() string {
	var prefix strings.Builder
	for range 8 { // a field may hold itself
		switch {
		case f == nil || len(f.Types) == 0:
			return prefix.String() + "any"
		case f.Is("array"):
			prefix.WriteString("[]")
			f = f.Items
		case f.Values != nil && len(f.Properties) == 0:
			prefix.WriteString("map[string]")
			f = f.Values
		default:
			return prefix.String() + strings.Join(f.Types, " or ")
		}
	}
	return prefix.String() + "any"
}
