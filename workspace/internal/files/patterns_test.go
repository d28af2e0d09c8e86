package files

import (
	"strings"
	"testing"
)

func TestPatternsOfSettingsKeepTheirMeaning(t *testing.T) {
	for _, test := range []struct {
		patterns, path string
		want           bool
	}{
		{"", "a.yaml", false},
		{"#a.yaml", "#a.yaml", false},
		{"./build", "build/a.yaml", true},
		{"./build", "apps/build/a.yaml", true},
		{"./apps/*.yaml", "apps/a.yaml", true},
		{"tests/", "apps/tests/deep/a.yaml", true},
		{"/tests", "apps/tests/a.yaml", false},
		{"tests/ !tests/a.yaml", "tests/a.yaml", false},
		{"*.yaml !apps", "apps/a.yaml", false},
		{"apps//a.yaml", "apps/a.yaml", true},
		{"?.yaml", "é.yaml", true},
	} {
		if got := ParsePatterns(strings.Fields(test.patterns)).Match(strings.Split(test.path, "/"), false); got != test.want {
			t.Errorf("%q on %s gives %v", test.patterns, test.path, got)
		}
	}
}
