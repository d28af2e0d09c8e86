package lsp

import (
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// The commands of the lenses show something, so they are the client's to carry out.
func (s *server) codeLens(r request, params *protocol.CodeLensParams) (any, error) {
	lenses := []protocol.CodeLens{}
	q := s.query(r, params.TextDocument.URI)
	if q == nil {
		return lenses, nil
	}
	add := func(at protocol.Range, title, command string, argument map[string]any) {
		argument["uri"] = params.TextDocument.URI
		lenses = append(lenses, protocol.CodeLens{Range: at, Command: protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{anyOf(argument)}}})
	}
	addList := func(at protocol.Range, title string, objects []analysis.Location) {
		add(at, title, "crd-ls.showInstances", map[string]any{"position": at.Start, "locations": each(objects, locationOf)})
	}
	for _, p := range s.census(r, q.session, q.Snapshot, q.file) {
		if len(p.Claims) == 0 {
			continue
		}
		at, instances := rangeOf(p.Range), slices.Concat(p.Instances...)
		addList(at, countInstances(instances), each(instances, func(i analysis.Instance) analysis.Location { return i.Location }))
		add(at, "Show derived CRD", "crd-ls.showDerivedCRD", map[string]any{"kind": p.Claims[0].Kind})
	}
	for _, e := range analysis.Effects(r, q.Snapshot, q.file) {
		at, matched := rangeOf(e.Range), slices.Concat(e.Refused, e.Warned, e.Undecided, e.Passed)
		addList(at, "Matches "+count(len(matched), "object"), matched)
		for _, part := range []struct {
			title   string
			objects []analysis.Location
		}{{"Refuses", e.Refused}, {"Warns of", e.Warned}, {"Cannot judge", e.Undecided}} {
			if len(part.objects) > 0 {
				addList(at, fmt.Sprint(part.title, " ", len(part.objects)), part.objects)
			}
		}
	}
	return lenses, nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

func countInstances(instances []analysis.Instance) string {
	title := count(len(instances), "instance")
	if failing := slices.DeleteFunc(slices.Clone(instances), func(i analysis.Instance) bool { return !i.Failing }); len(failing) > 0 {
		title += fmt.Sprintf(", %d failing", len(failing))
	}
	return title
}
