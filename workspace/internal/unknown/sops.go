package unknown

import (
	"maps"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
)

func isEncrypted(value string) bool {
	return strings.HasPrefix(value, "ENC[") && strings.HasSuffix(value, "]")
}

// WithoutSOPS leaves out the record that SOPS adds to a document and removes when it decrypts it.
func WithoutSOPS(object schema.Object) schema.Object {
	if _, ok := object["sops"].(schema.Object); !ok {
		return object
	}
	object = maps.Clone(object)
	delete(object, "sops")
	return object
}
