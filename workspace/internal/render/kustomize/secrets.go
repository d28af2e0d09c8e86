package kustomize

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

var secretGenerator = regexp.MustCompile(`(?i)secretGenerator`)

// secretPaths returns the places in a kustomization that hold the values of Secrets.
func secretPaths(value any) (paths []schema.Path) {
	schema.Walk(value, func(at schema.Path, member any) {
		text, _ := member.(string)
		switch field := at[:min(len(at), 1)].Key(); {
		case isGeneratorValue(field, at):
			paths = append(paths, at.Child())
		case len(at) == 3 && at.Key() == "patch" && (secret.MayBeIn(text) || isAimedAtSecrets(schema.Get[any](value, at.Parent()...), text)):
			paths = append(paths, at.Child())
		case len(at) == 2 && (secret.MayBeIn(text) || strings.Contains(text, "SecretGenerator")):
			paths = append(paths, at.Child())
		}
	})
	return paths
}

// isGeneratorValue reports whether a path is that of a secretGenerator's literals, however those are misspelt or misplaced.
func isGeneratorValue(field string, at schema.Path) bool {
	if len(at) == 1 {
		return field == "literals"
	}
	isGenerator := strings.EqualFold(field, "secretGenerator") || schema.Closest(field, []string{"secretGenerator"}) != ""
	if key := at.Key(); isGenerator && key != "" && len(at) <= 3 {
		return !slices.Contains([]string{"name", "namespace", "behavior", "type", "options", "files", "envs", "env"}, key)
	}
	return false
}

// isAimedAtSecrets reports whether an entry of patches may write the data of a Secret.
func isAimedAtSecrets(entry any, patch string) bool {
	target := schema.Get[schema.Object](entry, "target")
	return target != nil && selects(schema.Object{"kind": target["kind"]}, document.Identity{Kind: "Secret"}) &&
		(target["kind"] != nil || strings.Contains(patch, "data"))
}

// secretsIn returns the secrets of a file that kustomize could not read.
func secretsIn(text []byte) *secret.Texts {
	secrets := new(secret.Texts)
	if secret.MayBeIn(string(text)) || secretGenerator.Match(text) {
		secrets.AddUnparsed(string(text))
		addManifestSecrets(secrets, text)
	}
	return secrets
}

func addManifestSecrets(secrets *secret.Texts, text []byte) {
	if !secret.MayBeIn(string(text)) || vetAliases(text) != nil {
		return
	}
	for _, node := range readNodes(text) {
		secrets.Merge(secret.Of(valueOf(node.YNode())))
	}
}

// secrets returns those that a step brings into a build.
func (st *step) secrets() *secret.Texts {
	secrets := new(secret.Texts)
	if st.source != nil {
		addManifestSecrets(secrets, st.source.text)
	}
	for _, patch := range st.patches {
		if text := string(patch.text); secret.MayBeIn(text) || isAimedAtSecrets(st.item, text) {
			secrets.AddUnparsed(text)
			addManifestSecrets(secrets, patch.text)
			for _, node := range readNodes(patch.text) {
				for _, operation := range schema.Get[[]any](valueOf(node.YNode()), yaml.BareSeqNodeWrappingKey) {
					secrets.AddValue(schema.Get[any](operation, "value"))
				}
			}
		}
	}
	generators := slices.DeleteFunc(slices.Clone(st.plugins), func(plugin any) bool { return schema.GVKOf(plugin).Kind != "SecretGenerator" })
	if st.at[0] == "secretGenerator" {
		generators = append(generators, st.item)
	}
	for _, generator := range generators {
		for _, literal := range schema.Get[[]any](generator, "literals") {
			addAssignment(secrets, fmt.Sprint(literal))
		}
		for _, text := range st.data {
			secrets.Add(string(text))
			for line := range strings.Lines(string(text)) {
				addAssignment(secrets, strings.TrimSpace(line))
			}
		}
	}
	return secrets
}

// addAssignment adds KEY=VALUE. What only looks like a key may be a value that ends in padding.
func addAssignment(secrets *secret.Texts, assignment string) {
	key, value, _ := strings.Cut(assignment, "=")
	secrets.Add(assignment)
	if strings.Trim(value, "=") == "" {
		secrets.Add(key)
	} else {
		secrets.Add(strings.Trim(value, `"'`))
	}
}

func (p *plan) findSecrets() *secret.Texts {
	secrets := new(secret.Texts)
	for _, st := range p.steps {
		secrets.Merge(st.secrets())
	}
	return secrets.Distinctive()
}

// Secrets implements [render.SourceMap].
func (m sourceMap) Secrets() *secret.Texts {
	secrets := new(secret.Texts)
	if st := m.origin.generator; st != nil {
		secrets.Merge(st.secrets())
	}
	mayBeGenerated := m.origin.text == nil
	copiesValues := func(st *step) bool { return slices.Contains([]any{"replacements", "vars", "transformers"}, st.at[0]) }
	if mayBeGenerated || slices.ContainsFunc(m.plan.steps, copiesValues) {
		secrets.Merge(m.plan.secrets())
	}
	return secrets
}
