package gatekeeper

import (
	"strings"
	"testing"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/util"

	"github.com/crd-ls/crd-ls/schema"
)

func constraintKinds(t *testing.T, template schema.Object) []*schema.Kind {
	t.Helper()
	definitions, err := gatekeeper.Derive(template, nil)
	if err != nil {
		t.Fatal(err)
	}
	return definitions[0].Kinds
}

func constraint(t *testing.T, spec string) schema.Object {
	return parse(t, "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: Quota\nmetadata: {name: a}\nspec: {"+spec+"}")
}

func TestConstraint(t *testing.T) {
	kinds := constraintKinds(t, template(t))
	for spec, want := range map[string]string{
		`parameters: {limit: 1}`: "",
		`parameters: {limt: 1}`:  "error parameters.limt: did you mean",
		`match: {labelSelector: {matchLabels: {a/b/c: d, e: "*"}}}`:                                "error matchLabels.a/b/c:  | error matchLabels.e: ",
		`match: {labelSelector: {matchLabels: {a: 1}}}`:                                            "error matchLabels.a: a string",
		`match: {namespaceSelector: {matchExpressions: [{key: a, operator: in, values: [b]}]}}`:    `error namespaceSelector.matchExpressions[0].operator: "In"`,
		`match: {namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}`:                 "error [0].values: ",
		`match: {namespaceSelector: {matchExpressions: [{key: a}]}}`:                               "error [0].operator: missing",
		`match: {labelSelector: {matchExpressions: [{key: a, operator: In, values: [b, "c d"]}]}}`: "error values[1]: ",
		`scopedEnforcementActions: [{action: block}]`:                                              "warning scopedEnforcementActions: ignores",
	} {
		t.Run(spec, func(t *testing.T) { expect(t, kinds, constraint(t, spec), wanted(want)...) })
	}
}

func TestActionsAgreeWithWebhook(t *testing.T) {
	kinds := constraintKinds(t, template(t))
	const scoped = "scoped, scopedEnforcementActions: "
	cases := map[string]string{
		"dryRun":                    `error enforcementAction: did you mean "dryrun"`,
		"audit":                     "error enforcementAction: use deny, dryrun, warn or scoped",
		"scoped":                    "error scopedEnforcementActions: needs",
		scoped + "[]":               "",
		scoped + "[{action: deny}]": "error [0].enforcementPoints: at least one",
		scoped + "[{action: scoped, enforcementPoints: [{name: webhook}]}]": "error [0].action: use | error [0].name: use",
		scoped + "[{enforcementPoints: [{}]}]":                              "error [0].action: missing | error [0].name: missing",
	}
	for _, action := range scopedActions {
		cases[action] = ""
		cases[scoped+"[{action: "+action+", enforcementPoints: [{name: '"+strings.Join(enforcementPoints, "'}, {name: '")+"'}]}]"] = ""
	}
	for action, want := range cases {
		object := constraint(t, "enforcementAction: "+action)
		expect(t, kinds, object, wanted(want)...)
		err := util.ValidateEnforcementAction(util.EnforcementAction(schema.Get[string](object, actionPath...)), object)
		if (err != nil) != (want != "") {
			t.Errorf("%s: the webhook says %v", action, err)
		}
	}
}

func TestOtherKinds(t *testing.T) {
	const (
		mutator = "apiVersion: mutations.gatekeeper.sh/v1alpha1\nmetadata: {name: a}\nkind: "
		applyTo = `applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}], `
		value   = "parameters: {assign: {value: a}}}"
	)
	for manifest, want := range map[string]string{
		mutator + "Assign\nspec: {" + applyTo + "location: 'spec.containers[name:*].x', " + value:             "",
		mutator + "Assign\nspec: {" + applyTo + "location: 'spec.containers[', " + value:                      "error spec.location: invalid location",
		mutator + "Assign\nspec: {location: spec.x, " + value:                                                 "error spec.applyTo: applyTo required",
		mutator + "Assign\nspec: {" + applyTo + "location: spec.x, parameters: {assign: {}}}":                 "error spec.parameters: one of",
		mutator + "AssignMetadata\nspec: {location: metadata.labels.team, " + value:                           "",
		mutator + "AssignMetadata\nspec: {location: spec.x, " + value:                                         "error spec.location: invalid location",
		mutator + "AssignImage\nspec: {" + applyTo + "location: spec.image, parameters: {assignTag: ':1'}}":   "",
		mutator + "AssignImage\nspec: {" + applyTo + "location: spec.image, parameters: {assignTag: '1'}}":    "error spec.parameters: assignTag",
		mutator + "ModifySet\nspec: {" + applyTo + "location: spec.x, parameters: {values: {fromList: [a]}}}": "",

		"apiVersion: expansion.gatekeeper.sh/v1beta1\nkind: ExpansionTemplate\nmetadata: {name: a}\nspec: {" + applyTo + "generatedGVK: {kind: Job}}": "error spec.templateSource: missing",
		expansionOfJobs + "{version: v1, kind: Pod}}":               "",
		expansionOfJobs + "{group: batch, version: v1, kind: Job}}": "error spec.generatedGVK: applies to that same GVK",

		"apiVersion: config.gatekeeper.sh/v1alpha1\nkind: Config\nmetadata: {name: config}":                             "",
		"apiVersion: config.gatekeeper.sh/v1alpha1\nkind: Config\nmetadata: {name: main}":                               "error metadata.name: use config",
		"apiVersion: externaldata.gatekeeper.sh/v1beta1\nkind: Provider\nmetadata: {name: a}\nspec: {url: 'http://a'}":  "error spec.url: HTTPS",
		"apiVersion: externaldata.gatekeeper.sh/v1beta1\nkind: Provider\nmetadata: {name: a}\nspec: {url: 'https://a'}": "error spec.caBundle: caBundle",
	} {
		t.Run(want, func(t *testing.T) { expect(t, gatekeeper.Kinds(), parse(t, manifest), wanted(want)...) })
	}
}

const expansionOfJobs = "apiVersion: expansion.gatekeeper.sh/v1beta1\nkind: ExpansionTemplate\nmetadata: {name: a}\n" +
	"spec: {applyTo: [{groups: [batch], versions: [v1], kinds: [Job]}], templateSource: spec.template, generatedGVK: "
