package composition

import (
	"strconv"
	"strings"

	"github.com/crd-ls/crd-ls/internal/gotemplate"
	"github.com/crd-ls/crd-ls/schema"
)

// yamlProblems tells of each manifest whose literal text is no YAML, and so is not checked. It is a fault if no action can mend it.
func (t *goTemplate) yamlProblems() (problems []schema.Problem) {
	masked, landings := t.AsYAML(-1), t.Landings()
	for _, span := range documents(masked) {
		m, err := t.readManifest(masked, span, firstWins)
		second := m.repeated["kind"]
		switch {
		case err != nil && landings.Document(span.End).Kind != "":
			fault := yamlFault.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(fault[1]) // without one, it is the first
			problem := schema.Warningf(schema.CodeSyntax, nil, "this manifest is no YAML: %s", fault[2])
			if t.mayReshape(span) {
				problem = schema.Warningf(schema.CodeSyntax, nil, "this manifest is not checked, as it is no YAML without its actions: %s", fault[2])
				problem.Severity = schema.Info
			}
			problems = append(problems, t.at(lineOf(masked, span, line), problem))
		case second.End > 0 && t.BranchAt(second.Start) == t.BranchAt(m.keys["kind"].Start) && !t.mayReshape(span):
			problems = append(problems, t.at(second, schema.Warningf(schema.CodeDuplicateKey, nil, "this manifest has a second kind; put --- between two manifests")))
		}
	}
	return problems
}

// lineOf returns the first line with text from a document's numbered one, or else the last before it.
func lineOf(text string, document schema.Range, number int) (found schema.Range) {
	start := document.Start
	for line := range strings.Lines(text[document.Start:document.End]) {
		number--
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			found.Start = start + strings.Index(line, trimmed)
			found.End = found.Start + len(trimmed)
			if number <= 0 {
				break
			}
		}
		start += len(line)
	}
	return found
}

// mayReshape reports whether an action in a document may add, join or leave out lines.
func (t *goTemplate) mayReshape(document schema.Range) bool {
	landings := t.Landings()
	for i, a := range t.Actions {
		value := t.Pipeline(i).Value
		switch {
		case a.End <= document.Start || a.Start >= document.End || a.Keyword == gotemplate.Comment:
		case a.Keyword == gotemplate.End && strings.TrimSpace(t.Text[min(a.End, document.End):document.End]) == "": // that of a block around it
		case a.Keyword != gotemplate.Plain, a.TrimsRight, a.TrimsLeft && t.Prints(i):
			return true
		case t.Prints(i) && !value.Calls("setResourceNameAnnotation"):
			if value.Calls("indent", "nindent", "include", "toYaml") || landings.IsAlone(i) {
				return true
			}
		}
	}
	return false
}
