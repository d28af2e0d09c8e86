package builtin

import "github.com/crd-ls/crd-ls/schema/internal/verdict"

// upstreamText has every part of an upstream message that this package looks for.
var upstreamText verdict.Patterns

// The API server's errors. Those that depend on the release are in version_rules.go, and its paths in spellings.go.
var (
	invalidSelector  = upstreamText.Text("invalid label selector")
	selectorMismatch = upstreamText.Text("`selector` does not match template")
	validValues      = upstreamText.Text("valid values: ")
	eitherField      = upstreamText.Text(" or ")
	ofLimit          = upstreamText.Text(" limit")
)
