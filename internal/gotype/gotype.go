// Package gotype tells how a Go type reads JSON, by the rules of encoding/json.
// A pointer type counts as the type that it points to.
package gotype

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// A layout is what is known of one type.
type layout struct {
	// members has a struct's fields by their keys, those of embedded structs included.
	members map[string]reflect.StructField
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
		l.members = map[string]reflect.StructField{}
		l.addMembers(t)
	case kind == reflect.Slice:
		l.leaf = t.Elem().Kind() == reflect.Uint8
	default:
		l.leaf = kind != reflect.Map
	}
	layouts.Store(t, l)
	return l
}

func (l *layout) addMembers(t reflect.Type) {
	for f := range t.Fields() {
		switch key, _, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case key == "" && f.Anonymous:
			l.addMembers(indirect(f.Type))
		case key != "-" && f.IsExported():
			l.members[cmp.Or(key, f.Name)] = f
		}
	}
}

func indirect(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// Members returns a struct's fields by their keys. The caller must not change the map.
func Members(t reflect.Type) map[string]reflect.StructField { return layoutOf(indirect(t)).members }

// Child returns the type at a key or an index of a t, or nil if there is none or t is nil.
func Child(t reflect.Type, step any) reflect.Type {
	if t = indirect(t); t == nil {
		return nil
	}
	key, isKey := step.(string)
	switch l := layoutOf(t); {
	case l.leaf, isKey == (t.Kind() == reflect.Slice):
		return nil
	case t.Kind() == reflect.Struct:
		return indirect(l.members[key].Type)
	}
	return indirect(t.Elem())
}
