package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/docs"
	"github.com/crd-ls/crd-ls/schema"
)

var exampleFileName = regexp.MustCompile(`^# (\S+\.\w+)\n$`)

// exampleFiles returns the files of an example as one side of a diff has them, and the start of the finding that is marked.
func exampleFiles(example, language string, side byte) (files tree, marked string) {
	files, name := tree{}, "example.yaml"
	for line := range strings.Lines(example) {
		if language == "diff" {
			if line[0] != ' ' && line[0] != side {
				continue
			}
			line = line[1:]
		}
		if match := exampleFileName.FindStringSubmatch(line); match != nil {
			name = match[1]
			continue
		}
		if files[name] += strings.Replace(line, " # here", "", 1); strings.Contains(line, " # here") {
			marked = fmt.Sprintf("%s:%d:", name, strings.Count(files[name], "\n"))
		}
	}
	return files, marked
}

func TestEachCodeHasATrueExample(t *testing.T) {
	for _, code := range schema.Codes() {
		if code == schema.CodeInternalError { // a known one is a bug to fix
			continue
		}
		t.Run(string(code), func(t *testing.T) {
			match := regexp.MustCompile("### " + string(code) + "\n(?:[^#\n].*\n)+?```(yaml|diff)\n([^`]*)```").FindStringSubmatch(docs.Diagnostics)
			if match == nil {
				t.Fatal("it has no example")
			}
			line := "check --verbose"
			before, _ := exampleFiles(match[2], match[1], '-')
			if before.enter(t); match[1] == "diff" {
				commit(t)
				line += " --base HEAD"
			}
			after, marked := exampleFiles(match[2], match[1], '+')
			after.write(t)
			_, output, failure := runLine(t, "", line)
			if found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(marked) + `.*\[` + string(code) + `]$`); marked == "" || !found.MatchString(output) {
				t.Errorf("it is not found at %q:\n%s%s", marked, output, failure)
			}
		})
	}
}
