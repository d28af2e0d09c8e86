package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/importer"
	"github.com/crd-ls/crd-ls/internal/pin"
	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/workspace/config"
)

const (
	// editorFlag makes import read an [editorState], tell of its progress in lines, and sum up in one.
	editorFlag     = "for-editor"
	progressPrefix = "progress: "
)

// An editorState is what the server knows, and the disk does not.
type editorState struct {
	Settings config.Settings
	Buffers  map[string]string
}

// childImporter runs `crd-ls import`, so that the server itself never uses the network.
type childImporter struct{ log *slog.Logger }

// Catalog implements [lsp.Importer].
func (childImporter) Catalog() string { return importer.DefaultCatalog }

// Import implements [lsp.Importer].
func (c childImporter) Import(ctx context.Context, job lsp.ImportJob) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	args := []string{"import", "--" + editorFlag}
	for _, kind := range job.Kinds {
		args = append(args, "--kind="+kind)
	}
	if len(job.Kinds) == 0 {
		args = append(args, "--auto")
	}
	state, _ := json.Marshal(editorState{job.Settings, job.Buffers}) // it is plain data
	var out strings.Builder
	child := exec.CommandContext(ctx, self, args...)
	child.Dir, child.Stdin, child.Stdout = job.Root, bytes.NewReader(state), &out
	child.Cancel, child.WaitDelay = func() error { return child.Process.Signal(os.Interrupt) }, 2*time.Second // then it is killed
	details, err := child.StderrPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return "", err
	}
	last := ""
	for lines := bufio.NewScanner(details); lines.Scan(); {
		if status, isProgress := strings.CutPrefix(lines.Text(), progressPrefix); isProgress {
			job.Progress(status)
		} else {
			last = strings.TrimPrefix(lines.Text(), "crd-ls: ")
			c.log.Info("import: " + last)
		}
	}
	if err := child.Wait(); err != nil {
		return "", errors.New(cmp.Or(strings.TrimSpace(out.String()), last, err.Error()))
	}
	return strings.TrimSpace(out.String()), nil
}

// refusalFile lies in the user's cache, as the choice is not the team's.
func refusalFile(root string) string {
	return pin.UserFolder(filepath.Join("never", pin.Hash([]byte(root))[:32]))
}

// IsRefused implements [lsp.Importer].
func (childImporter) IsRefused(root string) bool {
	_, err := os.Stat(refusalFile(root))
	return err == nil
}

// Refuse implements [lsp.Importer].
func (childImporter) Refuse(root string) error {
	if pin.CacheFolder() == "" {
		return errors.New("there is no cache folder to keep that in; set " + pin.CacheVariable)
	}
	if err := os.MkdirAll(filepath.Dir(refusalFile(root)), 0o700); err != nil {
		return err
	}
	return os.WriteFile(refusalFile(root), []byte(root+"\n"), 0o600)
}
