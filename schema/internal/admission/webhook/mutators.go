package webhook

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/google/uuid"
	mutations "github.com/open-policy-agent/gatekeeper/v3/apis/mutations/unversioned"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assign"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assignimage"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/assignmeta"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/mutators/modifyset"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

const mutationsGroup = "mutations.gatekeeper.sh"

// mutatorRules returns a rule for each mutator. Any of them runs the whole system, which goes on until nothing changes.
func mutatorRules(items []request.Item, w webhook) (system *mutation.System, rules []*request.Rule) {
	system = mutation.NewSystem(mutation.SystemOpts{NewUUID: func() uuid.UUID { return uuid.Nil }}) // errors quote it
	mutate := func(ctx context.Context, r *request.Request) (schema.Object, []request.Answer) {
		m := mutable(r.With(runtime.DeepCopyJSON(r.Object)))
		if _, err := system.Mutate(ctx, m); err != nil {
			return r.Object, []request.Answer{{Effect: policy.Refuses, Message: err.Error()}}
		} else if r.Expansion != nil { // the server never sees it
			return m.Object.Object, nil
		}
		return builtin.Defaulted(m.Object.Object), nil
	}
	for _, item := range inGroup(mutationsGroup, items) {
		mutator, err := newMutator(item.Object)
		if err != nil {
			continue // Gatekeeper refuses it too, which is the verdict on the mutator
		}
		withoutMatch := runtime.DeepCopyJSON(item.Object)
		delete(schema.Get[schema.Object](withoutMatch, "spec"), "match")
		onlyApplyTo, _ := newMutator(withoutMatch) // with less in it, it is no less right
		applies := func(r *request.Request) bool {
			matches, err := onlyApplyTo.Matches(mutable(r))
			return matches && err == nil
		}
		rule := &request.Rule{Policy: item, Binding: item, SeesExpansions: true, Match: w.matcher(criteriaOf(item), applies), Mutate: mutate}
		if schema.Get[any](item.Object, "spec", "parameters", "assign", "externalData") != nil {
			rule.Mutate = func(_ context.Context, r *request.Request) (schema.Object, []request.Answer) {
				return r.Object, request.Needing(policy.NeedsOutside)
			}
		} else {
			_ = system.Upsert(mutator) // it keeps those that conflict, and runs none of them
		}
		rules = append(rules, rule)
	}
	return system, rules
}

func newMutator(object schema.Object) (types.Mutator, error) {
	encoded, _ := json.Marshal(object) // it came from JSON
	switch object["kind"] {
	case "Assign":
		return assign.MutatorForAssign(decode[mutations.Assign](encoded))
	case "AssignMetadata":
		return assignmeta.MutatorForAssignMetadata(decode[mutations.AssignMetadata](encoded))
	case "AssignImage":
		return assignimage.MutatorForAssignImage(decode[mutations.AssignImage](encoded))
	case "ModifySet":
		return modifyset.MutatorForModifySet(decode[mutations.ModifySet](encoded))
	}
	return nil, errors.New("it is no mutator")
}
