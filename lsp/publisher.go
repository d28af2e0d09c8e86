package lsp

import (
	"context"
	"reflect"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// A publisher knows which diagnostics the client shows, and sends only changes.
// It sends nothing for cancelled work, so newer findings are never overwritten.
type publisher struct {
	mu    sync.Mutex
	shown map[string]publication
}

type publication struct {
	owner    workspace.Root
	version  protocol.Optional[int32]
	findings []analysis.Finding
}

func (p *publisher) publish(ctx context.Context, s *server, owner workspace.Root, f *workspace.File, findings []analysis.Finding) {
	next := publication{owner: owner, findings: findings}
	if f.Open {
		next.version = protocol.NewOptional(f.Version)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if shown, ok := p.shown[f.Path]; ctx.Err() != nil || ok && reflect.DeepEqual(shown, next) {
		return
	}
	if p.shown == nil {
		p.shown = map[string]publication{}
	}
	p.shown[f.Path] = next
	next.send(s, f.Path)
}

// retractBut clears a workspace's diagnostics in all files but the current ones.
func (p *publisher) retractBut(ctx context.Context, s *server, owner workspace.Root, current map[string]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for path, shown := range p.shown {
		if shown.owner == owner && !current[path] && ctx.Err() == nil {
			delete(p.shown, path)
			publication{}.send(s, path)
		}
	}
}

// retract clears the diagnostics of a workspace that is no longer served.
func (p *publisher) retract(s *server, owner workspace.Root) {
	p.retractBut(s.life, s, owner, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	if ses := s.sessions[owner]; ses != nil { // it has come back meanwhile
		ses.changed()
	}
}

func (p publication) send(s *server, path string) {
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, protocol.PublishDiagnosticsParams{
		URI: uriOf(path), Version: p.version, Diagnostics: each(p.findings, s.diagnosticOf),
	})
}
