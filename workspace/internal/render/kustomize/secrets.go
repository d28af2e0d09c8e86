package kustomize

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/document"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// secretPaths returns the places in a kustomization that hold the values of Secrets.
func secretPaths(value any) (paths []schema.Path) {
	schema.Walk(value, func(at schema.Path, member any) {
		text, _ := member.(string)
		isInlinePatch := len(at) == 3 && (at.Key() == "patch" || at.HasPrefix("patches") && text != "" && at.Key() != "path")
		isListItem := len(at) == 2 // which may be a whole patch, or a plugin's config
		if isGeneratorValue(at, member) || (isInlinePatch || isListItem) && secret.MayBeIn(text) ||
			isInlinePatch && isAimedAtSecrets(schema.Get[any](value, at.Parent()...), text) {
			paths = append(paths, at.Child())
		}
	})
	return paths
}

// isGeneratorValue reports whether a path is that of a secretGenerator's literals, however those are misspelt or misplaced.
func isGeneratorValue(at schema.Path, member any) bool {
	const generator = "secretGenerator"
	if len(at) <= 1 {
		return at.Key() == "literals"
	}
	if field := at[:1].Key(); !strings.EqualFold(field, generator) && schema.Closest(field, []string{generator}) == "" {
		return false
	}
	harmless := []string{"name", "namespace", "behavior", "type", "options", "files", "envs", "env"}
	isOtherField := len(at) <= 3 && at.Key() != "" && !slices.Contains(harmless, at.Key())
	text, isText := member.(string)
	isBareItem := len(at) == 2 && isText
	return isOtherField || isBareItem || at.Key() == "literals" || isAssignment(text)
}

// namedFileEntry is an entry of files that gives a key to a file with a folder or an extension.
var namedFileEntry = regexp.MustCompile(`^[\w.-]+=([\w./-]*\.[a-z]\w{0,9}|[\w.-]+/[\w./-]+)$`)

// isAssignment reports whether a text may be a KEY=VALUE of literals.
func isAssignment(text string) bool {
	return strings.Contains(text, "=") && !namedFileEntry.MatchString(text)
}

// mayBeLiteral reports whether what an entry of a kustomization's list has for the name of a file may be a secret.
func (r reference) mayBeLiteral(entry any) bool {
	return r.Path.HasPrefix("secretGenerator") && isAssignment(schema.Get[string](entry, r.Path[2:]...))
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
	if secret.MayBeIn(string(text)) {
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

// addPatchSecrets adds what a patch that may be aimed at a Secret writes.
func addPatchSecrets(secrets *secret.Texts, text []byte) {
	nodes := readNodes(text)
	if len(nodes) == 0 {
		secrets.AddUnparsed(string(text))
	}
	secrets.AddWhole(string(text))
	secrets.AddWhole(strings.TrimSpace(string(text)))
	for _, node := range nodes {
		patch := valueOf(node.YNode())
		secrets.Merge(secret.Of(patch))
		secrets.AddValue(schema.Get[any](patch, "data"))
		for _, operation := range schema.Get[[]any](patch, yaml.BareSeqNodeWrappingKey) {
			secrets.AddValue(schema.Get[any](operation, "value"))
		}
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
			addPatchSecrets(secrets, patch.text)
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
			addGenerated(secrets, string(text))
			for line := range strings.Lines(string(text)) {
				addAssignment(secrets, strings.TrimSpace(line))
			}
		}
	}
	return secrets
}

// addAssignment adds KEY=VALUE. What looks like a key may be a value that ends in padding, or hold a colon for the "=".
func addAssignment(secrets *secret.Texts, assignment string) {
	key, value, _ := strings.Cut(assignment, "=")
	secrets.Add(assignment)
	if strings.Trim(value, "=") == "" || strings.Contains(key, ":") {
		secrets.Add(key)
	}
	if strings.Trim(value, "=") != "" {
		addGenerated(secrets, value)
		addGenerated(secrets, strings.Trim(value, `"'`))
	}
}

// addGenerated adds a value, and the lines of base64 that kustomize makes of it.
func addGenerated(secrets *secret.Texts, value string) {
	const lineLength = 70
	secrets.Add(value)
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(value)), lineLength))
	if len(lines) > 1 {
		lines = append(lines, nil)
	}
	secrets.Add(string(bytes.Join(lines, []byte("\n"))))
}

func (p *Plan) findSecrets() *secret.Texts {
	secrets := new(secret.Texts)
	for _, st := range p.steps {
		secrets.Merge(st.secrets())
	}
	secrets.Remove(p.objectNames())
	return secrets.Distinctive()
}

// objectNames returns those of the objects that the plan reads or patches. They are no secret, even if a database's user has one.
func (p *Plan) objectNames() map[string]bool {
	names := map[string]bool{}
	for _, st := range p.steps {
		for _, o := range st.origins {
			names[o.Object.Name] = true
		}
		for _, patch := range st.patches {
			for _, node := range readNodes(patch.text) {
				names[document.IdentityOf(valueOf(node.YNode())).Name] = true
			}
		}
	}
	return names
}

// Secrets implements [render.SourceMap].
func (m sourceMap) Secrets() *secret.Texts {
	secrets := new(secret.Texts)
	if st := m.origin.generator; st != nil {
		secrets.Merge(st.secrets())
	}
	if m.origin.given != nil {
		secrets.Merge(m.origin.given.Secrets())
	}
	mayBeGenerated := m.origin.text == nil
	copiesValues := func(st *step) bool { return slices.Contains([]any{"replacements", "vars", "transformers"}, st.at[0]) }
	if mayBeGenerated || slices.ContainsFunc(m.plan.steps, copiesValues) {
		secrets.Merge(m.plan.secrets())
	}
	return secrets
}
