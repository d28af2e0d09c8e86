package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/schema"
)

// clientInfo is what the client said of itself. It gets nothing optional that it did not declare.
type clientInfo struct {
	snippets, markdownHover, markdownCompletion bool
	symbolTree, lensRefresh, progress           bool
	configuration, restarts, watches            bool
	suggests, completionTags, enumMembers       bool
	actionLiterals, preferredActions, prepares  bool
	appliesEdits, versionedEdits                bool
	asks                                        bool
	related, deprecationTags                    bool
	// outlineObjects and workspaceObjects mean that it takes symbols of the kind Object, which the first protocol lacked.
	outlineObjects, workspaceObjects bool
	// options are the settings that came unasked: with initialize, or with the latest didChangeConfiguration that had any.
	options any
}

// clientOf reads the parameters of initialize.
func clientOf(params any) clientInfo {
	declared := func(name string) any {
		value := schema.Get[any](params, "capabilities")
		for key := range strings.SplitSeq(name, ".") {
			value = schema.Get[any](value, key)
		}
		return value
	}
	can := func(name string) bool { return declared(name) == true }
	lists := func(name string, value float64) bool {
		return slices.Contains(schema.Get[[]any](declared(name), "valueSet"), any(value))
	}
	markdown := func(name string) bool { // formats are listed in the order of preference
		formats := schema.Get[[]any](declared(name))
		i := slices.Index(formats, "markdown")
		return i >= 0 && !slices.Contains(formats[:i], "plaintext")
	}
	return clientInfo{
		snippets:           can("textDocument.completion.completionItem.snippetSupport"),
		markdownCompletion: markdown("textDocument.completion.completionItem.documentationFormat"),
		completionTags:     lists("textDocument.completion.completionItem.tagSupport", float64(protocol.CompletionItemTagDeprecated)),
		enumMembers:        declared("textDocument.completion.completionItemKind.valueSet") != nil,
		markdownHover:      markdown("textDocument.hover.contentFormat"),
		symbolTree:         can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"),
		outlineObjects:     declared("textDocument.documentSymbol.symbolKind.valueSet") != nil,
		actionLiterals:     declared("textDocument.codeAction.codeActionLiteralSupport") != nil,
		preferredActions:   can("textDocument.codeAction.isPreferredSupport"),
		prepares:           can("textDocument.rename.prepareSupport"),
		related:            can("textDocument.publishDiagnostics.relatedInformation"),
		deprecationTags:    lists("textDocument.publishDiagnostics.tagSupport", float64(protocol.DiagnosticTagDeprecated)),
		workspaceObjects:   declared("workspace.symbol.symbolKind.valueSet") != nil,
		appliesEdits:       can("workspace.applyEdit"),
		versionedEdits:     can("workspace.workspaceEdit.documentChanges"),
		lensRefresh:        can("workspace.codeLens.refreshSupport"),
		configuration:      can("workspace.configuration"),
		watches:            can("workspace.didChangeWatchedFiles.dynamicRegistration"),
		progress:           can("window.workDoneProgress"),
		asks:               declared("window.showMessage") != nil,
		restarts:           can("experimental.crdLsRestart"),
		suggests:           can("experimental.crdLsSuggest"),
		options:            schema.Get[any](params, "initializationOptions"),
	}
}
