package crd

import (
	"context"
	"reflect"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/crd-ls/crd-ls/schema"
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

	errs := v.strategy.Validate(ctx, resource)
	errs = append(errs, objectmeta.Validate(ctx, nil, stored, v.structural, false)...)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, v.structural, stored)...)
	problems := slices.Concat(v.values.validate(stored), verdict.Problems(stored, errs))
	problems = append(problems, v.failedRules(ctx, stored, problems)...)
	if generated {
		problems = blameGenerateName(problems)
	}
	problems = inOrder(withinSoundTypes(append(undecoded, withoutEchoes(problems, undecoded)...)))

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
	for {
		err, paths := objectmeta.CoerceWithOptions(nil, stored, v.structural, true, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
		unknown = append(unknown, paths...)
		if err == nil {
			break
		}
		// Coercion stops at its first fault, so remove that and ask again.
		at := verdict.Path(stored, err.Field)
		value, found := at.Find(stored)
		if !found {
			problems = append(problems, verdict.Problem(stored, at, err))
			break
		}
		target := reflect.TypeFor[string]()
		if at.Key() == "metadata" {
			target = reflect.TypeFor[metav1.ObjectMeta]()
		}
		refused := inspect(value, target, at, caseSensitive).illTyped
		if len(refused) == 0 {
			refused = []schema.Problem{verdict.Problem(stored, at, err)}
		}
		removeAll(stored, refused)
		problems = append(problems, refused...)
	}
	for _, path := range unknown {
		problems = append(problems, schema.UnknownField(v.fields(), object, verdict.Path(object, path)))
	}
	defaulting.Default(stored, v.structural)
	return stored, problems
}

func copyOf(object schema.Object) schema.Object { return runtime.DeepCopyJSON(object) }

// admitMetadata does to metadata what kubectl and the server do before
// validation. It reports whether it had to generate the name.
func admitMetadata(object schema.Object, namespaced bool) (generated bool) {
	metadata := schema.Get[schema.Object](object, "metadata")
	if metadata == nil {
		metadata = schema.Object{}
		object["metadata"] = metadata
	}
	for _, key := range []string{"uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"} {
		delete(metadata, key)
	}
	if !namespaced {
		delete(metadata, "namespace")
	} else if metadata["namespace"] == nil {
		metadata["namespace"] = metav1.NamespaceDefault
	}
	prefix, _ := metadata["generateName"].(string)
	if prefix == "" || metadata["name"] != nil {
		return false
	}
	// The server's suffix is random; a verdict must not be.
	metadata["name"] = prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + "xxxxx"
	return true
}

// blameGenerateName moves the problems of a generated name to its prefix.
func blameGenerateName(problems []schema.Problem) []schema.Problem {
	name, prefix := schema.Path{"metadata", "name"}, schema.Path{"metadata", "generateName"}
	if slices.ContainsFunc(problems, on(prefix)) {
		return slices.DeleteFunc(problems, on(name))
	}
	return schema.Relocate(problems, func(at schema.Path) schema.Path {
		if at.Equal(name) {
			return prefix
		}
		return at
	})
}

func on(at schema.Path) func(schema.Problem) bool {
	return func(p schema.Problem) bool { return p.Path.Equal(at) }
}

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
