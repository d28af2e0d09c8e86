//go:build linux

package main

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
	"text/template"
)

const (
	crds        = 20
	definitions = crds + 50
	// customManifest is an instance of the largest CRD.
	customManifest = 7
	// popular is the template with a tenth of all manifests as its instances.
	popular = crds + 1
)

//go:embed workspace.tmpl
var source string

var texts = template.Must(template.New("").Funcs(template.FuncMap{"mod": func(a, b int) int { return a % b }}).Parse(source))

// fill gives a text of workspace.tmpl its number, that of its definition, and how often to repeat its parts.
func fill(name string, n, definition, repeat int) string {
	var text strings.Builder
	orPanic(texts.ExecuteTemplate(&text, name, struct{ N, Definition, Repeat int }{n, definition, repeat}))
	return strings.TrimPrefix(text.String(), "\n")
}

func systemOf(definition int) string {
	if definition < crds {
		return "crd"
	}
	return []string{"kro", "gatekeeper", "crossplane"}[definition%3]
}

func definitionPath(folder string, definition int) string {
	return filepath.Join(folder, "definitions", fmt.Sprintf("%s-%d.yaml", systemOf(definition), definition))
}

func manifestPath(folder string, n int) string {
	return filepath.Join(folder, "apps", fmt.Sprint("team-", n/500), fmt.Sprint("app-", n/20), fmt.Sprintf("%d.yaml", n))
}

// generate writes a workspace of valid manifests, all different: six in ten of built-in kinds, the rest custom.
func generate(folder string, files int) {
	write(filepath.Join(folder, ".crd-ls.yaml"), "")
	for definition := range definitions {
		sections := 500 / (definition + 1) // CRDs of 750 KB down to 40 KB
		write(definitionPath(folder, definition), fill(systemOf(definition), 0, definition, sections))
	}
	builtIn := []string{"deployment", "service", "configmap", "deployment", "ingress", "cronjob"}
	for n := range files {
		var text string
		switch place, round := n%10, n/10; place {
		case 6:
			text = instance(n, popular)
		case 7, 8:
			text = instance(n, round%crds)
		case 9:
			text = instance(n, crds+round%(definitions-crds))
		default:
			text = fill(builtIn[place], n, 0, 1)
		}
		write(manifestPath(folder, n), text)
	}
}

func instance(n, definition int) string {
	return fill(systemOf(definition)+" instance", n, definition, 0)
}

// deployments returns a file of many documents.
func deployments(count int) string {
	documents := make([]string, count)
	for n := range documents {
		documents[n] = fill("deployment", n, 0, 1)
	}
	return strings.Join(documents, "---\n")
}
