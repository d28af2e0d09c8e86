package native

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// LimitRanges returns two rules for each LimitRange: its defaults, and its bounds.
func LimitRanges(items []request.Item) (rules []*request.Rule) {
	var actions limitranger.DefaultLimitRangerActions
	for _, item := range items {
		if item.Object["kind"] != "LimitRange" {
			continue
		}
		limits := &corev1.LimitRange{Spec: *specOf[corev1.LimitRangeSpec](item)}
		match := func(r *request.Request) (bool, policy.Need) {
			return createsPod(r) || r.Is("PersistentVolumeClaim"), ""
		}
		mutate := func(_ context.Context, r *request.Request) (schema.Object, []request.Answer) {
			return builtin.Changed(r.Object, func(object runtime.Object) { _ = actions.MutateLimit(limits, r.Plural, object) }), nil // it never fails
		}
		validate := func(_ context.Context, r *request.Request) (answers []request.Answer) {
			if slices.ContainsFunc(r.Unknown, func(at schema.Path) bool { return slices.Contains(at, any("resources")) }) {
				return request.Needing(policy.NeedsValue)
			}
			object := builtin.Internal(r.Object)
			if object == nil {
				return nil
			}
			if all, ok := errors.AsType[utilerrors.Aggregate](actions.ValidateLimit(limits, r.Plural, object)); ok {
				for _, err := range all.Errors() {
					answers = append(answers, request.Answer{Effect: policy.Refuses, Message: err.Error(), Rule: schema.Path{"spec", "limits"}})
				}
			}
			slices.SortFunc(answers, func(a, b request.Answer) int { return strings.Compare(a.Message, b.Message) }) // upstream ranges over maps
			return answers
		}
		rules = append(rules, &request.Rule{Policy: item, Binding: item, Repeats: true, Match: match, Mutate: mutate}, &request.Rule{Policy: item, Binding: item, Match: match, Validate: validate})
	}
	return rules
}
