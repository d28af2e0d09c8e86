// Package words builds the functions for [schema.Field.Words].
package words

import (
	"slices"

	"github.com/crd-ls/crd-ls/schema"
)

// A Source gives the words for a path of an object.
type Source = func(object schema.Object, at schema.Path, kinds schema.Resolver) []schema.Offer

// Closed offers all that is written at a place in practice.
func Closed[T ~string](texts ...T) []schema.Offer { return offers(texts, false) }

// Free offers some of what is written at a place.
func Free[T ~string](texts ...T) []schema.Offer { return offers(texts, true) }

func offers[T ~string](texts []T, free bool) []schema.Offer {
	offers := make([]schema.Offer, len(texts))
	for i, text := range texts {
		offers[i] = schema.Offer{Text: string(text), Free: free}
	}
	return offers
}

// Always gives the same words in every object.
func Always(offers []schema.Offer) Source {
	return func(schema.Object, schema.Path, schema.Resolver) []schema.Offer { return slices.Clone(offers) }
}

// With returns a copy of a field that has words. Those of a list are for its items.
func With(f *schema.Field, source Source) *schema.Field {
	f = new(*f)
	if f.Items != nil {
		f.Items = With(f.Items, source)
	} else {
		f.Words = source
	}
	return f
}
