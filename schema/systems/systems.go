// Package systems is the one list of the systems whose verdicts crd-ls gives.
//
// It links all of Kubernetes, so only the command and end-to-end tests import it.
package systems

import (
	"context"
	"fmt"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/crossplane"
	"github.com/crd-ls/crd-ls/schema/internal/gatekeeper"
	"github.com/crd-ls/crd-ls/schema/internal/kratix"
	"github.com/crd-ls/crd-ls/schema/internal/kro"
	"github.com/crd-ls/crd-ls/schema/internal/mrd"
)

// All makes clusters that have every system.
type All struct{}

// Cluster returns the cluster that options describe.
func (All) Cluster(options schema.Options) (*schema.Cluster, error) {
	cluster, err := newCluster(options)
	if err == nil && worker.Enabled() {
		cluster.Rehearse = func(ctx context.Context, object schema.Object, templates []schema.Object) error {
			return rehearse(ctx, options, append([]schema.Object{object}, templates...))
		}
	}
	return cluster, err
}

func newCluster(options schema.Options) (*schema.Cluster, error) {
	apiServer, err := builtin.New(options)
	if err != nil {
		return nil, err
	}
	cluster := schema.NewCluster(fmt.Sprintf("1.%d", builtin.Minor()),
		apiServer,
		crd.New(options),
		gatekeeper.New(options),
		crossplane.New(options),
		mrd.New(options),
		kro.New(options),
		kratix.New(options),
		admission.New(options),
	)
	cluster.Releases = builtin.Releases()
	return cluster, nil
}

// Vet says what is wrong with options.
func (All) Vet(options schema.Options) error {
	_, err := builtin.Vet(options)
	return err
}
