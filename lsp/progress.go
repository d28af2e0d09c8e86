package lsp

import (
	"context"
	"crypto/rand"

	"go.lsp.dev/protocol"
)

// beginProgress shows that work is under way, until end is called or ctx ends.
func (s *server) beginProgress(ctx context.Context, title string) (end func()) {
	ctx, end = context.WithCancel(ctx)
	if !s.client.progress {
		return end
	}
	go func() {
		token := protocol.String(rand.Text())
		if s.ask(protocol.MethodWindowWorkDoneProgressCreate, protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
			return
		}
		s.notify(protocol.MethodProgress, protocol.ProgressParams{Token: token, Value: anyOf(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "crd-ls: " + title})})
		<-ctx.Done()
		s.notify(protocol.MethodProgress, protocol.ProgressParams{Token: token, Value: anyOf(protocol.WorkDoneProgressEnd{Kind: "end"})})
	}()
	return end
}
