package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// CheckShape reports the unknown fields and wrong types in an object that is
// not complete yet, such as a patch. Nothing is required, and null always fits.
func CheckShape(root *Field, object Object) []Problem {
	var problems []Problem
	var check func(f *Field, value any, at Path)
	check = func(f *Field, value any, at Path) {
		if f == nil || value == nil {
			return
		}
		if !f.Fits(value) {
			problems = append(problems, Misplaced(root, object, WrongType(at, value, f.Types...)))
			return
		}
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				check(f.Items, item, append(at, i))
			}
		case map[string]any:
			for _, key := range SortedKeys(value) {
				if child := f.Child(key); child != nil {
					check(child, value[key], append(at, key))
				} else if f.Is("object") && !f.Open {
					problems = append(problems, UnknownField(root, object, append(at, key)))
				}
			}
		}
	}
	check(root, object, nil)
	return problems
}

// Fits reports whether a value has one of f's types.
func (f *Field) Fits(value any) bool {
	typ := TypeOf(value)
	return f == nil || len(f.Types) == 0 || f.Is(typ) || typ == "integer" && f.Is("number")
}

// WrongType is the problem of a value that has none of the wanted OpenAPI types.
func WrongType(at Path, value any, want ...string) Problem {
	wanted := make([]string, len(want))
	for i, typ := range want {
		wanted[i] = typeInWords(typ)
	}
	got := typeInWords(TypeOf(value))
	switch value.(type) {
	case string, bool, int64, float64:
		got = fmt.Sprintf("the %s %s", TypeOf(value), Quote(value))
	}
	problem := Errorf(CodeWrongType, at, "%s must be %s, not %s", Subject(at), strings.Join(wanted, " or "), got)
	problem.Expected = strings.Join(want, ",")
	return problem
}

func typeInWords(typ string) string {
	switch typ {
	case "array":
		return "a list"
	case "object":
		return "a mapping"
	case "integer":
		return "an integer"
	case "null":
		return typ
	}
	return "a " + typ
}

// MissingField is the problem of a required field that is not written.
func MissingField(at Path) Problem {
	return Errorf(CodeMissingField, at, "missing required field %s", Quote(at.Key()))
}

// Subject names the value at a path in a message: its last key, with any indices after it.
func Subject(at Path) string {
	for i, step := range slices.Backward(at) {
		if key, isKey := step.(string); isKey {
			return Shorten(key, 80) + at[i+1:].String()
		}
	}
	return "the object"
}

// Quote spells a value for a message: on one line, and cut if it is long.
func Quote(value any) string {
	const limit = 60
	if s, ok := value.(string); ok {
		return fmt.Sprintf("%q", Shorten(s, limit))
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return Shorten(fmt.Sprint(value), limit)
	}
	return Shorten(string(encoded), limit)
}

// Shorten cuts s to at most limit characters and marks the cut.
func Shorten(s string, limit int) string {
	count := 0
	for i := range s {
		if count++; count > limit {
			return s[:i] + "…"
		}
	}
	return s
}
