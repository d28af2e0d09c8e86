package native

import (
	"testing"

	admissionregistration "k8s.io/api/admissionregistration/v1"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
)

func TestOnlyOrValueOfWhatIsNotOptionalIsDoubted(t *testing.T) {
	r := &request.Request{Object: schema.Object{"apiVersion": "v1", "kind": "ConfigMap", "data": schema.Object{}}}
	for expression, want := range map[string]policy.Effect{"object.data.orValue({}) == {}": policy.MayRefuse, "object.data < 1": policy.Refuses} {
		spec := &admissionregistration.ValidatingAdmissionPolicySpec{Validations: []admissionregistration.Validation{{Expression: expression}}}
		if answers := Compile(spec, celconfig.RuntimeCELCostBudget, false).Validate(t.Context(), r, nil, ""); len(answers) != 1 || answers[0].Effect != want {
			t.Errorf("%s gives %+v", expression, answers)
		}
	}
}
