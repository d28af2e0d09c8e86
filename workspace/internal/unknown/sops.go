package unknown

import (
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

// IsEncrypted reports whether SOPS has encrypted a value.
func IsEncrypted(value string) bool {
	return strings.HasPrefix(value, "ENC[") && strings.HasSuffix(value, "]")
}

// HasSOPS reports whether SOPS has encrypted a document. It has then signed all keys and values, in their order.
func HasSOPS(document any) bool { return schema.Get[schema.Object](document, "sops") != nil }

// WithoutSOPS leaves out the record that SOPS adds to a document and removes when it decrypts it.
func WithoutSOPS(object schema.Object) schema.Object {
	if !HasSOPS(object) {
		return object
	}
	object = maps.Clone(object)
	delete(object, "sops")
	return object
}
