package main

import (
	"strings"
	"testing"
)

func TestExplain(t *testing.T) {
	tree{"crds/widgets.yaml": widgetsCRD}.enter(t)
	for _, test := range []struct {
		args   string
		status int
		texts  []string
	}{
		{"Widget", 0, []string{"Fields:", "spec: object", "widgets.yaml"}},
		{"widgets.example.com.spec", 0, []string{"self.size < 10", "too large", "size: integer"}},
		{"widget.spec.size", 0, []string{"size: integer", "Default: 1", "crds/widgets.yaml:22"}},
		{"deploy.spec.template.spec.containers.imagePullPolicy", 0, []string{"IfNotPresent"}},
		{"hpa.spec", 0, []string{"metrics"}},
		{"hpa.spec --api-version autoscaling/v1", 0, []string{"targetCPUUtilizationPercentage"}},
		{"composition.spec", 0, []string{"compositeTypeRef"}},
		{"Widgt", exitFailure, []string{`did you mean "Widget"?`}},
		{"widget.spec.sise", exitFailure, []string{`did you mean "size"?`}},
		{"widget.spec.size.below.that", exitFailure, []string{"has no field"}},
		{"widget --api-version example.com/v9", exitFailure, []string{"example.com/v9"}},
		{".", exitFailure, []string{"unknown kind"}},
		{"", exitFailure, nil},
	} {
		t.Run(test.args, func(t *testing.T) {
			expectRun(t, "", strings.Fields("explain "+test.args), test.status, test.texts...)
		})
	}
}
