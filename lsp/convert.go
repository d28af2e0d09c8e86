package lsp

import (
	"net/url"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/text"
)

func pathOf(address uri.URI) string {
	path := filepath.Clean(address.FsPath())
	if drive := filepath.VolumeName(path); len(drive) == len("c:") { // Go spells it in capitals
		return strings.ToUpper(drive) + path[len(drive):]
	}
	return path
}

func uriOf(path string) uri.URI {
	if name := filepath.Base(path); strings.Contains(name, "%3A") { // the made-up name of an untitled buffer is its address
		if address, err := url.QueryUnescape(name); err == nil && isUntitled(uri.URI(address)) {
			return uri.URI(address)
		}
	}
	return uri.File(path)
}

func positionOf(p text.Position) protocol.Position {
	return protocol.Position{Line: uint32(p.Line), Character: uint32(p.UTF16)}
}

func rangeOf(r text.Range) protocol.Range {
	return protocol.Range{Start: positionOf(r.Start), End: positionOf(r.End)}
}

// spanOf takes a range whose ends are swapped, or outside the text, as it was most likely meant.
func spanOf(mapper *text.Mapper, r protocol.Range) text.Span {
	start, end := mapper.Offset(int(r.Start.Line), int(r.Start.Character)), mapper.Offset(int(r.End.Line), int(r.End.Character))
	return text.Span{Start: min(start, end), End: max(start, end)}
}

func locationOf(l analysis.Location) protocol.Location {
	return protocol.Location{URI: uriOf(l.Path), Range: rangeOf(l.Range)}
}

func editOf(e text.Edit) protocol.TextEdit {
	return protocol.TextEdit{Range: rangeOf(e.Range), NewText: e.NewText}
}

// each converts a list. The result is never nil, so it is never encoded as null.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func anyOf(value any) protocol.LSPAny {
	encoded, _ := protocol.Marshal(value) // only the server's own types get here
	return encoded
}
