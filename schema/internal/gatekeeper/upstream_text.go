package gatekeeper

import "github.com/crd-ls/crd-ls/schema/internal/verdict"

// upstreamText has every part of an upstream message that this package looks for.
var upstreamText verdict.Patterns

// OPA's errors, which say only in their text which name they mean.
var (
	unsafeVariable    = upstreamText.Regexp(`^var (\S+) is unsafe$`)
	undefinedFunction = upstreamText.Regexp(`^undefined function (\S+)$`)
	unexpectedEnd     = upstreamText.Text("unexpected eof")
)
