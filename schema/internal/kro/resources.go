package kro

import (
	"strings"

	krometadata "github.com/kubernetes-sigs/kro/pkg/metadata"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/crd"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// Places in a resource's manifest.
var (
	metadataPath  = schema.Path{"metadata"}
	namePath      = metadataPath.Child("name")
	namespacePath = metadataPath.Child("namespace")
	selectorPath  = metadataPath.Child("selector")
)

// checkNames checks the ids and the forEach variables.
func (c *checker) checkNames() {
	refuse := func(name string, p schema.Problem) {
		c.report(p)
		c.misnamed, c.namesUncertain = append(c.misnamed, name), true
	}
	for _, r := range c.resources {
		at := r.at.Child("id")
		if reason := identifierFault(r.id); reason != "" {
			refuse(r.id, invalid(at, "id %s %s", schema.Quote(r.id), reason))
		} else if first := c.byID[r.id]; first != r {
			p := schema.Errorf(schema.CodeDuplicateValue, at, "another resource already has the id %q", r.id)
			p.Related = []schema.Related{{Path: first.at.Child("id"), Message: "first used here"}}
			refuse(r.id, p)
		}
		// Without this, it is not known whether the id stands for one object or for a list.
		if named := strings.TrimSpace(schema.Get[string](r.manifest, namePath...)) != ""; r.external && named == r.collection {
			c.report(invalid(r.body.Child(metadataPath...), "an externalRef needs either a name or a selector, and not both").AtKey())
			c.misnamed = append(c.misnamed, r.id)
		}
		seen := map[string]bool{}
		for _, it := range r.iterators {
			reason := identifierFault(it.name)
			if c.byID[it.name] != nil {
				reason = "is already the id of a resource"
			} else if seen[it.name] {
				reason = "is declared twice"
			}
			if reason != "" {
				refuse(it.name, invalid(it.at, "forEach variable %s %s", schema.Quote(it.name), reason).AtKey())
			}
			seen[it.name] = true
		}
		if forEach := r.at.Child("forEach"); r.external && len(r.iterators) > 0 {
			c.report(invalid(forEach, "an externalRef cannot have forEach; use metadata.selector to read several objects").AtKey())
		} else if len(r.iterators) > limits.MaxCollectionDimensionSize {
			c.report(invalid(forEach, "forEach can have at most %d entries", limits.MaxCollectionDimensionSize).AtKey())
		}
	}
}

func (r *resource) definesCRD() bool {
	return !r.external && r.gvk == schema.GVK{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
}

func (c *checker) checkMetadata(r *resource) {
	metadata, isMapping := r.manifest["metadata"].(schema.Object)
	var problems []schema.Problem
	switch {
	case r.manifest["metadata"] == nil:
		problems = append(problems, schema.MissingField(metadataPath))
	case !isMapping:
		problems = append(problems, invalid(metadataPath, "metadata must be written as a mapping; its values may be expressions"))
	default:
		problems = append(c.namespaceFaults(r, metadata), reservedKeys(metadata)...)
		if r.external && r.collection {
			problems = append(problems, c.selectorFaults(r)...)
		}
	}
	c.report(schema.Below(r.body, problems)...)
}

func (c *checker) namespaceFaults(r *resource, metadata schema.Object) []schema.Problem {
	_, written := metadata["namespace"]
	namespace := schema.Get[string](metadata, "namespace")
	if r.external {
		written = namespace != "" // kro decodes it into a struct first
	}
	switch {
	case r.kind == nil:
	case !r.kind.Namespaced && written:
		return []schema.Problem{invalid(namespacePath, "%s is cluster-scoped, so it cannot have a namespace", r.gvk.Kind).AtKey()}
	case r.kind.Namespaced && c.clusterScoped() && strings.TrimSpace(namespace) == "" && (!r.external || !r.collection):
		return []schema.Problem{schema.Errorf(schema.CodeMissingField, namespacePath, "%s needs a namespace, since a cluster-scoped instance has none to pass on", r.gvk.Kind)}
	}
	return nil
}

func reservedKeys(metadata schema.Object) []schema.Problem {
	var problems []schema.Problem
	for _, section := range []string{"labels", "annotations"} {
		for _, key := range schema.SortedKeys(schema.Get[schema.Object](metadata, section)) {
			for _, prefix := range []string{krometadata.KROPrefix, krometadata.InternalKROPrefix} {
				if strings.HasPrefix(key, prefix) {
					problems = append(problems, invalid(metadataPath.Child(section, key), "%s that start with %q are reserved for kro", section, prefix).AtKey())
				}
			}
		}
	}
	return problems
}

func (c *checker) selectorFaults(r *resource) []schema.Problem {
	if problems := c.selectorShapeFaults(r); len(problems) > 0 || len(c.celStringsBelow(r.body.Child(selectorPath...))) > 0 {
		return problems
	}
	var selector metav1.LabelSelector
	if err := crd.Decode(schema.Get[any](r.manifest, selectorPath...), &selector); err != nil {
		return []schema.Problem{invalid(selectorPath, "invalid selector: %s", oneLine(err.Error()))}
	}
	errs := metavalidation.ValidateLabelSelector(&selector, metavalidation.LabelSelectorValidationOptions{}, field.NewPath("metadata", "selector"))
	return verdict.Problems(r.manifest, errs)
}
