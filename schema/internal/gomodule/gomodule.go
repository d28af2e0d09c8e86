// Package gomodule fetches Go modules for the programs that go generate runs.
package gomodule

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Download returns the folder of MODULE@VERSION, or of the version of MODULE that go.mod selects.
func Download(module string) (dir string, err error) {
	cmd := exec.Command("go", "mod", "download", "-json", module)
	if strings.Contains(module, "@") {
		cmd.Dir = os.TempDir() // outside our module, whose go.sum has no use for it
	}
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("download %s: %w\n%s", module, err, output)
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal(output, &downloaded)
	return downloaded.Dir, err
}
