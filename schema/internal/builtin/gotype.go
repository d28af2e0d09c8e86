package builtin

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// A layout is how a Go type reads JSON.
type layout struct {
	// fields has a struct's fields by JSON name, embedded ones included.
	fields map[string]reflect.Type
	// definition is a struct's name in OpenAPI.
	definition string
	// leaf means that the type reads its value whole, as a string or a quantity does.
	leaf bool
}

var layouts sync.Map // reflect.Type to *layout

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{}
	switch kind := t.Kind(); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		l.leaf = true
	case kind == reflect.Struct:
		l.fields, l.definition = map[string]reflect.Type{}, definitionOf(t)
		l.addFields(t)
	default:
		l.leaf = kind != reflect.Map && (kind != reflect.Slice || t.Elem().Kind() == reflect.Uint8)
	}
	layouts.Store(t, l)
	return l
}

func (l *layout) addFields(t reflect.Type) {
	for f := range t.Fields() {
		switch name, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case name == "" && f.Anonymous:
			l.addFields(indirect(f.Type))
		case name != "" && name != "-":
			l.fields[name] = indirect(f.Type)
		case name == "" && f.IsExported():
			l.fields[f.Name] = indirect(f.Type)
		}
	}
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func definitionOf(t reflect.Type) string {
	if model, ok := reflect.New(t).Interface().(interface{ OpenAPIModelName() string }); ok {
		return model.OpenAPIModelName()
	}
	return ""
}

// differsIn reports whether a value, which decodes as t, uses a field that this release lacks.
func (r *release) differsIn(value any, t reflect.Type) bool {
	switch value := value.(type) {
	case []any:
		if t.Kind() != reflect.Slice {
			return false
		}
		for _, item := range value {
			if r.differsIn(item, indirect(t.Elem())) {
				return true
			}
		}
	case map[string]any:
		l := layoutOf(t)
		if l.leaf {
			return false
		}
		for key, child := range value {
			childType := l.fields[key]
			if t.Kind() == reflect.Map {
				childType = indirect(t.Elem())
			}
			if _, differs := r.member(l.definition, key); differs || r.differsIn(child, childType) {
				return true
			}
		}
	}
	return false
}
