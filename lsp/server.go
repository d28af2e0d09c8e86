// Package lsp is the language server: protocol in, protocol out, one file for
// each feature. It knows no Kubernetes.
//
// Invariants:
//   - Messages are read on one goroutine, so edits apply in order. A request
//     takes its snapshot there, and only then lets the next message in.
//   - Nothing is written to the client while the state is locked.
//   - No message, however malformed, and no panic ends the connection.
package lsp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// Options are what the command hands to the server.
type Options struct {
	Version string
	Systems workspace.Systems
	// Flags win over the editor's settings.
	Flags config.Settings
	// Import fetches the schemas of the given kinds, or of all unknown ones, for
	// the workspace at root, and says what it did. It runs only when the user asks.
	Import func(ctx context.Context, root string, kinds []string) (string, error)
	// Importer takes the place of Import, and also makes the server offer to fetch what is missing.
	Importer Importer
	Log      *slog.Logger
}

// ErrNoShutdown is returned by [Serve] when the client leaves without a shutdown request.
var ErrNoShutdown = errors.New("the client left without shutting the server down")

type phase int

const (
	created phase = iota
	running
	shutDown
)

type server struct {
	Options
	conn jsonrpc2.Conn
	// life ends when the server shuts down, and all its goroutines with it.
	life   context.Context
	end    context.CancelFunc
	exited chan struct{}
	exit   func()
	// client is set by initialize. Only its options change later, under mu.
	client clientInfo
	// configured is closed once the editor's settings are known.
	configured chan struct{}
	published  publisher
	// cancellable has the context.CancelFunc of each piece of work that the user may stop, by its token.
	cancellable sync.Map
	// offered has the roots for which an import has been offered or run.
	offered sync.Map

	mu        sync.Mutex
	phase     phase
	folders   []string
	documents map[string]*document
	sessions  map[workspace.Root]*session
	// settings are the editor's, by folder; under "" those for no folder.
	settings map[string]config.Settings
	// questions counts those about settings, and answered is the latest whose answer applies.
	questions, answered int
	// primary is the first workspace, whose options hold for the process.
	primary        *workspace.Root
	primaryOptions schema.Options
	complaints     map[string]bool
}

// Serve speaks the Language Server Protocol on a connection until the client leaves.
func Serve(ctx context.Context, connection io.ReadWriteCloser, options Options) error {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	s := &server{
		Options: options, exited: make(chan struct{}), configured: make(chan struct{}),
		documents: map[string]*document{}, sessions: map[workspace.Root]*session{}, complaints: map[string]bool{},
	}
	s.life, s.end = context.WithCancel(ctx)
	defer s.end()
	s.exit = sync.OnceFunc(func() { close(s.exited) })
	s.conn = jsonrpc2.NewConn(newStream(connection, s.exit), jsonrpc2.WithCodec(Codec{}))
	s.conn.Go(ctx, s.handler())
	select {
	case <-s.exited:
	case <-s.conn.Done():
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != shutDown {
		return ErrNoShutdown
	}
	return nil
}
