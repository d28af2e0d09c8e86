package lsp

import (
	"context"
	"strings"
	"time"

	"go.lsp.dev/protocol"
)

func (s *server) notify(method string, params any) {
	// Cancelling a write would break the connection, so shutting down must not.
	if err := s.conn.Notify(context.WithoutCancel(s.life), method, params); err != nil {
		s.Log.Debug("cannot notify the client", "method", method, "error", err)
	}
}

func (s *server) show(sort protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, protocol.ShowMessageParams{Type: sort, Message: "crd-ls: " + inert(message)})
}

// answerTime is how long the server waits for the client's answer to a question.
const answerTime = 5 * time.Second

// ask is for a question whose answer is not worth waiting long for.
func (s *server) ask(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), answerTime)
	defer cancel()
	_, err := s.conn.Call(ctx, method, params, result)
	return err
}

// complain tells the user of a mistake, once. The state is locked.
func (s *server) complain(message string) {
	if !s.complaints[message] {
		s.complaints[message] = true
		go s.show(protocol.MessageTypeError, message)
	}
}

// inert keeps a message from holding a link: VS Code would make a command of one.
func inert(message string) string { return strings.ReplaceAll(message, "](", "] (") }
