package schema

// A Code names a sort of finding. Codes are public and stable: people search
// for them and silence them. docs/diagnostics.md has a section for each.
type Code string

// The text of a file.
const (
	CodeSyntax          Code = "syntax"
	CodeDuplicateKey    Code = "duplicate-key"
	CodeIgnoredText     Code = "ignored-text"
	CodeInvalidDocument Code = "invalid-document"
	CodeUnreadableFile  Code = "unreadable-file"
	CodeLimitExceeded   Code = "limit-exceeded"
)

// The kind of an object.
const (
	CodeUnknownKind     Code = "unknown-kind"
	CodeUnservedVersion Code = "unserved-version"
	CodeRemovedAPI      Code = "removed-api"
	CodeDeprecatedAPI   Code = "deprecated-api"
	CodeBrokenTemplate  Code = "broken-template"
)

// The fields of an object.
const (
	CodeUnknownField   Code = "unknown-field"
	CodeMissingField   Code = "missing-field"
	CodeWrongType      Code = "wrong-type"
	CodeInvalidValue   Code = "invalid-value"
	CodeDuplicateValue Code = "duplicate-value"
	CodeForbiddenField Code = "forbidden-field"
	CodeRuleFailed     Code = "rule-failed"
	CodeServerWarning  Code = "server-warning"
)

// Applies and updates.
const (
	CodeTooLarge       Code = "too-large"
	CodeRefusedUpdate  Code = "refused-update"
	CodeBreakingChange Code = "breaking-change"
)

// Objects that go together.
const (
	CodeDuplicateObject Code = "duplicate-object"
	CodeUnlistedFile    Code = "unlisted-file"
	CodePodRefused      Code = "pod-refused"
)

// Policies.
const (
	CodePolicyDenied    Code = "policy-denied"
	CodePolicyWarning   Code = "policy-warning"
	CodeNotInForce      Code = "not-in-force"
	CodeAssertionFailed Code = "assertion-failed"
)

// Templates and Compositions.
const (
	CodeInvalidSchema       Code = "invalid-schema"
	CodeInvalidTemplate     Code = "invalid-template"
	CodeInvalidRego         Code = "invalid-rego"
	CodeInvalidExpression   Code = "invalid-expression"
	CodeDroppedField        Code = "dropped-field"
	CodeConflictingTemplate Code = "conflicting-template"
	CodeUnresolvedReference Code = "unresolved-reference"
	CodeLegacyComposition   Code = "legacy-composition"
)

// Builds, settings, and crd-ls itself.
const (
	CodeMissingFile    Code = "missing-file"
	CodeOutsideRoot    Code = "outside-root"
	CodeBuildFailed    Code = "build-failed"
	CodeNotBuilt       Code = "not-built"
	CodeNotFetched     Code = "not-fetched"
	CodeStalePin       Code = "stale-pin"
	CodeNoMatch        Code = "no-match"
	CodeInvalidSetting Code = "invalid-setting"
	CodeInternalError  Code = "internal-error"
)

// Codes lists every code.
func Codes() []Code {
	return []Code{
		CodeSyntax, CodeDuplicateKey, CodeIgnoredText, CodeInvalidDocument, CodeUnreadableFile, CodeLimitExceeded,
		CodeUnknownKind, CodeUnservedVersion, CodeRemovedAPI, CodeDeprecatedAPI, CodeBrokenTemplate,
		CodeUnknownField, CodeMissingField, CodeWrongType, CodeInvalidValue, CodeDuplicateValue,
		CodeForbiddenField, CodeRuleFailed, CodeServerWarning,
		CodeTooLarge, CodeRefusedUpdate, CodeBreakingChange, CodeDuplicateObject, CodeUnlistedFile, CodePodRefused,
		CodePolicyDenied, CodePolicyWarning, CodeNotInForce, CodeAssertionFailed,
		CodeInvalidSchema, CodeInvalidTemplate, CodeInvalidRego, CodeInvalidExpression, CodeDroppedField,
		CodeConflictingTemplate, CodeUnresolvedReference, CodeLegacyComposition,
		CodeMissingFile, CodeOutsideRoot, CodeBuildFailed, CodeNotBuilt, CodeNotFetched, CodeStalePin, CodeNoMatch, CodeInvalidSetting, CodeInternalError,
	}
}
