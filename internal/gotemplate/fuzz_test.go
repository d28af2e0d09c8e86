package gotemplate

import "testing"

func FuzzTemplate(f *testing.F) {
	f.Add("{{- define \"a\" }}x: {{ .Values.a | quote }}{{ end }}\nb:\n{{- range $i, $e := .Values.b }}\n- {{ include \"a\" (dict \"c\" $e) }}\n{{ else if .c }}{{/* d */}}{{ end }}", uint16(40))
	f.Add("a: {{ with (index . \"a", uint16(12))
	f.Fuzz(func(t *testing.T, text string, at uint16) {
		template, offset, end := Scan(text, Delims{}), min(int(at), len(text)), 0
		landings := template.Landings()
		for i, action := range template.Actions {
			if action.Start < end || action.End > len(text) {
				t.Fatalf("action %d is at %v, after one that ends at %d", i, action.Range, end)
			}
			end = action.End
			template.Pipeline(i)
			landings.Of(i)
		}
		landings.Typing(offset)
		template.AsYAML(offset)
		template.Counted()
		template.CheckSyntax(nil)
		NewRecorder([]*Template{template}).Rewrite(0)
		Follow([]*Template{template}, nil).Complete(0, offset, Vocabulary{})
	})
}
