package kro

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
)

// configMap is a resource with more entries in its template.
func configMap(id, entries string) string {
	return fmt.Sprintf(`{id: %s, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, %s}},`, id, entries)
}

const fields = `types: {Peer: {host: string}}, spec: {name: string, port: integer, peers: "[]Peer", extra: object}`

func TestSimpleSchemaFaults(t *testing.T) {
	for entries, want := range map[string][]string{
		`spec: {a: int, b: "[]Strng", c: 3}`: {
			`error a «int» unknown type "int"; did you mean "integer"?`, `error b «Strng» unknown type "Strng"; did you mean "string"?`, `error c c must be a type`,
		},
		`types: {A: {b: B}, B: {a: "[]A"}}, spec: {a: A}`:      {`error a «A» a type cannot contain itself: B → A → B`},
		`types: {A: Nope}, spec: {a: "A | minLength=1"}`:       {`error A «Nope» unknown type`},
		`spec: {a: 'string | default="'}`:                      {`error a «default="» invalid default marker: unclosed quote`},
		`spec: {a: "integer | default=1 min=0"}`:               {`error a «min» unknown marker "min"; did you mean "minimum"?`},
		`spec: {a: "string | required=yes"}`:                   {`error a «required=yes» invalid required marker: the value must be true or false`},
		`spec: {a: "boolean | default=True"}`:                  {`error a «default=True» default=True is not valid JSON`},
		`types: {Unused: "boolean | default=True"}`:            nil,
		`spec: {a: "[]string | listMapKey=x"}`:                 {`error a «listMapKey=x» invalid listMapKey marker`},
		`spec: {a: "[]object | listMapKey=x listType=map b="}`: {`error a «b» unknown marker`},
		`types: {Count: "integer | minimum=1 default=0"}, spec: {a: Count, b: Count}`: {
			`error Count «default=0» invalid default 0`,
		},
		`types: {P: {k: string}}, spec: {a: "[]P | listType=map listMapKey=k"}`: {`error a «listMapKey=k» the field that listMapKey names must be required`},
		`types: {P: {k: string}}, spec: {a: "[]P | uniqueItems=true"}`:          {`error a «uniqueItems=true» the items of a set cannot be objects`},
		`spec: {a: 'integer | validation="self >"'}`:                            {`error a «validation="self >"» rule does not compile`},
		`group: mine.k8s.io`: {`error group groups under k8s.io`},
	} {
		t.Run(entries, func(t *testing.T) { expectProblems(t, newCluster(t), graphOf(t, entries, ""), want...) })
	}
}

func TestExpressionFaults(t *testing.T) {
	for text, want := range map[string][]string{
		`${schema.spec.name}:${string(schema.spec.port)} ${"${HOME}"}`: nil,
		`${schema.spec.port}`:                    {`error x «${schema.spec.port}» x must be a string, but this is an int; wrap it in string()`},
		`${schema.spec.nam}:${schema.spec.port}`: {`error x «nam» unknown field "nam" in schema.spec; did you mean "name"?`, `error x «${schema.spec.port}» an expression inside text`},
		`${schema.spec.peers.map(p, p.hots)[0]}`: {`error x «hots» unknown field "hots" in schema.spec.peers[0]; did you mean "host"?`},
		`é ${"é" + name}`:                        {`error x «name» unknown name "name"; did you mean "schema.spec.name"?`},
		`cd ${HOME}`:                             {`error x «HOME» unknown name "HOME"; to pass it on as text, write ${"${HOME}"}`},
		`${schema.spec.name +}`:                  {`error x «${schema.spec.name +}» invalid expression: it ends too soon`},
		`${schema.spec.name = 1}`:                {`error x «${schema.spec.name = 1}» invalid expression: unexpected '= '`},
		"${1 +\n  2.0 +\n  3}":                   {`error x «1 +» "+" cannot be applied to (int, double)`},
		`${schema.spec.name.lowerASCII()}`:       {`error x «lowerASCII» unknown function "lowerASCII"; did you mean "lowerAscii"?`},
		`${schema.spec.peers.host}`:              {`error x «${schema.spec.peers.host}» a value of type list(object) has no fields`},
		`${a[${b}]}`:                             {`error x «${» an expression cannot hold another`},
		`${a.metadata.name}`:                     {`error x «a» "a" cannot use itself`},
		`${schema.spec.name`:                     {`warning x «${schema» this "${" is never closed`},
	} {
		t.Run(text, func(t *testing.T) {
			expectProblems(t, newCluster(t), graphOf(t, fields, configMap("a", fmt.Sprintf("data: {x: %q}", text))), want...)
		})
	}
}

func TestIndependentFaultsComeTogether(t *testing.T) {
	template := graphOf(t, `spec: {size: int, name: string}, status: {phase: Running}`,
		configMap("a", `data: {size: "${schema.spec.size}", peer: "${b.metadata.name}"}, immutable: "yes"`)+
			configMap("b", `data: {peer: "${a.metadata.name}", x: "${schema.spec.nme}"}, dta: {}`))
	for range 5 {
		expectProblems(t, newCluster(t), template,
			`error size «int»`, `error phase status field`, `error immutable immutable must be a boolean`,
			`error dta unknown field`, `error peer «a» these resources wait for each other: b → a → b`, `error x «nme»`)
	}
}

func TestWrongIDIsReportedOnce(t *testing.T) {
	for id, want := range map[string]string{"my-map": "must be lowerCamelCase", "namespace": "is a word that kro reserves"} {
		template := graphOf(t, fmt.Sprintf(`status: {name: "${%s.metadata.name}"}`, id), configMap(id, ""))
		expectProblems(t, newCluster(t), template, fmt.Sprintf("error id id %q %s", id, want))
	}
}

func TestRepeatedFaultIsFolded(t *testing.T) {
	template := graphOf(t, `status: {a: "${gone}", b: "${gone}", c: "${gone}", d: "${gone}", e: "${gone}"}`, "")
	if problems := kro.validate(template, newCluster(t)); len(problems) != 3 || len(problems[0].Related) != 2 {
		t.Errorf("got %+v, want 3 problems, the first with 2 more places", problems)
	}
}

func TestStatusConditions(t *testing.T) {
	condition := func(typ, status string) string {
		return fmt.Sprintf(`"${runtime.newCondition({type: '%s', status: %s, reason: a.metadata.name, message: ''})}",`, typ, status)
	}
	for entries, want := range map[string][]string{
		condition("Up", "'True'") + condition("Down", "'False'"):   nil,
		condition("Up", "'True'") + condition("Up", "'False'"):     {`error conditions[1] condition type "Up" is declared by more than one`},
		condition("Up", "'Yes'"):                                   {`error conditions[0] «${runtime.newCondition({type: 'Up', status: 'Yes'`},
		condition("Up", "runtime.condition(schema, 'Odd').status"): {`error conditions[0] «${runtime.newCondition({type: 'Up', status: runtime`},
		`true`: {`error conditions[0] each entry of conditions must be one`},
	} {
		expectProblems(t, newCluster(t), graphOf(t, "status: {conditions: ["+entries+"]}", configMap("a", "")), want...)
	}
}

func TestUnknownKindCausesAndHidesNoError(t *testing.T) {
	c := newCluster(t)
	template := graphOf(t, `scope: Cluster, status: {ready: "${db.status.ready}", zones: "${db.status.zones.map(z, z.name)}", name: "${db.metadata.name}"}`, `
		{id: db, readyWhen: ["${db.status.ready}"], template: {apiVersion: x.io/v1, kind: DB, metadata: {name: a}, spec: {a: "${schema.spec.nope}"}}},
		{id: zones, includeWhen: ["${db.status.?ready}"], forEach: [{zone: "${db.status.zones}"}],
		 template: {apiVersion: v1, kind: Namespace, metadata: {name: "${zone.name}"}}}`)
	expectProblems(t, c, template, "error kind unknown kind", `error a «nope»`)

	resourcesPath.Child(0, "template", "spec").Set(template, schema.Object{})
	if definitions, err := c.apply(template); err != nil || len(definitions) != 1 {
		t.Fatalf("got %d definitions and %v, want one and no error", len(definitions), err)
	}
	user := graphOf(t, `status: {a: "${app.status.zones[0]}", b: "${app.status.name + 1}"}`,
		`{id: app, readyWhen: ["${app.status.ready}"], template: {apiVersion: kro.run/v1, kind: App, metadata: {name: a}}}`)
	schemaPath.Child("kind").Set(user, "User")
	expectProblems(t, c, user, `error b «${app.status.name + 1}» "+" cannot be applied to (string, int)`)
}

func TestLiteralsThatTheServerRefuses(t *testing.T) {
	const refused = "kro accepts this, but the API server will not: "
	pod := func(container, more string) string {
		return `kind: Pod, spec: {containers: [{name: a, image: "${schema.spec.name}", ` + container + `}], ` + more + `}`
	}
	for entries, want := range map[string][]string{
		pod(`imagePullPolicy: Sometimes`, `hostNetwork: "${true}"`):                                 {"warning imagePullPolicy " + refused + "unsupported"},
		pod(`resources: {limits: {memory: lots}}`, ``):                                              {"warning memory " + refused},
		pod(`volumeMounts: [{name: data, mountPath: /a}]`, ``):                                      {"warning name " + refused},
		pod(`volumeMounts: [{name: data, mountPath: /a}]`, `volumes: [{name: "${'data'}"}]`):        nil,
		pod(`resources: {requests: {cpu: 2}, limits: {cpu: "${schema.spec.name}"}}`, ``):            nil,
		pod(`env: [{name: A, valueFrom: {secretKeyRef: "${schema.spec.extra}"}}]`, ``):              nil,
		`kind: Service, spec: {type: "${'NodePort'}", ports: [{port: 1, nodePort: 30000}]}`:         nil,
		`kind: Secret, type: kubernetes.io/tls, stringData: {tls.crt: "${'a'}", tls.key: "${'b'}"}`: nil,
		`kind: Secret, type: kubernetes.io/tls, stringData: "${schema.spec.extra}"`:                 nil,
	} {
		t.Run(entries, func(t *testing.T) {
			resource := `{id: a, template: {apiVersion: v1, metadata: {name: "${schema.metadata.name}"}, ` + entries + `}}`
			expectProblems(t, newCluster(t), graphOf(t, fields, resource), want...)
		})
	}
}

func TestTypesThatMultiplyAreNotExpanded(t *testing.T) {
	var types strings.Builder
	for i := range 80 {
		fmt.Fprintf(&types, "T%d: {a: T%d, b: T%d}, ", i, i+1, i+1)
	}
	c, template := newCluster(t), graphOf(t, "spec: {a: T0}, types: {"+types.String()+"T80: string}", "")
	expectProblems(t, c, template, "info schema the schema is not checked")
	if definitions, err := c.apply(template); err == nil || len(definitions) > 0 {
		t.Errorf("got %d definitions and %v, want only an error", len(definitions), err)
	}
}

func TestLongMarkersCountAsFields(t *testing.T) {
	types := `T0: 'string | description="` + strings.Repeat("a", 30_000) + `"'`
	for i := range 11 {
		types += fmt.Sprintf(", T%d: {a: T%d, b: T%[2]d}", i+1, i)
	}
	expectProblems(t, newCluster(t), graphOf(t, "spec: {a: T11}, types: {"+types+"}", ""), "info schema the schema is not checked")
}

func TestCELThatDoublesItsTypesIsNotCompiled(t *testing.T) {
	doubling := "${[schema.spec.a]" + strings.Repeat(".map(x, {x: x})", 30) + "}"
	expectProblems(t, newCluster(t), graphOf(t, "spec: {a: string}, status: {b: '"+doubling+"'}", ""), "warning spec the graph is not checked")
}

func TestServerFaultsSpeakOfMarkers(t *testing.T) {
	for entries, want := range map[string]string{
		`spec: {a: "[]T | uniqueItems=true"}, types: {T: {b: string}}`:          "error a «uniqueItems=true» the items of a set cannot be objects",
		`spec: {a: "[]T | listType=map listMapKey=b"}, types: {T: {b: string}}`: "error a «listMapKey=b» the field that listMapKey names",
		`group: apps.k8s.io`: "error group groups under k8s.io",
	} {
		expectProblems(t, newCluster(t), graphOf(t, entries, ""), want)
	}
}
