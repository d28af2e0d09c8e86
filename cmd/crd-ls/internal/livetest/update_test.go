package livetest

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/apiservertest"
	"github.com/crd-ls/crd-ls/schema"
)

func TestUpdatesAgreeWithAPIServer(t *testing.T) {
	if _, err := exec.LookPath("kubectl"); err != nil {
		t.Skip("skipped: the comparison of updates needs kubectl")
	}
	for _, mode := range []string{"client-side", "server-side"} {
		t.Run(mode, func(t *testing.T) { compareUpdates(t, mode) })
	}
}

func compareUpdates(t *testing.T, mode string) {
	server, version := start(t)
	valid := read(t, "testdata/*.yaml")
	mutator, size := newMutator(*seed, valid), countPlaces(valid)
	var cases []mutant
	var refusals []string
	for _, object := range valid {
		url, served := urlOf(t, server, object)
		if !served || schema.Get[string](object, "metadata", "name") == "" || !store(t, server, mode, url, object) {
			t.Logf("left out: %s does not store this %v", version, object["kind"])
			continue
		}
		var batch []mutant
		for range 3 + *mutants/2*len(places(object))/size {
			c := mutator.mutate(object)
			isOther := func(key string) bool {
				return fmt.Sprint(schema.Get[any](c.object, "metadata", key)) != fmt.Sprint(schema.Get[any](object, "metadata", key))
			}
			// Server-side apply drops any field of this empty type, and an unknown field is an error also where it is dropped.
			isDropped := len(schema.Get[schema.Object](c.object, "spec", "versions", 0, "subresources", "status")) > 0
			if c.old = object; !isOther("name") && !isOther("namespace") && !isDropped {
				batch = append(batch, c)
			}
		}
		cases, refusals = append(cases, batch...), append(refusals, dryRun(t, server, mode, batch)...)
		if object["kind"] != "CustomResourceDefinition" { // a webhook, a policy or a quota would judge those that follow
			_, err := server.Do(http.MethodDelete, url+"/"+schema.Get[string](object, "metadata", "name"), nil)
			check(t, err)
		}
	}
	ours := ourErrors(t, version, read(t, "testdata/crd.yaml")[0], cases, "--base", "HEAD", "--apply", mode)
	compare(t, version, cases, refusals, ours)
}

func kubectlApply(server *apiservertest.Server, mode string, args ...string) *exec.Cmd {
	flags := []string{"--kubeconfig", server.Kubeconfig, "--cache-dir", filepath.Join(filepath.Dir(server.Kubeconfig), "cache"), "apply", "--server-side=" + strconv.FormatBool(mode == "server-side")}
	return exec.Command("kubectl", append(flags, args...)...)
}

// store applies an object, and does for it what the controllers of a cluster would.
func store(t *testing.T, server *apiservertest.Server, mode, url string, object schema.Object) bool {
	file := filepath.Join(t.TempDir(), "object.yaml")
	write(t, file, object)
	if kubectlApply(server, mode, "-f", file).Run() != nil {
		return false
	}
	url += "/" + schema.Get[string](object, "metadata", "name")
	var stored schema.Object
	switch object["kind"] {
	case "CustomResourceDefinition":
		server.AwaitKind(t, object)
	case "PersistentVolumeClaim":
		get(t, server, url, &stored)
		stored["status"] = schema.Object{"phase": "Bound", "capacity": schema.Get[any](stored, "spec", "resources", "requests")}
		response, err := server.Do(http.MethodPut, url+"/status", stored)
		if check(t, err); !response.OK() {
			t.Fatalf("the claim cannot be bound: %s", response.Body)
		}
	default:
		response, err := server.Do(http.MethodGet, url, nil)
		return err == nil && response.OK()
	}
	return true
}

var markPattern = regexp.MustCompile(`(?m)^configmap/mark .*\n`)

// dryRun returns why each case is refused, or "". kubectl prints what it has applied, so a mark follows each.
func dryRun(t *testing.T, server *apiservertest.Server, mode string, cases []mutant) (refusals []string) {
	dir := t.TempDir()
	for i, c := range cases {
		write(t, filepath.Join(dir, fmt.Sprintf("%05d-case.yaml", i)), c.object)
		write(t, filepath.Join(dir, fmt.Sprintf("%05d-mark.yaml", i)), schema.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": schema.Object{"name": "mark"}})
	}
	if len(cases) == 0 {
		return nil
	}
	var errs bytes.Buffer
	command := kubectlApply(server, mode, "--dry-run=server", "-f", dir)
	command.Stderr = &errs
	printed, _ := command.Output() // it fails if any case is refused
	parts := markPattern.Split(string(printed), -1)
	done := len(parts) - 1
	if done < len(cases) && !strings.Contains(errs.String(), "panic: ") {
		t.Fatalf("kubectl got to %d of %d cases: %s", done, len(cases), &errs)
	}
	lines := strings.Split(errs.String(), "\n")
	for i, applied := range parts[:done] {
		refusal := ""
		if applied == "" {
			refusal = "refused"
		}
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, fmt.Sprintf("%05d-case", i)) }); applied == "" && at >= 0 {
			refusal = strings.ReplaceAll(lines[at], dir, "")
		}
		refusals = append(refusals, refusal)
	}
	if done < len(cases) {
		return slices.Concat(refusals, []string{"kubectl panics"}, dryRun(t, server, mode, cases[done+1:]))
	}
	return refusals
}
