package kro

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubernetes-sigs/kro/api/v1alpha1"
	krograph "github.com/kubernetes-sigs/kro/pkg/graph"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
)

// limits are the controller's defaults.
var limits = krograph.Config{MaxCollectionSize: 1000, MaxCollectionDimensionSize: 10}

// buildable reports whether the builder's answer would be the cluster's, and would not take long.
func (g *graph) buildable() bool {
	// kro's scanner takes quadratic time over a string with an unclosed expression.
	const longestUnclosed = 4096
	slow := slices.ContainsFunc(g.celStrings(), func(s celString) bool { return len(s.text) > longestUnclosed && s.unclosed != none })
	approximate := slices.ContainsFunc(g.resources, func(r *resource) bool { return r.approximate })
	return len(g.simple.faults) == 0 && !approximate && !slow
}

// build runs kro's builder in a cluster that serves just the kinds of the resources.
func build(template schema.Object, resources []*resource) (*schema.CRD, error) {
	schemas, mapper := served{}, meta.NewDefaultRESTMapper(nil)
	for _, r := range resources {
		scope := meta.RESTScopeRoot
		if r.kind.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		schemas[r.gvk] = r.openAPI
		mapper.Add(r.gvk, scope)
	}
	var rgd v1alpha1.ResourceGraphDefinition
	if err := crd.Decode(schema.Object{"spec": template["spec"]}, &rgd); err != nil {
		return nil, err
	}
	builder, err := krograph.NewBuilder(nil, nil, krograph.WithSchemaResolver(schemas), krograph.WithRESTMapper(mapper))
	if err != nil {
		return nil, err
	}
	var built *krograph.Graph
	panicked := schema.Guard(func() { built, err = builder.NewResourceGraphDefinition(&rgd, limits) })
	if err := errors.Join(panicked, err); err != nil {
		return nil, err
	}
	return built.CRD, nil
}

type served map[schema.GVK]*spec.Schema

func (s served) ResolveSchema(gvk schema.GVK) (*spec.Schema, error) {
	if found := s[gvk]; found != nil {
		return found, nil
	}
	return nil, resolver.ErrSchemaNotFound
}

// probeBuilder returns what the builder says about a graph that has nothing but
// the given parts. That reaches the rules that kro does not export.
func probeBuilder(status schema.Object, resources ...any) string {
	names := schema.Object{"apiVersion": "v1", "kind": "Probe", "status": status}
	if _, err := build(schema.Object{"spec": schema.Object{"schema": names, "resources": resources}}, nil); err != nil {
		return err.Error()
	}
	return ""
}

// identifierFault says why a name can be neither an id nor a forEach variable, or is "".
func identifierFault(name string) string {
	_, reason, refused := strings.Cut(probeBuilder(nil, schema.Object{"id": name}), krograph.ErrNamingConvention)
	switch {
	case !refused:
		return ""
	case strings.HasSuffix(reason, reservedKeyword):
		return "is a word that kro reserves; choose another name"
	}
	return "must be lowerCamelCase: a small letter, then letters and digits"
}

// conditionsFault says what is wrong with the literals in status conditions, or is "".
func conditionsFault(conditions ...any) string {
	reason, _ := strings.CutPrefix(probeBuilder(schema.Object{"conditions": conditions}), conditionsFailed)
	if !strings.HasPrefix(reason, aboutRuntime) && !strings.HasPrefix(reason, aboutConditionType) {
		return "" // the probe has no resources, so it may fail for other reasons
	}
	reason, _, _ = strings.Cut(reason, inExpression)
	return oneLine(reason)
}
