package crd

import "github.com/crd-ls/crd-ls/schema/internal/verdict"

// upstreamText has every part of an upstream message that this package looks for.
var upstreamText verdict.Patterns

// kube-openapi's errors about values.
var (
	choiceKeyword = upstreamText.Regexp(`^".*" must [a-z ]+ \((anyOf|oneOf|not)\)`)
	noneValid     = upstreamText.Text("none valid")
	allOfFailed   = upstreamText.Text("(allOf)")
	quotedLead    = upstreamText.Regexp(`^("(?:[^"\\]|\\.)*") (.*)$`)
	outOfRange    = upstreamText.Regexp(`^(.*) value must be of type (\w+) (?:with format (\S+)|\(default format\)) in (.*)$`)
	checkedValue  = upstreamText.Text("Checked")
	inBody        = upstreamText.Text(" in body ")
	shouldMatch   = upstreamText.Text("should match ")
	wantedType    = upstreamText.Regexp(`^must be of type ([^\s:]+)`)
)

// The errors of CEL rules.
var (
	failedRulePrefix = upstreamText.Text("failed rule: ")
	ruleCompileError = upstreamText.Text("rule compile error: ")
	evaluationError  = upstreamText.Regexp(`^(.*?) evaluating rule: (.*)$`)
	noSuchKey        = upstreamText.Text("no such key: ")
	notEvaluated     = upstreamText.Regexp(`(?s)^.+? (?:evaluating|signature for|exceeds limit for) rule: (.*)$`)
	budgetSpent      = upstreamText.Regexp(`^validation failed due to running out of cost budget`)
)

// The API server's errors about a CRD.
var (
	nameNeedsPlural    = upstreamText.Text("spec.names.plural")
	versionRepeated    = upstreamText.Text("unique version names")
	storageVersion     = upstreamText.Text("storage version")
	allowedAtRoot      = upstreamText.Regexp(`^only \[(.*)\] fields are allowed at the root`)
	schemaRoot         = upstreamText.Regexp(`spec\.(validation|versions\[\d+\]\.schema)\.openAPIV3Schema\.?`)
	notStructural      = upstreamText.Text(" to be structural")
	typeMissing        = upstreamText.Text("must not be empty")
	keywordUnsupported = upstreamText.Text(" is not supported")
	aboutCost          = upstreamText.Text(" cost ")
	costAdvice         = upstreamText.Text(" (try ")
	contributedToCost  = upstreamText.Text("contributed to estimated rule cost total")
	totalCostExceeded  = upstreamText.Text("cost total for entire OpenAPIv3 schema exceeds budget")
)

// Its warnings about a CRD.
var (
	unknownFormat = upstreamText.Regexp(`^unrecognized format "(.*)"$`)
	nonScalarSet  = upstreamText.Regexp(`^x-kubernetes-list-type: set for items of type "(.*?)"`)
)
