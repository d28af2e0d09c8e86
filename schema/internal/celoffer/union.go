package celoffer

import (
	"maps"
	"reflect"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// mostKinds is how many kinds a union describes. The API server checks as many.
const mostKinds = 10

// AnyOf describes an object that is of one of some kinds: it has the fields of all. It is nil if none is known.
func AnyOf(listings []schema.Listing, kinds schema.Resolver) (all *schema.Field) {
	var added []schema.GroupKind
	for _, listing := range listings {
		if len(added) == mostKinds || slices.Contains(added, listing.GroupKind()) {
			continue
		}
		if kind, _ := kinds.Resolve(listing.GVK); kind != nil {
			all, added = union(all, kind.Fields(), 0), append(added, listing.GroupKind())
		}
	}
	return all
}

func union(a, b *schema.Field, depth int) *schema.Field {
	const deepest = 8 // schemas may be cyclic
	if a == nil {
		return b
	}
	if b == nil || depth == deepest || len(b.Properties) == 0 || reflect.ValueOf(a.Properties).Pointer() == reflect.ValueOf(b.Properties).Pointer() {
		return a
	}
	both := *a
	both.Properties = maps.Clone(b.Properties)
	for name, property := range a.Properties {
		both.Properties[name] = union(property, b.Properties[name], depth+1)
	}
	return &both
}
