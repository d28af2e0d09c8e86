package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

const section = "crd-ls"

// answerTime is how long the server waits for the client's answer to a question.
const answerTime = 5 * time.Second

func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) {
	var all any
	_ = json.Unmarshal(params.Settings, &all) // most clients send none, and expect to be asked
	s.configure(schema.Get[any](all, section))
}

// configure learns the editor's settings and applies them. pushed are those that came unasked.
func (s *server) configure(pushed any) {
	s.mu.Lock()
	if pushed != nil {
		s.client.options = pushed
	}
	s.mu.Unlock()
	apply := func() {
		s.configuring.Lock()
		defer s.configuring.Unlock()
		s.mu.Lock()
		folders, unasked := append(slices.Clone(s.folders), ""), s.client.options
		s.mu.Unlock()
		s.setSettings(folders, s.askSettings(folders), unasked)
	}
	if s.client.configuration {
		go s.guard(apply) // the answer can only be read once this message is done
	} else {
		apply()
	}
}

// askSettings returns the client's answer for each folder, or nil.
func (s *server) askSettings(folders []string) []any {
	answers := make([]any, len(folders))
	if !s.client.configuration {
		return answers
	}
	var params protocol.ConfigurationParams
	for _, folder := range folders {
		item := protocol.ConfigurationItem{Section: new(section)}
		if folder != "" {
			item.ScopeURI = new(uri.File(folder))
		}
		params.Items = append(params.Items, item)
	}
	var got []any
	if err := s.ask(protocol.MethodWorkspaceConfiguration, params, &got); err != nil {
		s.Log.Warn("the client gave no settings", "error", err)
	}
	copy(answers, got)
	return answers
}

func (s *server) ask(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), answerTime)
	defer cancel()
	_, err := s.conn.Call(ctx, method, params, result)
	return err
}

func (s *server) setSettings(folders []string, answers []any, unasked any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings == nil {
		close(s.configured)
	}
	s.settings = map[string]config.Settings{}
	for i, folder := range folders {
		given, _ := answers[i].(schema.Object)
		if len(given) == 0 {
			given, _ = unasked.(schema.Object)
		}
		if nested, ok := given[section].(schema.Object); ok {
			given = nested
		}
		// The section also holds the client's own settings, such as the path of the server.
		given = maps.Clone(given)
		maps.DeleteFunc(given, func(key string, _ any) bool { return config.Fields().Child(key) == nil })
		encoded, _ := json.Marshal(given) // it came from JSON
		settings, mistakes := config.Parse(string(encoded), s.Systems.Vet)
		for _, mistake := range mistakes {
			s.complain("in the editor's settings, " + mistake.Message)
		}
		s.settings[folder] = settings
	}
	s.reconcile()
}

// complain tells the user of a mistake, once. The state is locked.
func (s *server) complain(message string) {
	if !s.complaints[message] {
		s.complaints[message] = true
		go s.show(protocol.MessageTypeError, message)
	}
}
