package classify

import (
	"maps"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// settingsFormat describes the settings file, with the releases that only the cluster knows.
func settingsFormat(cluster *schema.Cluster) *Format {
	const key = "kubernetesVersion"
	version := *config.Fields().Child(key)
	version.Words = func(schema.Object, schema.Path, schema.Resolver) (offers []schema.Offer) {
		for _, release := range cluster.Releases {
			offers = append(offers, schema.Offer{Text: release, Free: true}) // a patch number may follow
		}
		return offers
	}
	fields := *config.Fields()
	fields.Properties = maps.Clone(fields.Properties)
	fields.Properties[key] = &version
	return &Format{Fields: func() *schema.Field { return &fields }}
}
