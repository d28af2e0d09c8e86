package lsp_test

import (
	"testing"

	"github.com/crd-ls/crd-ls/internal/worker"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}
