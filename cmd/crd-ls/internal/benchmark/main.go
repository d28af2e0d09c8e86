//go:build linux

// Command benchmark measures crd-ls beside kubeconform and yaml-language-server,
// and prints the table of docs/performance.md. Run it from the repository:
//
//	go run ./cmd/crd-ls/internal/benchmark
//
// It needs Linux, for /proc, and npm. Everything that it makes or installs goes into one folder.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	kubeconformModule = "github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0"
	serverPackage     = "yaml-language-server@2.0.0"
	manifests         = 10_000
)

// A bench is the folder with the tools, the schemas and the workspaces.
type bench string

func (b bench) path(names ...string) string { return filepath.Join(string(b), filepath.Join(names...)) }

func main() {
	log.SetFlags(0)
	folder := flag.String("folder", "", "keep tools and workspaces in this `folder`, and use those that are there")
	parts := flag.String("parts", "check,editor,scale", "the parts of the table to measure")
	repository := flag.String("overlays", "", "also measure the overlays in this `checkout`, such as one of kubeflow/manifests; needs kubectl")
	library := flag.String("policies", "", "also measure a keystroke beside the policies in this `checkout` of gatekeeper-library")
	flux := flag.String("flux", "", "also measure the Flux repository in this `checkout`, such as one of hmcts/sds-flux-config")
	charts := flag.String("charts", "", "also measure the charts in this `checkout`, such as one of prometheus-community/helm-charts; needs helm")
	binary := flag.String("binary", "", "measure this `program`, such as an earlier release, in place of the checkout")
	flag.Parse()
	chosen := strings.Split(*parts, ",")
	for _, part := range chosen {
		if !slices.Contains([]string{"check", "editor", "scale", ""}, part) {
			log.Fatalf("there is no part %q", part)
		}
	}
	if *folder == "" {
		*folder = must(os.MkdirTemp("", "crd-ls-benchmark"))
		defer func() { orPanic(os.RemoveAll(*folder)) }()
	}
	b := bench(must(filepath.Abs(*folder)))
	b.prepare(*binary)
	fmt.Printf("%s, %d cores, %s, load %s\n\n", processor(), runtime.NumCPU(), runtime.Version(), strings.Fields(read("/proc/loadavg"))[0])
	fmt.Println("| what | peer | crd-ls | ratio |\n| --- | --- | --- | --- |")
	if slices.Contains(chosen, "check") {
		b.measureCheck()
		b.measureReleases()
	}
	if *repository != "" {
		b.measureOverlays(must(filepath.Abs(*repository)))
	}
	if *flux != "" {
		b.measureFlux(must(filepath.Abs(*flux)))
	}
	if *charts != "" {
		b.measureCharts(must(filepath.Abs(*charts)))
	}
	if slices.Contains(chosen, "editor") {
		b.measureEditor()
	}
	if *library != "" {
		b.measurePolicies(must(filepath.Abs(*library)))
	}
	if slices.Contains(chosen, "scale") {
		b.measureScale()
	}
}

// prepare builds crd-ls unless it is given, and makes whatever else is missing.
func (b bench) prepare(binary string) {
	orPanic(os.Setenv("CRD_LS_CACHE", b.path("cache")))
	orPanic(os.Setenv("GOBIN", b.path("bin")))
	if binary == "" {
		output("go", "build", "-o", b.path("bin", "crd-ls"), "github.com/crd-ls/crd-ls/cmd/crd-ls")
	} else {
		output("install", "-D", binary, b.path("bin", "crd-ls"))
	}
	b.once("bin/kubeconform", func(string) { output("go", "install", kubeconformModule) })
	b.once("npm", func(folder string) { output("npm", "install", "--ignore-scripts", "--prefix", folder, serverPackage) })
	b.once("workspace", func(folder string) { generate(folder, manifests) })
	b.once("schemas", func(folder string) {
		writeBuiltInSchemas(folder)
		output(b.path("bin", "crd-ls"), "crds", "--format", "jsonschema", "--output-dir", folder, b.path("workspace"))
	})
}

// once makes a file or folder unless it is there, and returns its path.
func (b bench) once(name string, create func(path string)) string {
	if done := b.path(name) + ".done"; !exists(done) { // an interrupted run leaves half of it
		log.Println("making", b.path(name))
		orPanic(os.RemoveAll(b.path(name)))
		create(b.path(name))
		write(done, "")
	}
	return b.path(name)
}

func output(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	return strings.TrimSpace(string(must(command.Output())))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(path, content string) {
	orPanic(os.MkdirAll(filepath.Dir(path), 0o755))
	orPanic(os.WriteFile(path, []byte(content), 0o644))
}

func orPanic(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	orPanic(err)
	return value
}
