package webhook

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/constraints"
	templatesv1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1"
	templatesv1beta1 "github.com/open-policy-agent/frameworks/constraint/pkg/apis/templates/v1beta1"
	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/reviews"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/regodriver"
)

func constraintRules(items []request.Item, w webhook) (rules []*request.Rule) {
	for _, item := range inGroup(constraints.Group, items) {
		constraint, criteria := &unstructured.Unstructured{Object: item.Object}, criteriaOf(item)
		effect, isEnforced := effectOf(constraint)
		if !isEnforced {
			continue
		}
		operations := schema.Get[[]any](*decode[any](item.Template), "spec", "targets", 0, "operations")
		applies := func(r *request.Request) bool {
			return len(operations) == 0 || slices.Contains(operations, any("*")) || slices.Contains(operations, any(string(r.Operation())))
		}
		compiled := request.Compiled(func() validator { return compile(item.Template, constraint) }, item.Template, item.JSON)
		validate := func(ctx context.Context, r *request.Request) []request.Answer {
			answers, effect := compiled()(ctx, r), effect
			if r.Expansion != nil && r.Expansion.Action != "" {
				effect = effects[r.Expansion.Action]
			}
			for i := range answers {
				answers[i].Effect, answers[i].Rule = min(answers[i].Effect, effect), nil
			}
			return answers
		}
		rules = append(rules, &request.Rule{Policy: item, Binding: item, SeesExpansions: true, Match: w.matcher(criteria, applies), Validate: validate})
	}
	return rules
}

var effects = map[string]policy.Effect{string(util.Deny): policy.Refuses, string(util.Warn): policy.Warns, string(util.Dryrun): policy.Audits}

// effectOf returns the gravest of a constraint's actions in a cluster.
func effectOf(constraint *unstructured.Unstructured) (effect policy.Effect, isEnforced bool) {
	action, _ := constraints.GetEnforcementAction(constraint) // these errors are the verdict on the constraint
	byPoint, _ := constraints.GetEnforcementActionsForEP(constraint, []string{util.WebhookEnforcementPoint, util.VAPEnforcementPoint, util.AuditEnforcementPoint})
	if !constraints.IsEnforcementActionScoped(action) {
		byPoint = map[string][]string{util.WebhookEnforcementPoint: {action}}
	}
	for point, actions := range byPoint {
		// The generated policy is only there for some templates, on some clusters.
		gravest := map[string]policy.Effect{util.WebhookEnforcementPoint: policy.Refuses, util.VAPEnforcementPoint: policy.MayRefuse, util.AuditEnforcementPoint: policy.Audits}[point]
		for _, action := range actions {
			effect = max(effect, min(effects[action], gravest))
		}
	}
	return effect, effect != policy.Allows
}

// A validator is a constraint with its template's code.
type validator func(context.Context, *request.Request) []request.Answer

func needing(need policy.Need) validator {
	return func(context.Context, *request.Request) []request.Answer { return request.Needing(need) }
}

func compile(encoded []byte, constraint *unstructured.Unstructured) validator {
	template, err := readTemplate(encoded)
	if err != nil || len(template.Spec.Targets) != 1 {
		return needing(policy.NeedsPolicy)
	}
	parameters, _ := json.Marshal(schema.Get[any](constraint.Object, "spec", "parameters")) // they came from JSON
	if !celschema.HasCELEngine(template) {
		return compileRego(template, constraint, string(parameters))
	}
	program, err := compileCEL(template, false)
	if err != nil {
		return needing(policy.NeedsPolicy)
	}
	return func(ctx context.Context, r *request.Request) []request.Answer {
		return program.Validate(ctx, r, constraint, string(parameters))
	}
}

// readTemplate applies the defaults of the template's version, of which v1alpha1 and v1beta1 have the same.
func readTemplate(encoded []byte) (*templates.ConstraintTemplate, error) {
	var versioned interface {
		ToVersionless() (*templates.ConstraintTemplate, error)
	} = &templatesv1beta1.ConstraintTemplate{}
	if decode[metav1.TypeMeta](encoded).GroupVersionKind().Version == "v1" {
		versioned = &templatesv1.ConstraintTemplate{}
	}
	if err := json.Unmarshal(encoded, versioned); err != nil {
		return nil, err
	}
	for _, target := range decode[templatesv1.ConstraintTemplate](encoded).Spec.Targets {
		if slices.ContainsFunc(target.Code, func(code templatesv1.Code) bool { return code.Source == nil }) {
			return nil, errors.New("an entry of its code has no source") // on which Gatekeeper's drivers panic
		}
	}
	return versioned.ToVersionless()
}

var (
	readsInventory = regexp.MustCompile(`\bdata\W{1,3}inventory\b`)
	commentLine    = regexp.MustCompile(`(?m)^\s*#.*`)
)

func compileRego(template *templates.ConstraintTemplate, constraint *unstructured.Unstructured, parameters string) validator {
	code := parameters
	for _, entry := range template.Spec.Targets[0].Code {
		if source, err := regoschema.GetSource(entry); err == nil && entry.Engine == regoschema.Name {
			code += commentLine.ReplaceAllString("\n"+source.Rego+"\n"+strings.Join(source.Libs, "\n"), "")
		}
	}
	if readsInventory.MatchString(code) {
		return needing(policy.NeedsInventory)
	}
	driver, err := regodriver.New()
	if err != nil || driver.AddTemplate(context.Background(), template) != nil || driver.AddConstraint(context.Background(), constraint) != nil {
		return needing(policy.NeedsPolicy)
	}
	return func(ctx context.Context, r *request.Request) (answers []request.Answer) {
		if need := r.NeedOf(code); need != "" {
			return request.Needing(need)
		}
		var namespace schema.Object
		if r.Namespace != nil {
			namespace = r.Namespace.Item.Object
		}
		ctx, reachedOut := regodriver.Watch(ctx)
		response, err := driver.Query(ctx, target.Name, []*unstructured.Unstructured{constraint}, r.Review(), reviews.Namespace(namespace))
		if reachedOut() {
			return request.Needing(policy.NeedsOutside)
		} else if err != nil { // a message that is no string
			return []request.Answer{{Effect: policy.Refuses, Message: err.Error(), Code: code}}
		}
		for _, result := range response.Results {
			answers = append(answers, request.Answer{Effect: policy.Refuses, Message: result.Msg, Code: code})
		}
		return answers
	}
}
