package helm

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/crd-ls/crd-ls/internal/helm/engine"
)

var (
	// asksCluster are the words of actions whose output may depend on what is installed, and varies those that may differ in each rendering.
	asksCluster = []string{"lookup", "Release.IsInstall", "Release.IsUpgrade"}
	varies      = append([]string{"Release.Revision", "randAlpha", "randNumeric", "randAscii", "randInt", "randBytes", "uuidv4", "now"}, asksCluster...)
)

// inAction reports whether a template has one of some words between {{ and }}, and in no comment.
func inAction(template []byte, words []string) bool {
	for _, word := range words {
		for end := 0; ; end += len(word) {
			i := bytes.Index(template[end:], []byte(word))
			if end += i; i < 0 {
				break
			}
			isLetter := func(i int) bool { return 0 <= i && i < len(template) && unicode.IsLetter(rune(template[i])) }
			if isLetter(end-1) || word != "randAlpha" && isLetter(end+len(word)) {
				continue
			}
			before := template[:end]
			open := bytes.LastIndex(before, []byte("{{"))
			if open >= 0 && !bytes.Contains(before[open:], []byte("}}")) && !bytes.Contains(before[open:], []byte("/*")) {
				return true
			}
		}
	}
	return false
}

// isNeverUpdated reports whether Helm leaves an object alone, or a real upgrade may give it another name or the data that it has.
func (run *rendering) isNeverUpdated(kind string, from engine.Source) bool {
	if run.isTest || strings.HasPrefix(from.Name, crdsFolder+"/") {
		return true
	}
	isVolatile := slices.Contains([]string{"Job", "Pod", "Secret"}, kind)
	var mayDiffer func(chart *engine.Chart) bool
	mayDiffer = func(chart *engine.Chart) bool {
		return chart.Archive != nil && isVolatile || slices.ContainsFunc(chart.Children, mayDiffer) || slices.ContainsFunc(chart.Files, func(f engine.File) bool {
			isOwn := f.Name == from.Name && chart.Path == from.Chart
			if isVolatile {
				return (isOwn || path.Base(f.Name)[0] == '_') && inAction(f.Data, varies)
			}
			return isOwn && inAction(f.Data, asksCluster)
		})
	}
	return mayDiffer(run.request.Chart)
}
