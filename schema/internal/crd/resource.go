package crd

import (
	"context"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/cascade"
	"github.com/crd-ls/crd-ls/schema/internal/verdict"
)

// validate takes a custom resource through the steps of the server's create
// handler. Where the server would stop, it goes on with what is sound.
func (v *validator) validate(object schema.Object) []schema.Problem {
	ctx := context.Background()
	stored, undecoded := v.decode(object)
	generated := admitMetadata(stored, v.strategy.NamespaceScoped())
	resource := &unstructured.Unstructured{Object: stored}
	v.strategy.PrepareForCreate(ctx, resource)

	// Whether the object is of this kind is settled: a JSON Schema's kind matches in any case.
	stored["kind"] = v.kind
	errs := v.strategy.Validate(ctx, resource)
	stored["kind"] = object["kind"]
	errs = append(errs, objectmeta.Validate(ctx, nil, stored, v.structural, false)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, v.structural, stored)...)
	problems := slices.Concat(v.values.validate(stored), cascade.OnePerToken(verdict.Problems(stored, errs)))
	problems = append(problems, v.failedRules(ctx, stored, problems)...)
	if generated {
		problems = blameGenerateName(problems)
	}
	problems = inOrder(cascade.DropBelowWrongTypes(append(undecoded, cascade.DropUndecoded(problems, undecoded)...)))

	for _, text := range v.strategy.WarningsOnCreate(ctx, resource) {
		problems = append(problems, verdict.Warning(object, text))
	}
	if v.deprecation != "" {
		problems = append(problems, schema.Warningf(schema.CodeDeprecatedAPI, schema.Path{"apiVersion"}, "%s", verdict.Tidy(v.deprecation)))
	}
	return problems
}

// decode returns the pruned and defaulted copy that the server would validate,
// and the problems of what had to be left out of it.
func (v *validator) decode(object schema.Object) (stored schema.Object, problems []schema.Problem) {
	stored = copyOf(object)
	var unknown []string
	if v.prunes {
		unknown = pruning.PruneWithOptions(stored, v.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
		defaulting.PruneNonNullableNullsWithoutDefaults(stored, v.structural)
	}
	if v.embeds || !isPlainMetadata(stored["metadata"]) {
		var unknownInMetadata []string
		unknownInMetadata, problems = coerceMetadata(stored, v.structural)
		unknown = append(unknown, unknownInMetadata...)
	}
	for _, path := range unknown {
		problems = append(problems, schema.UnknownField(v.fields(), object, verdict.Path(object, path)))
	}
	defaulting.Default(stored, v.structural)
	return stored, problems
}

func copyOf(object schema.Object) schema.Object { return runtime.DeepCopyJSON(object) }

// inOrder sorts problems, which upstream finds by ranging over maps.
func inOrder(problems []schema.Problem) []schema.Problem {
	type keyed struct {
		key     string
		problem schema.Problem
	}
	sorted := make([]keyed, len(problems))
	for i, p := range problems {
		sorted[i] = keyed{p.Path.String() + "\x00" + p.Message, p}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for i := range sorted {
		problems[i] = sorted[i].problem
	}
	return schema.Distinct(problems)
}
