package crd

import (
	"context"
	"fmt"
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

const valuesNotChecked = "the values of this object are not checked"

// validate takes a custom resource through the steps of the server's create
// handler. Where the server would stop, it goes on with what is valid.
func (v *validator) validate(ctx context.Context, object schema.Object) []schema.Problem {
	stored, undecoded := v.prune(object)
	if err := v.applyDefaults(stored); err != nil {
		return append(inOrder(undecoded), skipped(valuesNotChecked, schema.CodeInternalError, err))
	}
	generated := admitMetadata(stored, v.strategy.NamespaceScoped())
	resource := &unstructured.Unstructured{Object: stored}
	v.strategy.PrepareForCreate(ctx, resource)

	// Whether the object is of this kind is settled: a JSON Schema's kind matches in any case.
	stored["kind"] = v.kind
	errs := v.strategy.Validate(ctx, resource)
	stored["kind"] = object["kind"]
	errs = append(errs, objectmeta.Validate(ctx, nil, stored, v.structural, false)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, v.structural, stored)...)
	problems, unfinished := v.values.validate(stored)
	problems = append(problems, cascade.OnePerToken(verdict.Problems(stored, errs))...)
	undone := valuesNotChecked
	if unfinished == nil {
		var failed []schema.Problem
		undone = "the CEL rules are not run"
		failed, unfinished = v.failedRules(ctx, stored, problems)
		problems = append(problems, failed...)
	}
	if generated {
		problems = blameGenerateName(problems)
	}
	problems = inOrder(cascade.DropBelowWrongTypes(append(undecoded, cascade.DropUndecoded(problems, undecoded)...)))
	if unfinished != nil {
		problems = append(problems, skipped(undone, schema.CodeInternalError, unfinished))
	}

	for _, text := range v.strategy.WarningsOnCreate(ctx, resource) {
		problems = append(problems, verdict.Warning(object, text))
	}
	if v.deprecation != "" {
		problems = append(problems, schema.Warningf(schema.CodeDeprecatedAPI, schema.Path{"apiVersion"}, "%s", verdict.Tidy(v.deprecation)))
	}
	return problems
}

// prune returns a copy without what the server cannot decode, and the problems of that.
func (v *validator) prune(object schema.Object) (stored schema.Object, problems []schema.Problem) {
	stored = copyOf(object)
	var unknown []string
	if v.prunes {
		unknown = pruning.PruneWithOptions(stored, v.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
		defaulting.PruneNonNullableNullsWithoutDefaults(stored, v.structural)
	}
	for _, path := range unknown {
		problems = append(problems, schema.UnknownField(v.fields(), object, verdict.Path(object, path)))
	}
	// One resource at a time: upstream starts again from the top after each fault.
	coerce := func(at schema.Path, resource schema.Object) {
		unknown, refused := coerceMetadata(resource)
		problems = append(problems, schema.Below(at, refused)...)
		for _, path := range unknown {
			below := verdict.Path(schema.Get[any](object, at...), path)
			problems = append(problems, schema.UnknownField(v.fields(), object, at.Child(below...)))
		}
	}
	if !isPlainMetadata(stored["metadata"]) {
		coerce(nil, stored)
	}
	if v.embeds {
		eachEmbedded(stored, v.structural, nil, coerce)
	}
	return stored, problems
}

// applyDefaults leaves the object as it is if the defaults would be too large.
func (v *validator) applyDefaults(stored schema.Object) error {
	if v.defaults.added(stored) > maxDefaults {
		return limitError(fmt.Sprintf("its schema's defaults would add over %d values to it", maxDefaults))
	}
	defaulting.Default(stored, v.structural)
	return nil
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
