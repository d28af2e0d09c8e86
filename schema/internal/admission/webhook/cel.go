package webhook

import (
	"context"
	"fmt"

	"github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/reviews"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	"github.com/open-policy-agent/frameworks/constraint/pkg/types"
	celschema "github.com/open-policy-agent/gatekeeper/v3/pkg/drivers/k8scel/schema"
	"github.com/open-policy-agent/opa/v1/storage"
	admissionv1 "k8s.io/api/admission/v1"
	admissionregistration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/native"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

// compileCEL stands in for Gatekeeper's own driver, which does not compile with the linked Kubernetes.
func compileCEL(template *templates.ConstraintTemplate, knowsUser bool) (*native.Program, error) {
	source, err := celschema.GetSourceFromTemplate(template)
	if err != nil {
		return nil, err
	}
	spec := admissionregistration.ValidatingAdmissionPolicySpec{ParamKind: &admissionregistration.ParamKind{}, Variables: []admissionregistration.Variable{
		{Name: celschema.ObjectName, Expression: "object == null ? oldObject : object"},
		{Name: celschema.ParamsName, Expression: "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"},
	}}
	for _, v := range source.Variables {
		spec.Variables = append(spec.Variables, admissionregistration.Variable(v))
	}
	for _, condition := range source.MatchConditions {
		spec.MatchConditions = append(spec.MatchConditions, admissionregistration.MatchCondition(condition))
	}
	for _, v := range source.Validations {
		spec.Validations = append(spec.Validations, admissionregistration.Validation{Expression: v.Expression, Message: v.Message, MessageExpression: v.MessageExpression})
	}
	if spec.FailurePolicy, err = source.GetFailurePolicy(); err != nil {
		return nil, err
	}
	return native.Compile(&spec, celconfig.PerCallLimit, knowsUser), nil
}

// A celDriver serves a client that has one template.
type celDriver struct {
	drivers.Driver
	program *native.Program
}

func (*celDriver) Name() string { return celschema.Name }

func (d *celDriver) AddTemplate(_ context.Context, template *templates.ConstraintTemplate) (err error) {
	d.program, err = compileCEL(template, true)
	return err
}

func (*celDriver) AddConstraint(context.Context, *unstructured.Unstructured) error { return nil }
func (*celDriver) AddData(context.Context, string, storage.Path, any) error        { return nil }

func (d *celDriver) Query(ctx context.Context, target string, constraints []*unstructured.Unstructured, review any, _ ...reviews.ReviewOpt) (*drivers.QueryResponse, error) {
	holder, ok := review.(interface {
		GetAdmissionRequest() *admissionv1.AdmissionRequest
	})
	if !ok {
		return nil, fmt.Errorf("a %T is no admission request", review)
	}
	response := new(drivers.QueryResponse)
	for _, constraint := range constraints {
		for _, decision := range d.program.Run(ctx, attributesOf(holder.GetAdmissionRequest()), constraint, nil).Decisions {
			if decision.Action == validating.ActionDeny {
				response.Results = append(response.Results, &types.Result{Target: target, Msg: decision.Message, Constraint: constraint})
			}
		}
	}
	return response, nil
}

func attributesOf(r *admissionv1.AdmissionRequest) *admission.VersionedAttributes {
	object := func(raw runtime.RawExtension) runtime.Object { return request.Wrap(*decode[schema.Object](raw.Raw)) }
	now := object(r.Object)
	if r.Operation == admissionv1.Delete { // the target has copied the old one
		now = nil
	}
	sender := &user.DefaultInfo{Name: r.UserInfo.Username, UID: r.UserInfo.UID, Groups: r.UserInfo.Groups, Extra: map[string][]string{}}
	for key, values := range r.UserInfo.Extra {
		sender.Extra[key] = values
	}
	return request.Versioned(admission.NewAttributesRecord(now, object(r.OldObject), schema.GVK(r.Kind), r.Namespace, r.Name,
		runtimeschema.GroupVersionResource(r.Resource), r.SubResource, admission.Operation(r.Operation), object(r.Options), r.DryRun != nil && *r.DryRun, sender))
}
