package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/policy"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// admissionPolicy is bound to Deployments and Secrets, and refuses them unless an expression holds.
func admissionPolicy(name, expression string) string {
	return fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %s}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, secrets]}]
  validations: [{expression: %q}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, name, expression)
}

// regoPolicy is a template and its constraint on Deployments and Secrets. The body of its one rule sets msg.
func regoPolicy(kind, body string) string {
	return fmt.Sprintf(`apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: %s}
spec:
  crd: {spec: {names: {kind: %s}}}
  targets: [{target: admission.k8s.gatekeeper.sh, rego: %q}]
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: %[2]s
metadata: {name: a}
spec: {match: {kinds: [{kinds: [Deployment, Secret]}]}}
`, strings.ToLower(kind), kind, "package p\nviolation[{\"msg\": msg}] {\n"+body+"\n}")
}

var (
	fewReplicas = admissionPolicy("few", "object.spec.replicas <= 5")
	// manyReplicas has them on line 13.
	manyReplicas = deployment("web") + "\n  replicas: 8\n"
)

func TestWhereThePoliciesAre(t *testing.T) {
	tree{
		"repository/.crd-ls.yaml": "exclude: [excluded/]\n", "repository/.gitignore": "ignored/\n", "repository/app/web.yaml": manyReplicas,
		"repository/ignored/p.yaml": fewReplicas, "repository/excluded/p.yaml": fewReplicas, "repository/own/p.yaml": fewReplicas,
		"outside/p.yaml": regoPolicy("Few", `input.review.object.spec.replicas > 5; msg := "too many"`), "outside/map.yaml": badConfigMap,
	}.enter(t)
	t.Chdir("repository")
	expectFindings(t, "", "")
	for _, args := range []string{"own", "own/p.yaml", "own own", "ignored", "excluded", "../outside"} {
		expectFindings(t, "", "--policies "+args, "app/web.yaml:13 error policy-denied")
	}
	expectFindings(t, manyReplicas, "--policies own -", "-:13 error policy-denied")
	expectRun(t, "", []string{"check", "--policies", "absent"}, exitFailure, "policies: ")
	expectRun(t, "", []string{"check", "--policies", ""}, exitFailure, "--policies is empty")
}

func TestListedPolicyThatIsNotInForceIsNamed(t *testing.T) {
	_, constraint, _ := strings.Cut(regoPolicy("Absent", ""), "---\n")
	tree{
		"repository/.crd-ls.yaml": "", "repository/web.yaml": manyReplicas,
		"outside/cel.yaml": admissionPolicy("few", "object.spec.replicas <="), "outside/constraint.yaml": constraint,
	}.enter(t)
	t.Chdir("repository")
	summary := expectFindings(t, "", "--policies ../outside", "../outside/cel.yaml:3 warning not-in-force", "../outside/constraint.yaml:3 warning not-in-force")
	if !slices.Equal(summary.Remarks, []string{"Listed policies in force: 0"}) {
		t.Errorf("the summary remarks %q", summary.Remarks)
	}
}

func TestCopiesOfAListedPolicy(t *testing.T) {
	template, constraint, _ := strings.Cut(regoPolicy("Never", `msg := "refused"`), "---\n")
	const refused = "app/web.yaml:13 error policy-denied"
	for name, c := range map[string]struct {
		files     tree
		undecided int
		want      []string
	}{
		"an equal copy":      {tree{"listed/p.yaml": fewReplicas, "app/p.yaml": fewReplicas}, 0, []string{refused}},
		"a laxer copy":       {tree{"listed/p.yaml": fewReplicas, "app/p.yaml": admissionPolicy("few", "true")}, 1, nil},
		"built with the app": {tree{"base/p.yaml": fewReplicas, "base/kustomization.yaml": "resources: [p.yaml]", "listed/kustomization.yaml": "resources: [../base]", "app/kustomization.yaml": "resources: [web.yaml, ../listed]"}, 0, []string{refused}},
		"a patched template": {tree{
			"base/t.yaml": template, "base/kustomization.yaml": "resources: [t.yaml]", "listed/c/c.yaml": constraint,
			"listed/t/kustomization.yaml": "resources: [../../base]\npatches: [{target: {kind: ConstraintTemplate}, path: patch.yaml}]",
			"listed/t/patch.yaml":         "- op: replace\n  path: /spec/targets/0/rego\n  value: |\n    package p\n    violation[{\"msg\": \"no\"}] { false }\n",
		}, 0, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["app/web.yaml"] = manyReplicas
			c.files.enter(t)
			if undecided := expectFindings(t, "", "--policies listed", c.want...).Undecided; len(undecided) != c.undecided {
				t.Errorf("undecided are %v", undecided)
			}
		})
	}
}

func TestEachClusterHasItsOwnPolicies(t *testing.T) {
	files := tree{"apps/web.yaml": manyReplicas, "strict/p.yaml": fewReplicas, "lax/p.yaml": admissionPolicy("few", "object.spec.replicas <= 50"), "loose/web.yaml": manyReplicas}
	for _, cluster := range []string{"strict", "lax"} {
		maps.Copy(files, tree{
			"clusters/" + cluster + "/sync.yaml":     fluxKustomization("flux-system", "clusters/"+cluster, ""),
			"clusters/" + cluster + "/apps.yaml":     fluxKustomization("apps", "apps", ""),
			"clusters/" + cluster + "/policies.yaml": fluxKustomization("policies", cluster, ""),
		})
	}
	files.enter(t)
	expectFindings(t, "", "--unknown-kinds ignore", "apps/web.yaml:13 warning policy-denied")
	summary := expectFindings(t, "", "--unknown-kinds ignore --policies .", "apps/web.yaml:13 error policy-denied")
	if want := (report.Undecided{File: "loose/web.yaml", Object: `Deployment "web"`, Policy: `ValidatingAdmissionPolicy "few"`, Needs: string(policy.NeedsPolicy)}); !slices.Equal(summary.Undecided, []report.Undecided{want}) {
		t.Errorf("the object of no cluster is not counted: %v", summary.Undecided)
	}
}

func TestPoliciesSeeTheOldObject(t *testing.T) {
	tree{"p.yaml": admissionPolicy("no-shrinking", "oldObject == null || object.spec.replicas >= oldObject.spec.replicas"), "web.yaml": manyReplicas}.enter(t)
	commit(t)
	tree{"web.yaml": replaced(manyReplicas, "replicas: 8", "replicas: 2")}.write(t)
	expectFindings(t, "", "--policies .")
	expectFindings(t, "", "--policies . --base HEAD", "web.yaml:13 error policy-denied")
}

func TestPoliciesReachNothingOutside(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a policy has reached the network") }))
	defer server.Close()
	tree{"web.yaml": deployment("web"), "schema.txt": `{"type": "string"}`}.enter(t)
	file, err := filepath.Abs("schema.txt")
	if err != nil {
		t.Fatal(err)
	}
	calls := []string{
		fmt.Sprintf(`http.send({"method": "get", "url": %q})`, server.URL),
		fmt.Sprintf(`json.match_schema({}, {"$ref": %q})`, server.URL),
		fmt.Sprintf(`json.verify_schema({"$ref": %q})`, server.URL),
		fmt.Sprintf(`json.match_schema({}, {"$ref": "file://%s"})`, filepath.ToSlash(file)),
		`external_data({"provider": "a", "keys": ["a"]})`, `net.lookup_ip_addr("localhost")`, `time.now_ns()`, `rand.intn("a", 2)`, `opa.runtime()`,
	}
	suite := "apiVersion: test.gatekeeper.sh/v1alpha1\nkind: Suite\ntests:\n"
	for i, call := range calls {
		template, constraint, _ := strings.Cut(regoPolicy(fmt.Sprint("Call", i), "not is_null([1, "+call+`][0]); msg := "it has run"`), "---\n")
		tree{fmt.Sprint("t", i, ".yaml"): template, fmt.Sprint("c", i, ".yaml"): constraint}.write(t)
		suite += fmt.Sprintf("  - {template: t%d.yaml, constraint: c%[1]d.yaml, cases: [{name: case%[1]d, object: sample.yaml, assertions: [{violations: no}]}]}\n", i)
	}
	tree{"suite.yaml": suite, "sample.yaml": deployment("web")}.write(t)
	if undecided := expectFindings(t, "", "--policies .").Undecided; len(undecided) != 2*len(calls) || undecided[0].Needs != string(policy.NeedsOutside) {
		t.Errorf("not every policy and case is counted: %v", undecided)
	}
}

func TestEndlessPolicyCostsOnlyItself(t *testing.T) {
	for name, body := range map[string]string{
		"loop":   `r := numbers.range(1, 1000); r[a] + r[b] + r[c] + r[d] < 0; msg := "never"`,
		"memory": `s := concat("", ["aaaaaaaaaa" | numbers.range(1, 100000)[_]]); msg := substring(concat("", [s | numbers.range(1, 1500)[_]]), 0, 1)`,
	} {
		t.Run(name, func(t *testing.T) {
			tree{"policies/endless.yaml": regoPolicy("Endless", body), "policies/few.yaml": fewReplicas, "web.yaml": manyReplicas}.enter(t)
			expectFindings(t, "", "--policies policies", "web.yaml:2 warning limit-exceeded", "web.yaml:13 error policy-denied")
		})
	}
}

func TestPolicyShowsNoSecret(t *testing.T) {
	tree{
		"a.yaml":      regoPolicy("Quotes", `msg := sprintf("it starts with %v", [substring(base64.decode(input.review.object.data[_]), 0, 6)])`),
		"b.yaml":      admissionPolicy("b", "object.type != 'Opaque'"),
		"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: a}\nstringData: {password: hunter2hunter2}\n",
	}.enter(t)
	commit(t)
	tree{"c.yaml": regoPolicy("Old", `msg := base64.decode(input.review.oldObject.data[_])`), "secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: a}\nstringData: {password: hunter3hunter3}\n"}.write(t)
	_, output, _ := runLine(t, "", "check --policies . --base HEAD")
	if strings.Contains(output, "hunter") || strings.Count(output, "made from a secret") != 2 || !strings.Contains(output, "failed expression: object.type") {
		t.Errorf("check gives:\n%s", output)
	}
}

func TestObjectsFollowAnUnsavedPolicy(t *testing.T) {
	lenient := admissionPolicy("few", "object.spec.replicas <= 50")
	tree{".crd-ls.yaml": "policies: [policies]\n", "policies/few.yaml": lenient, "web.yaml": manyReplicas, "app/kustomization.yaml": "resources: [web.yaml]\n", "app/web.yaml": manyReplicas}.enter(t)
	editor, folder := startAsking(t, "", nil)
	path := filepath.Join(folder, "policies", "few.yaml")
	editor.Open(path, lenient)
	for _, text := range []string{fewReplicas, lenient} {
		editor.SetText(path, text)
		for _, object := range []string{"web.yaml", "app/web.yaml"} {
			editor.Await("the verdict on "+object, func(s lsptest.State) bool {
				return strings.Contains(fmt.Sprint(s.Diagnostics[filepath.Join(folder, object)]), "policy-denied") == (text == fewReplicas)
			})
		}
	}
}

func TestCacheFollowsTheListOfPolicies(t *testing.T) {
	enterCached(t, tree{"policies/few.yaml": fewReplicas, "policies/user.yaml": admissionPolicy("user", "request.userInfo.username == 'a'"), "web.yaml": manyReplicas})
	unlisted, listed := expectAsUncached(t, ""), expectAsUncached(t, "--policies policies")
	tree{"web.yaml": "\n" + manyReplicas}.write(t)
	if moved := expectAsUncached(t, "--policies policies"); unlisted == listed || listed == moved || !strings.Contains(moved, "undecided") {
		t.Errorf("the reports are:\n%s%s%s", unlisted, listed, moved)
	}
}
