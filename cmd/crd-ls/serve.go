package main

import (
	"errors"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/heap"
	"github.com/crd-ls/crd-ls/lsp"
	"github.com/crd-ls/crd-ls/schema/systems"
)

func newServeCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return serve(command, flags) },
	}
	acceptStdio(command)
	return command
}

// serveByDefault makes the bare command the server, unless a person is typing.
func serveByDefault(root *cobra.Command, flags *settingFlags) {
	acceptStdio(root)
	root.RunE = func(command *cobra.Command, _ []string) error {
		if isTerminal(command.InOrStdin()) {
			return command.Help()
		}
		return serve(command, flags)
	}
}

func acceptStdio(command *cobra.Command) {
	command.Flags().Bool("stdio", false, "accepted for editors that pass it; there is no other transport")
}

// streams are standard input and output as one connection.
type streams struct {
	io.Reader
	io.Writer
}

// unclosed is a connection that the process closes by ending.
type unclosed struct{ io.ReadWriter }

func (unclosed) Close() error { return nil }

func serve(command *cobra.Command, flags *settingFlags) error {
	settings, err := flags.settings()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
	connection := heap.CollectInPauses(streams{command.InOrStdin(), command.OutOrStdout()})
	err = lsp.Serve(command.Context(), unclosed{connection}, lsp.Options{
		Version:  ownVersion(),
		Systems:  systems.All{},
		Flags:    settings,
		Importer: childImporter{log},
		Log:      log,
	})
	if errors.Is(err, lsp.ErrNoShutdown) {
		return errFindings // the protocol asks for status 1, and nobody is left to read more
	}
	return err
}
