package crd

import (
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/schema"
)

// Bundled returns fresh kinds for the CRDs that the extract program wrote.
// Like built-in kinds, they have no Definition. It panics on any other data.
func Bundled(data []byte) []*schema.Kind {
	// This runs at start-up, so the schemas are left for later.
	var heads []struct {
		Spec struct {
			apiextensionsv1.CustomResourceDefinitionSpec
			Versions []struct {
				Name       string `json:"name"`
				Served     bool   `json:"served"`
				Deprecated bool   `json:"deprecated"`
			} `json:"versions"`
		} `json:"spec"`
	}
	mustDecode(data, &heads)
	whole := sync.OnceValue(func() (crds []*schema.CRD) {
		mustDecode(data, &crds)
		return crds
	})
	var kinds []*schema.Kind
	for i, head := range heads {
		spec := head.Spec.CustomResourceDefinitionSpec
		for _, v := range head.Spec.Versions {
			spec.Versions = append(spec.Versions, apiextensionsv1.CustomResourceDefinitionVersion{Name: v.Name, Served: v.Served, Deprecated: v.Deprecated})
		}
		kinds = append(kinds, servedKinds(&spec, func() *schema.CRD { return whole()[i] })...)
	}
	return kinds
}

func mustDecode(data []byte, into any) {
	if err := json.Unmarshal(data, into); err != nil {
		panic(fmt.Sprintf("a bundle of CRDs is damaged; run go generate: %v", err))
	}
}
