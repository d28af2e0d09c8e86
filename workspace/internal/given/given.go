// Package given has what a workspace is made with. It is the same in all of its revisions.
package given

import (
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

var (
	// Cluster gives the verdicts.
	Cluster = new(query.Given[*schema.Cluster])
	// Settings may differ in a later process, so an answer that is saved must read them through a probe.
	Settings = new(query.Given[*config.Settings])
)
