package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDocsShowTheExampleThatRuns(t *testing.T) {
	running := captured(t, "cmd/crd-ls/example_test.go", `(?s)(import \(.*)`)
	shown := captured(t, "docs/go-api.md", "(?s)```go\r?\n(.*?)```")
	if diff := cmp.Diff(running, shown); diff != "" || len(shown) != 1 {
		t.Errorf("docs/go-api.md (-example_test.go +page):\n%s", diff)
	}
}
