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
	for _, p := range s.census(r, q.session, q.Snapshot, q.file) {
		if len(p.Claims) == 0 {
			continue
		}
		at, instances := rangeOf(p.Range), slices.Concat(p.Instances...)
		add := func(title, command string, argument map[string]any) {
			argument["uri"] = params.TextDocument.URI
			lenses = append(lenses, protocol.CodeLens{Range: at, Command: protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{anyOf(argument)}}})
		}
		add(countInstances(instances), "crd-ls.showInstances", map[string]any{
			"position":  at.Start,
			"locations": each(instances, func(i analysis.Instance) protocol.Location { return locationOf(i.Location) }),
		})
		add("Show derived CRD", "crd-ls.showDerivedCRD", map[string]any{"kind": p.Claims[0].Kind})
	}
	return lenses, nil
}

func countInstances(instances []analysis.Instance) string {
	title := fmt.Sprint(len(instances), " instances")
	if len(instances) == 1 {
		title = "1 instance"
	}
	if failing := slices.DeleteFunc(slices.Clone(instances), func(i analysis.Instance) bool { return !i.Failing }); len(failing) > 0 {
		title += fmt.Sprintf(", %d failing", len(failing))
	}
	return title
}
