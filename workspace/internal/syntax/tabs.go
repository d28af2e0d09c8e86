package syntax

import (
	"regexp"
	"strconv"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

var tabBelowComment = regexp.MustCompile(`#.*(?:[\r\n\x{85}\x{2028}\x{2029}] *)+\t`)

// warnOfTabBelowComment is for a document without aliases. A tab may indent the next of several comments for
// the parser that kustomize uses, but not for kubectl's. It is no error, as the file may only be built.
func (d *Document) warnOfTabBelowComment() {
	if !strings.Contains(d.Text, "\t") || !tabBelowComment.MatchString(d.Text) {
		return
	}
	_, err := kubeyaml.YAMLToJSON([]byte(d.asSent()))
	if err == nil { // the tab is in a block of text
		return
	}
	var line int
	if prefix := errorPrefix.FindStringSubmatch(err.Error()); prefix != nil {
		line, _ = strconv.Atoi(prefix[1]) // without one it is the first
	}
	if d.opened {
		line--
	}
	start := d.yamlLines().offset(line, 1)
	if tab := strings.IndexByte(d.Text[start:], '\t'); tab >= 0 {
		d.warn(text.Span{Start: tab, End: tab + 1}.Shift(start), schema.CodeSyntax, "kubectl and Helm refuse a tab as indentation, also of a comment; use spaces")
	}
}
