package lsp

import (
	"bytes"
	"context"
	"io"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Codec encodes the protocol's types, whose unions encoding/json cannot.
type Codec struct{}

// Marshal implements [jsonrpc2.Codec].
func (Codec) Marshal(value any) ([]byte, error) { return protocol.Marshal(value) }

// Unmarshal implements [jsonrpc2.Codec].
func (Codec) Unmarshal(data []byte, into any) error { return protocol.Unmarshal(data, into) }

type framer interface {
	ReadFrame(context.Context) ([]byte, int64, error)
}

// A tolerantStream answers a message that it cannot decode and reads on, where the stock one hangs up.
type tolerantStream struct {
	jsonrpc2.Stream
	ended func()
}

func newStream(connection io.ReadWriteCloser, ended func()) jsonrpc2.Stream {
	return tolerantStream{jsonrpc2.NewStream(watchedOutput{connection, ended}), ended}
}

// A watchedOutput notices a client that no longer listens, even if its own output stays open.
type watchedOutput struct {
	io.ReadWriteCloser
	ended func()
}

func (o watchedOutput) Write(data []byte) (int, error) {
	n, err := o.ReadWriteCloser.Write(data)
	if err != nil {
		o.ended()
	}
	return n, err
}

func (s tolerantStream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		frame, size, err := s.Stream.(framer).ReadFrame(ctx)
		if err != nil {
			s.ended()
			return nil, size, err
		}
		// A message points into its frame, which the next read overwrites.
		if message, err := jsonrpc2.DecodeMessage(bytes.Clone(frame)); err == nil {
			return message, size, nil
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.ErrParse)); err != nil {
			return nil, size, err
		}
	}
}
