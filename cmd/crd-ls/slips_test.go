package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// kubectlRefusal reads a file with the decoders that kubectl uses before it asks a server.
func kubectlRefusal(content string) error {
	decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(content), 4096)
	for {
		var document runtime.RawExtension
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(document.Raw) == 0:
			continue
		}
		_, gvk, err := unstructured.UnstructuredJSONScheme.Decode(document.Raw, nil, nil)
		if err != nil {
			return err
		}
		if gvk.Version == "" {
			return errors.New("apiVersion not set")
		}
	}
}

// slipsOf returns a text with one character more, less or other: at the start of each of its first lines, and here and there.
func slipsOf(content string, random *rand.Rand) (slips []string) {
	const keys = " \t\n:-\"'[]{}#&*!|>%@,?$`.aK"
	slipAt := func(at int) {
		key := string(keys[random.IntN(len(keys))])
		slips = append(slips, content[:at]+" "+content[at:], content[:at]+key+content[at:], content[:at]+content[at+1:], content[:at]+key+content[at+1:])
	}
	start := strings.Index(content, "apiVersion")
	for range 12 {
		slipAt(min(start+random.IntN(60), len(content)-1))
		slipAt(random.IntN(len(content)))
	}
	for line := range 4 {
		if slipAt(start); line < strings.Count(strings.TrimSpace(content[start:]), "\n") {
			start += strings.IndexByte(content[start:], '\n') + 1
		}
	}
	return slips
}

func TestWhatKubectlRefusesAfterASlipIsAnError(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample, random *rand.Rand) {
		refused := 0
		for _, slip := range slipsOf(s.text, random) {
			refusal := kubectlRefusal(slip)
			if makesPlaceholder := strings.Count(slip, "${") > strings.Count(s.text, "${"); refusal == nil || makesPlaceholder {
				continue
			}
			refused++
			snapshot, file := s.with(slip)
			findings := new(analysis.Analyzer).Diagnose(t.Context(), snapshot, file).Findings
			if !slices.ContainsFunc(findings, func(f analysis.Finding) bool { return f.Severity == schema.Error }) {
				t.Errorf("kubectl says %q, and we say %v of:\n%s", refusal, findings, schema.Shorten(slip, 400))
			}
		}
		if refused == 0 {
			t.Error("kubectl refused no slip")
		}
	})
}
