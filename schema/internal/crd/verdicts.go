package crd

import (
	"crypto/sha256"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/recent"
)

// verdicts holds what the server said of recent CRDs. The registry and the
// template's own diagnostics both ask, and a big CRD takes a tenth of a second.
var verdicts = recent.New(4096)

type contentKey [sha256.Size]byte

func keyOf(encoded []byte) contentKey { return sha256.Sum256(encoded) }

func verdictOf(key contentKey, judge func() []schema.Problem) []schema.Problem {
	return slices.Clone(recent.Once(verdicts, key, judge)())
}
