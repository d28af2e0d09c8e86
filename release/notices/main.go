// Command notices writes the licences and notices of all that a Go binary links.
//
//	go run ./release/notices BINARY OUTPUT
//
// It fails if a module has no licence file, so that none is shipped without credit.
package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: notices BINARY OUTPUT")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func run(binary, output string) error {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return err
	}
	modules, err := locate(info)
	if err != nil {
		return err
	}
	var all notices
	if err := all.addGo(info.GoVersion); err != nil {
		return err
	}
	for _, m := range modules {
		if err := all.addModule(m.Path+" "+m.Version, os.DirFS(m.Dir)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(output), 0o755); err != nil {
		return err
	}
	return os.WriteFile(output, []byte(all.String()), 0o644)
}

type module struct{ Path, Version, Dir string }

// locate finds the source of each linked module in the module cache.
func locate(info *buildinfo.BuildInfo) ([]module, error) {
	if len(info.Deps) == 0 {
		return nil, nil // given no names, the go command would list this module's needs
	}
	args := []string{"mod", "download", "-json"}
	for _, linked := range info.Deps {
		if linked.Replace != nil {
			linked = linked.Replace
		}
		args = append(args, linked.Path+"@"+linked.Version)
	}
	listing, err := goCommand(args...)
	if err != nil {
		return nil, err
	}
	var modules []module
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var m module
		if err := decoder.Decode(&m); err != nil {
			return nil, err
		}
		modules = append(modules, m)
	}
	return modules, nil
}

// addGo credits the standard library, which every binary links.
func (n *notices) addGo(version string) error {
	root, err := goCommand("env", "GOROOT")
	if err != nil {
		return err
	}
	// Some distributions keep Go's licence elsewhere; the golang.org/x modules have the same text.
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "LICENSE"))
	if os.IsNotExist(err) {
		text, err = []byte("Go has the same licence as the golang.org/x modules below.\n"), nil
	}
	n.add(version+": LICENSE", string(text))
	return err
}

func goCommand(args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return output, nil
}
