package role

import (
	"regexp"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/syntax"
)

var (
	writtenAPIVersion = regexp.MustCompile(`(?m)^apiVersion: *["']?([\w./-]+)`)
	writtenKind       = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
)

// Read parses a document whose placeholders may stand where YAML allows no
// braces. It returns nil for a template that has no shape until it is rendered.
// A document that parses as it is costs nothing more.
func Read(source syntax.Source, cluster *schema.Cluster) *syntax.Document {
	d := syntax.Parse(source)
	if d.Broken && strings.Contains(source.Text, "{") {
		d = readMasked(d, cluster)
	}
	if d == nil {
		return nil
	}
	if whole, isText := d.Value.(string); isText && hasPlaceholder(whole) {
		return nil
	}
	return d
}

func readMasked(broken *syntax.Document, cluster *schema.Cluster) *syntax.Document {
	source := broken.Source
	if hasOwnLine(source.Text, control) {
		return nil
	}
	isTemplate := hasOwnLine(source.Text, bareAction)
	if !isTemplate && interpolates(cluster.Own(writtenGVK(source.Text))) {
		return broken
	}
	if source.Text = mask(source.Text); source.Text == broken.Text && !isTemplate {
		return broken
	}
	masked := syntax.Parse(source)
	if masked.Broken && (isTemplate || hasOwnLine(broken.Text, bareVariable)) {
		return nil // what is filled in may bring its own keys and indentation
	}
	return masked
}

// writtenGVK finds the kind of a document that does not parse.
func writtenGVK(document string) schema.GVK {
	apiVersion, kind := writtenAPIVersion.FindStringSubmatch(document), writtenKind.FindStringSubmatch(document)
	if apiVersion == nil || kind == nil {
		return schema.GVK{}
	}
	return schema.ParseGVK(apiVersion[1], kind[1])
}

func interpolates(kind *schema.Kind) bool {
	return kind != nil && kind.Parts != nil && kind.Parts.Interpolates
}

// HasUnknownKind reports whether an object's apiVersion or kind is filled in or decrypted later.
func HasUnknownKind(value any) bool {
	object, _ := value.(schema.Object)
	for _, key := range []string{"apiVersion", "kind"} {
		if name, _ := object[key].(string); hasPlaceholder(name) || isEncrypted(name) {
			return true
		}
	}
	return false
}
