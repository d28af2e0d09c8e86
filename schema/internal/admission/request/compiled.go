package request

import (
	"crypto/sha256"
	"slices"
	"sync"

	"k8s.io/utils/lru"
)

// compiled is how a worker spares compiling a policy for each object. An edit then costs only the policy that it is in.
var compiled = lru.New(1024)

// Compiled returns what compile makes of some texts, which it does on first use. For the same texts it must make the same.
func Compiled[T any](compile func() T, texts ...[]byte) func() T {
	key := sha256.Sum256(slices.Concat(texts...))
	if known, ok := compiled.Get(key); ok {
		if once, ok := known.(func() T); ok {
			return once
		}
	}
	once := sync.OnceValue(compile)
	compiled.Add(key, once)
	return once
}
