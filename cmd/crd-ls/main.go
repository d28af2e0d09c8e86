// On Windows a junction counts as a link, or else no path through one could be resolved.
//go:debug winsymlink=0

// Command crd-ls says what a cluster would say about Kubernetes manifests, in
// the editor and in CI, with no cluster and no network.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/crd-ls/crd-ls/cmd/crd-ls/internal/report"
	"github.com/crd-ls/crd-ls/internal/worker"
)

// The exit statuses other than 0.
const (
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command that did its job and has already said what it found.
var errFindings = errors.New("there are findings")

func main() {
	worker.Main()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, syscall.EPIPE): // the reader, such as head, has had enough
		return exitFailure
	default:
		_, _ = fmt.Fprintln(stderr, "crd-ls:", report.Printable(err.Error())) // there is nowhere else to say it
		return exitFailure
	}
}

func newRootCommand() *cobra.Command {
	flags := new(settingFlags)
	root := &cobra.Command{
		Use:           "crd-ls",
		Short:         "Says what a cluster would say about Kubernetes manifests, with no cluster and no network",
		Version:       ownVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags.register(root)
	root.AddCommand(newCheckCommand(flags), newRenderCommand(flags), newCRDsCommand(flags), newImportCommand(flags), newExplainCommand(flags), newServeCommand(flags), newVersionCommand())
	serveByDefault(root, flags)
	return root
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
