package kro

import "github.com/crd-ls/crd-ls/schema/internal/verdict"

// upstreamText has every part of an upstream message that this package looks for.
var upstreamText verdict.Patterns

// CEL's syntax errors.
var (
	syntaxError     = upstreamText.Text("Syntax error: ")
	expecting       = upstreamText.Text(" expecting ")
	endOfInput      = upstreamText.Text("<EOF>")
	badToken        = upstreamText.Text("token recognition error at:")
	mismatchedInput = upstreamText.Text("mismatched input")
	extraneousInput = upstreamText.Text("extraneous input")
)

// CEL's type errors.
var (
	undefinedField = upstreamText.Regexp(`^undefined field '(.*)'$`)
	undeclared     = upstreamText.Regexp(`^undeclared reference to '(.*?)'`)
	noOverload     = upstreamText.Regexp(`^found no matching overload for '(.*)' applied to '(.*)'$`)
	noSelection    = upstreamText.Regexp(`^type '(.*)' does not support field selection$`)
)

// The errors of kro's builder.
var (
	reservedKeyword    = upstreamText.Text("reserved keyword in KRO")
	conditionsFailed   = upstreamText.Text("failed to build instance conditions: ")
	aboutRuntime       = upstreamText.Text("runtime.")
	aboutConditionType = upstreamText.Text("condition type ")
	inExpression       = upstreamText.Text(" in expression ")
)

// The errors of kro's markers, on a field that is named probe.
var (
	aboutProbe         = upstreamText.Text("field probe: ")
	keyWithoutListType = upstreamText.Text("listMapKey set")
	notBoolean         = upstreamText.Text("strconv.ParseBool")
	notInteger         = upstreamText.Text("strconv.ParseInt")
	notNumber          = upstreamText.Text("strconv.ParseFloat")
)
