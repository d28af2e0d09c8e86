package document

import (
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

func TestRead(t *testing.T) {
	const parsed, skipped, broken = "parsed", "skipped", "broken"
	for text, want := range map[string]string{
		"a: [${B}]":                        parsed,
		"a: {{ .B }}":                      parsed,
		"{{ .A }}: b":                      parsed,
		"a: \"{{ f \"b\" }}\"":             parsed,
		"a: |\n  {{- if .B }}\n":           parsed,
		"{{- if .A }}\na: b\n{{- end }}":   skipped,
		"a: b\n  {{- if .C }}\nd: {{ e }}": skipped,
		"{% for a in b %}\na: b":           skipped,
		"%{ if a }\na: b":                  skipped,
		"a: b\n${MORE}\nc: d":              skipped,
		"a: {{ .B }}\n  c: d":              skipped,
		"{{ include \"a\" . }}":            skipped,
		"a: ${B}\n  c: d":                  broken,
		"a: '{{ b }}'\n c: d":              broken,
		"a: |\n  {{ if .B }}\nc: [":        broken,
		"a: b\n  {{ if .C }} d\ne: [":      broken,
		"a: [${b.c}]":                      broken,
	} {
		got := parsed
		if d := Read(syntax.Split(text)[0].Source, Dialect{Cluster: schema.NewCluster("")}); d.Unrendered {
			got = skipped
		} else if d.Broken {
			got = broken
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
