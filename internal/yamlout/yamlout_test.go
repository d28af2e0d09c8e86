package yamlout

import (
	"bytes"
	"maps"
	"math"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestEveryCharacterIsReadBack(t *testing.T) {
	for _, span := range [][2]rune{{0, 0x100}, {0x2020, 0x2030}, {0xD7FF, 0xD7FF}, {0xFEFE, 0xFF00}, {0xFFFC, 0x10001}, {0x10FFFE, 0x10FFFF}} {
		for r := span[0]; r <= span[1]; r++ {
			c := string(r)
			want := map[string]string{"alone": c, "inside": "a " + c + " b", "lines": "a\n" + c + "\nb\n", "escaped": `\` + c, "key" + c: ""}
			var got map[string]string
			encoded, err := Marshal(want)
			if err == nil {
				err = yaml.Unmarshal(encoded, &got)
			}
			if err != nil || !maps.Equal(got, want) {
				t.Errorf("%U comes back as %q, with error %v", r, got, err)
			}
		}
	}
}

// Imported files are committed, so importing again must not respell them.
func TestOrdinaryValuesAreSpeltAsByKubernetes(t *testing.T) {
	value := map[string]any{
		"numbers": []any{int64(math.MaxInt64), 1.0, 0.5, 1e21},
		"strings": []any{"yes", "1.0", "", "<é> & 😀\u00a0", "two\nlines\n", `\u0085`},
		"empty":   []any{nil, map[string]any{}, []any{}},
	}
	want, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Marshal(value); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got, with error %v:\n%s\nwant:\n%s", err, got, want)
	}
}
