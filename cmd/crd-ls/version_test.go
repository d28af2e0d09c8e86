package main

import "testing"

func TestVersion(t *testing.T) {
	texts := []string{"crd-ls " + ownVersion()}
	for _, system := range linkedSystems {
		texts = append(texts, "\n  "+system.name+" ")
	}
	expectRun(t, "", []string{"version"}, 0, texts...)
	expectRun(t, "", []string{"--version"}, 0, ownVersion())
}
