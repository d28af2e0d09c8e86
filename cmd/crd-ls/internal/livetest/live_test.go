package livetest

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/apiservertest"
	"github.com/crd-ls/crd-ls/schema"
)

var (
	seed    = flag.Uint64("seed", 1, "seed of the mutations")
	mutants = flag.Int("mutants", 5000, "about how many mutants to compare")
	binary  = flag.String("binary", "", "absolute path of a crd-ls to use instead of building one")
)

const leastAgreement = 99.5 // percent

func TestAgreesWithAPIServer(t *testing.T) {
	server, version := start(t)
	crd := read(t, "testdata/crd.yaml")[0]

	valid := read(t, "testdata/*.yaml")
	mutator, size := newMutator(*seed, valid), countPlaces(valid)
	var cases []mutant
	var refusals []string
	for _, object := range valid {
		url, served := urlOf(t, server, object)
		if !served {
			t.Logf("left out: %s does not serve %v", version, schema.GVKOf(object))
			continue
		}
		// The manifest itself comes first; a larger one has more mutants.
		for i := range 1 + *mutants*len(places(object))/size {
			c := mutant{object: object}
			if i > 0 {
				c = mutator.mutate(object)
			}
			response, err := server.Do(http.MethodPost, url+"?dryRun=All&fieldValidation=Strict", c.object)
			if err != nil {
				// The server drops the connection when its validation panics.
				get(t, server, "/version", new(any))
				t.Logf("left out: no verdict on %v %v: %v", object["kind"], c.changes, err)
				continue
			}
			if i == 0 && response.Status == http.StatusBadRequest {
				t.Logf("a %v of testdata has fields that %s lacks", object["kind"], version)
			} else if i == 0 && !response.OK() {
				t.Errorf("a manifest of testdata is not valid: %s", response.Body)
			}
			var status struct{ Message string }
			if !response.OK() {
				check(t, json.Unmarshal(response.Body, &status))
			}
			cases, refusals = append(cases, c), append(refusals, status.Message)
		}
		// Not before, or its mutants would be refused for existing already.
		if object["kind"] == crd["kind"] {
			server.Install(t, crd)
		}
	}

	compare(t, version, cases, refusals, ourErrors(t, version, crd, cases))
}

// compare takes the server's message for each case that it refuses, and our errors.
func compare(t *testing.T, version string, cases []mutant, refusals []string, ours [][]string) {
	var refused, falseAlarms, missed int
	kinds := map[schema.GVK]bool{}
	for i, errors := range ours {
		about := fmt.Sprint(cases[i].object["kind"], " ", cases[i].changes)
		if kinds[schema.GVKOf(cases[i].object)] = true; refusals[i] != "" {
			refused++
		}
		switch {
		case refusals[i] == "" && len(errors) > 0:
			falseAlarms++
			t.Errorf("false alarm: %s: %s", about, errors[0])
		case refusals[i] != "" && len(errors) == 0:
			missed++
			t.Logf("missed: %s: %s", about, schema.Shorten(refusals[i], 400))
		}
	}
	agreement := 100 * float64(len(cases)-falseAlarms-missed) / float64(len(cases))
	t.Logf("kube-apiserver %s, seed %d: %d manifests of %d kinds, %d refused by the server; %d false alarms, %d missed, %.2f%% agreement",
		version, *seed, len(cases), len(kinds), refused, falseAlarms, missed, agreement)
	if agreement < leastAgreement {
		t.Errorf("agreement is below %v%%", leastAgreement)
	}
}

// ourErrors returns the messages of the errors that crd-ls gives for each case.
func ourErrors(t *testing.T, version string, crd schema.Object, cases []mutant, flags ...string) [][]string {
	program := cmp.Or(*binary, filepath.Join(t.TempDir(), "crd-ls.exe"))
	if *binary == "" {
		if output, err := exec.Command("go", "build", "-o", program, "../..").CombinedOutput(); err != nil {
			t.Fatalf("go build: %v\n%s", err, output)
		}
	}
	// Mutants of the CRD get a workspace of their own, or they would redefine its kind.
	objects, definitions := t.TempDir(), t.TempDir()
	write(t, filepath.Join(objects, "crd.yaml"), crd)
	index := map[string]int{}
	writeAll := func(pick func(mutant) schema.Object) {
		for i, c := range cases {
			name, dir := fmt.Sprintf("%d.yaml", i), objects
			if c.object["kind"] == crd["kind"] {
				dir = definitions
			}
			index[name] = i
			write(t, filepath.Join(dir, name), pick(c))
		}
	}
	if cases[0].old != nil {
		writeAll(func(c mutant) schema.Object { return c.old })
		commit(t, objects)
		commit(t, definitions)
	}
	writeAll(func(c mutant) schema.Object { return c.object })
	errors := make([][]string, len(cases))
	for _, dir := range []string{objects, definitions} {
		write(t, filepath.Join(dir, ".crd-ls.yaml"), schema.Object{"kubernetesVersion": version, "unknownKinds": "error"})
		command := exec.Command(program, append([]string{"check", "--no-cache", "--format", "json"}, flags...)...)
		command.Dir, command.Stderr = dir, os.Stderr
		output, err := command.Output()
		var report struct {
			Diagnostics []struct{ File, Severity, Code, Message string }
		}
		if json.Unmarshal(output, &report) != nil {
			t.Fatalf("crd-ls check gave no report: %v", err)
		}
		for _, d := range report.Diagnostics {
			if i, isCase := index[d.File]; isCase && (d.Severity == "error" || d.Code == string(schema.CodeRefusedUpdate)) { // a Job that may have expired gets a warning
				errors[i] = append(errors[i], d.Message)
			}
		}
	}
	return errors
}

func commit(t *testing.T, dir string) {
	for _, line := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm base"} {
		if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
}

// urlOf asks the server where objects of a manifest's kind are created.
func urlOf(t *testing.T, server *apiservertest.Server, object schema.Object) (url string, served bool) {
	gvk := schema.GVKOf(object)
	url = path.Join("/apis", gvk.Group, gvk.Version)
	if gvk.Group == "" {
		url = "/api/v1"
	}
	var list struct {
		Resources []struct {
			Name, Kind string
			Namespaced bool
		}
	}
	get(t, server, url, &list)
	for _, resource := range list.Resources {
		if resource.Kind == gvk.Kind && !strings.Contains(resource.Name, "/") {
			if resource.Namespaced {
				url += "/namespaces/" + cmp.Or(schema.Get[string](object, "metadata", "namespace"), "default")
			}
			return url + "/" + resource.Name, true
		}
	}
	return "", false
}

// get decodes what is at a path, if anything is.
func get(t *testing.T, server *apiservertest.Server, path string, into any) {
	response, err := server.Do(http.MethodGet, path, nil)
	check(t, err)
	if response.Status != http.StatusNotFound {
		check(t, json.Unmarshal(response.Body, into))
	}
}

func read(t *testing.T, pattern string) []schema.Object {
	files, err := filepath.Glob(pattern)
	check(t, err)
	var objects []schema.Object
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(t, err)
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			encoded, err := yaml.YAMLToJSON([]byte(document))
			check(t, err)
			var object schema.Object
			check(t, kubejson.Unmarshal(encoded, &object))
			objects = append(objects, object)
		}
	}
	return objects
}

func write(t *testing.T, file string, object schema.Object) {
	text, err := yaml.Marshal(object)
	check(t, err)
	check(t, os.WriteFile(file, text, 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) (server *apiservertest.Server, version string) {
	if testing.Short() {
		t.Skip("skipped: a comparison with a real API server takes a minute")
	}
	server = apiservertest.Start(t)
	var info struct{ GitVersion string }
	get(t, server, "/version", &info)
	return server, info.GitVersion
}

func countPlaces(objects []schema.Object) (count int) {
	for _, object := range objects {
		count += len(places(object))
	}
	return count
}
