package helm

import (
	"encoding/base64"
	"strings"

	"regexp"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/secret"
)

// findSecrets returns the values of the Secrets that came out, and those that came from Secrets.
func (run *rendering) findSecrets() *secret.Texts {
	all := new(secret.Texts)
	for _, o := range run.objects {
		if o.Origin.Object.Kind != "Secret" {
			continue
		}
		value := o.Value()
		all.Merge(secret.Of(value).Distinctive())
		for _, encoded := range schema.Get[schema.Object](value, "data") {
			decoded, _ := base64.StdEncoding.DecodeString(schema.Get[string](encoded)) // what is no base64 is hidden as it is
			plain := new(secret.Texts)
			plain.Add(string(decoded))
			all.Merge(plain.Distinctive())
		}
	}
	all.Remove(run.wordsOfNames())
	for i, l := range run.layers {
		if l.isSecret {
			all.AddValue(run.layerValues()[i])
		}
	}
	return all
}

// wordsOfNames returns the parts of the objects' names. They are no secret, even if a database's user has one.
func (run *rendering) wordsOfNames() map[string]bool {
	parts := map[string]bool{}
	for _, o := range run.objects {
		words := strings.SplitN(o.Origin.Object.Name, "-", 20)
		for start := range words {
			for end := start; end < len(words); end++ {
				parts[strings.Join(words[start:end+1], "-")] = true
			}
		}
	}
	return parts
}

// mayBeSecret matches the names of values that are not shown.
var mayBeSecret = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)?|secret|token|\wkey|credentials?)$`)

// MayBeSecret reports whether the value at a key is not to be shown.
func MayBeSecret(key string) bool { return mayBeSecret.MatchString(key) }

func secretPaths(values any) (paths []schema.Path) {
	schema.Walk(values, func(at schema.Path, value any) {
		if textOf(value) != "" && mayBeSecret.MatchString(at.Key()) {
			paths = append(paths, at.Child())
		}
	})
	return paths
}
