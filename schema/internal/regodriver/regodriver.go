// Package regodriver makes Gatekeeper's Rego drivers.
//
// Invariant: no policy that one of them runs can reach the network, a file or the clock.
package regodriver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego"
	"github.com/open-policy-agent/frameworks/constraint/pkg/externaldata"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// New returns a driver. Gatekeeper's webhook and gator make theirs alike.
func New() (*rego.Driver, error) {
	if err := replaceFunctions(); err != nil {
		return nil, err
	}
	return rego.New(rego.Externs("inventory"))
}

// replaceFunctions runs once, and before any other use of OPA, whose table of functions is global and unguarded.
var replaceFunctions = sync.OnceValue(func() error {
	// A driver with providers declares external_data, for all drivers.
	_, err := rego.New(rego.AddExternalDataProviderCache(externaldata.NewCache()))
	for _, name := range outside() {
		topdown.RegisterBuiltinFunc(name, halt)
		ast.BuiltinMap[name].CanSkipBctx = false // halt needs the context
	}
	return err
})

// outside names the functions whose results come from outside the policy and the object.
func outside() []string {
	// The two for schemas lack OPA's mark, yet they follow a $ref to a URL or a file.
	names := []string{"external_data", ast.JSONMatchSchema.Name, ast.JSONSchemaVerify.Name}
	for _, function := range ast.DefaultBuiltins {
		if function.Nondeterministic {
			names = append(names, function.Name)
		}
	}
	// These check certificates against the clock.
	return append(names, ast.CryptoX509ParseAndVerifyCertificates.Name, ast.CryptoX509ParseAndVerifyCertificatesWithOptions.Name)
}

type haltedKey struct{}

// halt ends the evaluation, which no `not` can turn into a result.
func halt(call topdown.BuiltinContext, _ []*ast.Term, _ func(*ast.Term) error) error {
	if halted, ok := call.Context.Value(haltedKey{}).(*atomic.Bool); ok {
		halted.Store(true)
	}
	return topdown.Halt{Err: errors.New("this function is not available offline")}
}

// Watch returns a context for a query, and tells afterwards whether that called a function that is replaced.
// The driver reports a halted evaluation as a violation, so its results alone cannot tell.
func Watch(ctx context.Context) (_ context.Context, reachedOut func() bool) {
	halted := new(atomic.Bool)
	return context.WithValue(ctx, haltedKey{}, halted), halted.Load
}
