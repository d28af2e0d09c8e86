package builtin

import (
	"maps"
	"slices"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
	"github.com/crd-ls/crd-ls/schema/internal/openapifield"
)

func TestOffersNamePropertiesThatExist(t *testing.T) {
	unseen := slices.Concat(slices.Collect(maps.Keys(vocabularies())), slices.Collect(maps.Keys(expressions)))
	set := openapifield.New(newRelease(facts.Newest).definitions, func(name string, f *schema.Field) *schema.Field {
		unseen = slices.DeleteFunc(unseen, func(other string) bool { return other == name })
		return f
	})
	for _, kind := range defaultServer().kinds {
		set.Field(definitionOf(schemeOf(kind.Group).AllKnownTypes()[kind.GVK]))
	}
	if len(unseen) > 0 {
		t.Errorf("no kind has %q", unseen)
	}
}
