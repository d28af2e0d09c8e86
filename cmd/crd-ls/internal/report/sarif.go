package report

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/text"
)

type object = map[string]any

var (
	sarifLevels = map[schema.Severity]string{schema.Error: "error", schema.Warning: "warning", schema.Info: "note"}
	// In a message, [text](target) is a link and {0} a placeholder.
	sarifText = strings.NewReplacer("](", "] (", "{", "{{", "}", "}}")
)

// writeSARIF writes SARIF 2.1.0, for code scanning.
func writeSARIF(w *bytes.Buffer, r *Result, style Style) error {
	var codes []schema.Code
	rules, results := []object{}, []object{}
	for _, file := range r.Files {
		for _, f := range style.listed(file) {
			if !slices.Contains(codes, f.Code) {
				codes = append(codes, f.Code)
				rules = append(rules, object{"id": f.Code, "shortDescription": sarifMessage(strings.ReplaceAll(string(f.Code), "-", " "))})
			}
			related := []object{}
			for i, other := range f.Related {
				related = append(related, object{"id": i, "physicalLocation": sarifPlace(r.Name(other.Path), other.Range), "message": sarifMessage(other.Message)})
			}
			results = append(results, object{
				"ruleId":           f.Code,
				"ruleIndex":        slices.Index(codes, f.Code),
				"level":            sarifLevels[f.Severity],
				"message":          sarifMessage(f.Message),
				"locations":        []object{{"physicalLocation": sarifPlace(file.Name, f.Range)}},
				"relatedLocations": related,
			})
		}
	}
	return encodeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "crd-ls", "rules": rules}},
			"columnKind": "unicodeCodePoints",
			"results":    results,
			"properties": object{"summary": r.Summary()},
		}},
	})
}

func sarifMessage(message string) object { return object{"text": sarifText.Replace(message)} }

func sarifPlace(file string, r text.Range) object {
	uri := url.URL{Path: file}
	if filepath.IsAbs(file) { // on another drive than the current folder
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(file, "/")
	}
	at := placeOf(file, r)
	return object{
		"artifactLocation": object{"uri": uri.String()},
		"region":           object{"startLine": at.Line, "startColumn": at.Column, "endLine": at.EndLine, "endColumn": at.EndColumn},
	}
}
