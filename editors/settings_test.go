package editors_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// A setting with a default would always win over .crd-ls.yaml, and the editor would disagree with CI.
func TestVSCodeOffersEverySettingUnset(t *testing.T) {
	var manifest struct {
		Contributes struct {
			Configuration struct {
				Properties map[string]struct {
					Default json.RawMessage
					Enum    []any
				}
			}
		}
	}
	content, err := os.ReadFile("vscode/package.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(content, &manifest); err != nil {
		t.Fatal(err)
	}
	offered := manifest.Contributes.Configuration.Properties
	known := config.Fields().Properties
	for name, field := range known {
		setting, ok := offered["crd-ls."+name]
		if !ok || string(setting.Default) != "null" {
			t.Errorf("package.json needs crd-ls.%s, with the default null", name)
		}
		if want := append([]any{nil}, field.Enum...); field.Enum != nil && fmt.Sprint(setting.Enum) != fmt.Sprint(want) {
			t.Errorf("crd-ls.%s offers %v, want %v", name, setting.Enum, want)
		}
	}
	for _, key := range schema.SortedKeys(offered) {
		name := strings.TrimPrefix(key, "crd-ls.")
		if known[name] == nil && !slices.Contains([]string{"path", "trace.server"}, name) {
			t.Errorf("package.json offers %s, which the server does not know", key)
		}
	}
}
