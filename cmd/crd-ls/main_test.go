package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/cache"
	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// asCommand makes the test binary act as crd-ls. A process can emulate only
// one Kubernetes release, so tests that choose one need a process of their own.
const asCommand = "CRD_LS_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	worker.Main()
	if os.Getenv(asCommand) != "" {
		main()
	}
	if err := os.Setenv(cache.FolderVariable, cache.Off); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func childCommand(t *testing.T, folder string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.Command(self, args...)
	child.Dir, child.Env, child.Stderr = folder, append(os.Environ(), asCommand+"=1"), os.Stderr
	return child
}

// startEditor opens a folder with a server that must have ended cleanly when the test does.
func startEditor(t *testing.T, folder, capabilities string) *lsptest.Editor {
	t.Helper()
	server := childCommand(t, folder, "serve", "--stdio")
	editor := lsptest.Connect(t, lsptest.Start(t, server))
	t.Cleanup(func() {
		editor.Shutdown()
		if err := server.Wait(); err != nil {
			t.Errorf("the server ended with %v", err)
		}
	})
	editor.Initialize(capabilities, folder)
	return editor
}
