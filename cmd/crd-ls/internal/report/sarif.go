package report

import (
	"bytes"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/docs"
	"github.com/crd-ls/crd-ls/internal/baseline"
	"github.com/crd-ls/crd-ls/internal/jsonout"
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
		name, seen := r.sarifName(file.Path), map[string]int{}
		for _, f := range style.listed(file) {
			if !slices.Contains(codes, f.Code) {
				codes = append(codes, f.Code)
				rules = append(rules, sarifRule(f.Code))
			}
			related := []object{}
			for i, other := range f.Related {
				related = append(related, object{"id": i, "physicalLocation": sarifPlace(r.sarifName(other.Path), other.Range), "message": sarifMessage(other.Message)})
			}
			fingerprint := baseline.Fingerprint(name, file.Report, f)
			seen[fingerprint]++
			results = append(results, object{
				"ruleId":           f.Code,
				"ruleIndex":        slices.Index(codes, f.Code),
				"level":            sarifLevels[f.Severity],
				"message":          sarifMessage(f.Message),
				"locations":        []object{{"physicalLocation": sarifPlace(name, f.Range)}},
				"relatedLocations": related,
				// GitHub reads no other key.
				"partialFingerprints": object{"primaryLocationLineHash": fmt.Sprint(fingerprint, ":", seen[fingerprint])},
			})
		}
	}
	return jsonout.Write(w, object{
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

// sarifName returns a path from the top of the repository, where code scanning looks for it.
func (r *Result) sarifName(path string) string {
	relative, err := filepath.Rel(r.Repository, path)
	if name := r.Name(path); r.Repository == "" || err != nil || name == "-" {
		return name
	}
	return filepath.ToSlash(relative)
}

var markdownLink = regexp.MustCompile(`\[([^]]+)]\([\w.#-]+\)`)

// sarifRule describes a code by its section of the manual.
func sarifRule(code schema.Code) object {
	_, section, _ := strings.Cut(docs.Diagnostics, "\n### "+string(code)+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	section = strings.TrimSpace(markdownLink.ReplaceAllString(section, "$1"))
	words, _, _ := strings.Cut(section, "\n```")
	description := sarifMessage(strings.Join(strings.Fields(words), " "))
	return object{
		"id":               code,
		"shortDescription": sarifMessage(strings.ReplaceAll(string(code), "-", " ")),
		"fullDescription":  description,
		"help":             object{"text": description["text"], "markdown": section},
	}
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
