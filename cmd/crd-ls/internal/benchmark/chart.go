//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
)

// writeChart writes a chart as large as the median of prometheus-community's, with 14 templates of
// which half are switched off. It returns one of them, with an unknown key.
func (b bench) writeChart() page {
	const templates, sections = 14, 25
	file := func(name string) string { return b.path("workspace", "chart", name) }
	write(file("Chart.yaml"), "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
	write(file("templates/_helpers.tpl"), `{{ define "name" }}{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}{{ end }}
{{- define "labels" }}app: {{ include "name" . }}
chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}
`)
	var values strings.Builder
	for n := range sections {
		fmt.Fprintf(&values, "part%d:\n  # Whether it runs.\n  enabled: %t\n  image: {repository: example.org/part, tag: v%d}\n  port: %d\n"+
			"  resources:\n    requests:\n      cpu: 100m\n      memory: 64Mi\n  env:\n    - {name: MODE, value: fast}\n", n, n%2 == 0, n, 8000+n)
	}
	write(file("values.yaml"), values.String())
	for n := range templates {
		write(file(fmt.Sprintf("templates/part%d.yaml", n)), strings.ReplaceAll(chartTemplate, "PART", fmt.Sprint("part", n)))
	}
	return newPage(file("templates/part0.yaml"), strings.NewReplacer("PART", "part0", "workingDir", typo(0)).Replace(chartTemplate), typo(0))
}

const chartTemplate = `{{- if .Values.PART.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}-PART
  labels: {{- include "labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
      annotations:
        checksum: {{ toYaml .Values.PART | sha256sum | quote }}
    spec:
      containers:
        {{- range until 3 }}
        - name: main-{{ . }}
          {{- with $.Values.PART }}
          image: {{ .image.repository }}:{{ .image.tag | default $.Chart.AppVersion }}
          workingDir: /srv
          env: {{- toYaml .env | nindent 12 }}
          resources: {{- toYaml .resources | nindent 12 }}
          readinessProbe:
            httpGet:
              port: {{ .port }}
          {{- end }}
        {{- end }}
{{- end }}
`

// chartEdits times keystrokes in a template. The chart is written only now, so that the other rows do not have it.
func (b bench) chartEdits(s server) (times samples) {
	template := b.writeChart()
	defer func() { orPanic(os.RemoveAll(b.path("workspace", "chart"))) }()
	s.show(template)
	s.Settle()
	for n := 1; n <= keystrokes; n++ {
		times.time(func() { s.keystroke(template, n) })
	}
	return times
}
