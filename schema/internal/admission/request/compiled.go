package request

import (
	"crypto/sha256"
	"slices"

	"github.com/crd-ls/crd-ls/schema/internal/recent"
)

// compiled is how a worker spares compiling a policy for each object. An edit then costs only the policy that it is in.
var compiled = recent.New(1024)

// Compiled returns what compile makes of some texts, which it does on first use. For the same texts it must make the same.
func Compiled[T any](compile func() T, texts ...[]byte) func() T {
	return recent.Once(compiled, sha256.Sum256(slices.Concat(texts...)), compile)
}
