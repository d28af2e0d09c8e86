package git

import (
	"strings"
	"testing"
)

func FuzzObjects(f *testing.F) {
	f.Add("100644 a.yaml\x00" + strings.Repeat("h", 20) + "40000 ..\x00" + strings.Repeat("h", 20))
	f.Add("tree ab\nparent cd\ncommitter a <b> 1 +0000\n\nparent ef")
	f.Fuzz(func(t *testing.T, content string) {
		entries, _ := parseTree(Hash{}, []byte(content)) // most are damaged
		for name := range entries {
			if name == "" || name == ".." || strings.ContainsAny(name, `/\`) {
				t.Fatalf("the entry %q leads out of its folder", name)
			}
		}
		headers, _, _ := strings.Cut(content, "\n\n")
		if c, _ := parseCommit([]byte(content)); len(c.parents) > strings.Count(headers, "parent") {
			t.Fatalf("it has %d parents", len(c.parents))
		}
	})
}
