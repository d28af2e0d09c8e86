package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

func files(namesAndTexts ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		all[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return all
}

func TestEachTextOnceWithAllItsSources(t *testing.T) {
	var all notices
	for name, module := range map[string]fstest.MapFS{
		"a v1": files("LICENSE", "shared terms\n", "third_party/x/COPYING.txt", "copied terms", "license_test.go", "unwanted"),
		"b v2": files("LICENSE.md", "shared terms\r\n", "NOTICE", "credit", "vendor/y/LICENSE", "unwanted"),
	} {
		if err := all.addModule(name, module); err != nil {
			t.Fatal(err)
		}
	}
	got := all.String()
	for text, want := range map[string]int{
		"shared terms": 1, "copied terms": 1, "credit": 1, "unwanted": 0,
		"a v1: LICENSE\n": 1, "b v2: LICENSE.md\n": 1, "a v1: third_party/x/COPYING.txt\n": 1,
	} {
		if count := strings.Count(got, text); count != want {
			t.Errorf("%q appears %d times, want %d, in:\n%s", text, count, want, got)
		}
	}
}

func TestModuleWithoutLicenceIsRefused(t *testing.T) {
	err := new(notices).addModule("a v1", files("license.go", "package a"))
	if err == nil || !strings.Contains(err.Error(), "a v1 has no licence") {
		t.Errorf("got %v, want the module named", err)
	}
}
