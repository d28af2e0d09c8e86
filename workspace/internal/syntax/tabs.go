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
// our parser and that of some builds, but not for kubectl's. It is no error, as kubectl may never see the file.
func (d *Document) warnOfTabBelowComment() {
	if !strings.Contains(d.Text, "\t") || !tabBelowComment.MatchString(d.Text) {
		return
	}
	if _, err := kubeyaml.YAMLToJSON([]byte(d.asSent())); err != nil { // else the tab is in a block of text
		if tab, found := d.refusedTab(err); found {
			d.warn(tab, schema.CodeSyntax, tabInComment)
		}
	}
}

const tabInComment = "kubectl and Helm refuse a tab as indentation, also of a comment; use spaces"

// refusedTab returns the tab that indents the line of an error of kubectl's parser.
func (d *Document) refusedTab(err error) (tab text.Span, found bool) {
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	if prefix == nil || prefix[1] == "" {
		return tab, false
	}
	line, _ := strconv.Atoi(prefix[1]) // it has only digits
	if d.opened {
		line--
	}
	rest := strings.TrimLeft(d.Text[d.yamlLines().offset(line, 1):], " ")
	return text.Span{End: 1}.Shift(len(d.Text) - len(rest)), strings.HasPrefix(rest, "\t")
}
