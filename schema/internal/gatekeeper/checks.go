package gatekeeper

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// oneOf requires the value at a path to be one of the allowed strings.
func oneOf(object schema.Object, at schema.Path, allowed ...string) []schema.Problem {
	value := schema.Get[any](object, at...)
	written, _ := value.(string)
	if value == nil {
		return []schema.Problem{schema.MissingField(at)}
	}
	if slices.Contains(allowed, written) {
		return nil
	}
	problem := schema.Errorf(schema.CodeInvalidValue, at, "%s cannot be %s", schema.Subject(at), schema.Quote(value)).Suggest(written, allowed)
	if problem.Suggestion == "" {
		problem.Message += "; use " + verdict.Either(allowed)
	}
	return []schema.Problem{verdict.Allow(problem, allowed)}
}

// decode reads a value as Gatekeeper's API machinery does: unknown keys are
// dropped, and unlike in encoding/json, so are keys in the wrong case.
func decode(value, into any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// addChecks makes a kind run Gatekeeper's checks after the API server's. What
// they find in a value that the server already refused is the same mistake.
func addChecks(kind *schema.Kind, check func(schema.Object) []schema.Problem) {
	server := kind.Validate
	kind.Validate = func(object schema.Object, kinds schema.Resolver) []schema.Problem {
		refused := server(object, kinds)
		return append(refused, cascade.DropBelowIntended(cascade.DropBelow(check(object), refused), refused)...)
	}
}

// guarded runs linked code, and returns its panic like its error.
func guarded(run func() error) (err error) {
	if panicked := schema.Guard(func() { err = run() }); panicked != nil {
		return panicked
	}
	return err
}
