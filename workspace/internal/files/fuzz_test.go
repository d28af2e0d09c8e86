package files

import (
	"strings"
	"testing"
)

func FuzzGitFiles(f *testing.F) {
	f.Add("DIRC\x00\x00\x00\x04\x00\x00\x00\x01"+strings.Repeat("\x00", 63)+"a\x00"+strings.Repeat("\x00", 20), "a")
	f.Add("[core \"a\"]\n\tb = \"c\\\nd\" # e\n", "a")
	f.Add("/a/**/[[:alpha:]-]*.y?ml\n!b\\ \nc/\n", "a/b/c.yaml")
	f.Fuzz(func(t *testing.T, content, path string) {
		if index, err := parseIndex([]byte(content), 20); err == nil && len(index.entries) > len(content) {
			t.Fatalf("%d bytes give %d entries", len(content), len(index.entries))
		}
		_ = eachSetBit([]byte(content), len(path), func(bit int) { // most are damaged
			if bit < 0 || bit >= len(path) {
				t.Fatalf("bit %d of %d is set", bit, len(path))
			}
		})
		for setting := range gitSettings(content) {
			_ = setting // only reading it may fail
		}
		ignoreRules(nil).with(content, 0, true).match(strings.Split(path, "/"), false)
	})
}
