package gatekeeper

import (
	"errors"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func TestUpstreamText(t *testing.T) {
	var messages []string
	for _, rule := range []string{"a if { x > 1 }", "a if { f(1) }", "a if {"} {
		_, err := ast.CompileModules(map[string]string{"p": "package p\n" + rule})
		errs, _ := errors.AsType[ast.Errors](err)
		for _, e := range errs {
			messages = append(messages, e.Message)
		}
	}
	for _, pattern := range upstreamText.Unmatched(messages) {
		t.Errorf("upstream no longer says %q", pattern)
	}
}
