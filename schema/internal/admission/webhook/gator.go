package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/open-policy-agent/frameworks/constraint/pkg/apis/constraints"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client"
	"github.com/open-policy-agent/frameworks/constraint/pkg/client/reviews"
	"github.com/open-policy-agent/frameworks/constraint/pkg/types"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/expansion"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/gator/expand"
	mutationtypes "github.com/open-policy-agent/gatekeeper/v3/pkg/mutation/types"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/target"
	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"
	"gopkg.in/yaml.v3"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/regodriver"
)

// RunCase takes the steps of `gator verify`, whose own package needs the driver that cannot be linked. No defaults are applied.
func RunCase(ctx context.Context, c policy.Case) policy.CaseResult {
	load := func() loaded { return loadCase(c) }
	if c.Inventory == nil {
		load = request.Compiled(load, []byte("gator"), []byte(c.Template), []byte(c.Constraint))
	}
	l := load()
	if l.Failure != "" || c.Object == "" {
		return l.CaseResult
	}
	var expander *expand.Expander
	if c.Expansion != "" {
		objects, err := readObjects(c.Expansion)
		if err == nil {
			expander, err = expand.NewExpander(objects)
		}
		if err != nil {
			return failed("expansion", err)
		}
	}
	ctx, reachedOut := regodriver.Watch(ctx)
	responses, err := l.review(ctx, c.Object, expander)
	if reachedOut() {
		return policy.CaseResult{Need: policy.NeedsOutside}
	} else if err != nil {
		return failed("object", err)
	}
	var result policy.CaseResult
	for _, violation := range responses.Results() {
		result.Messages = append(result.Messages, violation.Msg)
	}
	return result
}

func failed(key string, err error) policy.CaseResult {
	return policy.CaseResult{FailedKey: key, Failure: err.Error(), BreaksSchema: errors.Is(err, constraints.ErrSchema)}
}

// loaded is a client with a case's template, constraint and inventory, or the failure to make one.
type loaded struct {
	policy.CaseResult
	client *client.Client
}

func loadCase(c policy.Case) loaded {
	opa, err := newClient(c.Template)
	if err != nil {
		return loaded{CaseResult: failed("template", err)}
	}
	objects, err := readObjects(c.Constraint)
	if err == nil {
		_, err = opa.AddConstraint(context.Background(), objects[0])
	}
	if err != nil {
		return loaded{CaseResult: failed("constraint", err)}
	}
	for _, content := range c.Inventory {
		objects, err := readObjects(content)
		for _, object := range objects {
			_, refusal := opa.AddData(context.Background(), object)
			err = errors.Join(err, refusal)
		}
		if err != nil {
			return loaded{CaseResult: failed("inventory", err)}
		}
	}
	return loaded{client: opa}
}

func newClient(content string) (*client.Client, error) {
	objects, err := readObjects(content)
	if err != nil {
		return nil, err
	} else if objects[0].GetKind() != "ConstraintTemplate" {
		return nil, errors.New("it does not start with a ConstraintTemplate")
	}
	encoded, _ := objects[0].MarshalJSON() // it came from JSON
	template, err := readTemplate(encoded)
	if err != nil {
		return nil, err
	}
	driver, err := regodriver.New()
	if err != nil {
		return nil, err
	}
	opa, err := client.NewClient(client.Targets(&target.K8sValidationTarget{}), client.Driver(new(celDriver)), client.Driver(driver), client.EnforcementPoints(util.GatorEnforcementPoint))
	if err == nil {
		_, err = opa.AddTemplate(context.Background(), template)
	}
	return opa, err
}

func (l loaded) review(ctx context.Context, content string, expander *expand.Expander) (*types.Responses, error) {
	objects, err := readObjects(content)
	if err != nil {
		return nil, err
	} else if len(objects) != 1 {
		return nil, fmt.Errorf("it has %d objects, and must have one", len(objects))
	}
	object, point := objects[0], reviews.EnforcementPoint(util.GatorEnforcementPoint)
	if object.GroupVersionKind().GroupKind() == (schema.GroupKind{Group: admissionv1.GroupName, Kind: "AdmissionReview"}) {
		var review admissionv1.AdmissionReview
		if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &review, true); err != nil {
			return nil, err
		} else if r := review.Request; r == nil || r.Object.Raw == nil && r.OldObject.Raw == nil {
			return nil, errors.New("its request has neither an object nor an oldObject")
		}
		return l.client.Review(ctx, target.AugmentedReview{AdmissionRequest: review.Request, Source: mutationtypes.SourceTypeOriginal}, point)
	}
	responses, err := l.client.Review(ctx, target.AugmentedUnstructured{Object: *object, Source: mutationtypes.SourceTypeOriginal}, point)
	if err != nil || expander == nil {
		return responses, err
	}
	resultants, err := expander.Expand(object)
	for _, resultant := range resultants {
		more, err := l.client.Review(ctx, target.AugmentedUnstructured{Object: *resultant.Obj, Source: mutationtypes.SourceTypeGenerated}, point)
		if err != nil {
			return nil, err
		}
		expansion.AggregateResponses(resultant.TemplateName, responses, more)
	}
	return responses, err
}

// readObjects reads YAML as gator does, for which, unlike for kubectl, yes and no are strings. There is at least one.
func readObjects(content string) (objects []*unstructured.Unstructured, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var value schema.Object
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF) && objects == nil:
			return nil, errors.New("it has no object")
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, errors.New("it is not YAML, or no object") // the parser's text may quote a secret
		case value == nil:
			continue
		}
		encoded, err := json.Marshal(value)
		object := new(unstructured.Unstructured)
		if err != nil || object.UnmarshalJSON(encoded) != nil {
			return nil, errors.New("it has a document without a kind, or with a key that is no string")
		}
		objects = append(objects, object)
	}
}
