package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/internal/bug"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/config"
)

const section = "crd-ls"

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
	s.questions++
	q := question{s.questions, append(slices.Clone(s.folders), ""), s.client.options}
	s.mu.Unlock()
	if !s.client.configuration {
		s.setSettings(q, nil)
		return
	}
	go bug.Shield(func() { // the answer can only be read once this message is done
		// A busy editor must not hold up the work, and its settings still count when they come.
		impatient := time.AfterFunc(answerTime, func() { s.startWithoutSettings(q) })
		answers := s.askSettings(q.folders)
		impatient.Stop()
		s.setSettings(q, answers)
	})
}

// A question is one attempt to learn the editor's settings.
type question struct {
	number  int
	folders []string
	// unasked are the settings for a folder that the answer has none for.
	unasked any
}

func (s *server) startWithoutSettings(q question) {
	q.number = 0 // any answer takes its place
	s.setSettings(q, nil)
}

// askSettings returns the client's answer for each folder, however long that takes.
func (s *server) askSettings(folders []string) (answers []any) {
	var params protocol.ConfigurationParams
	for _, folder := range folders {
		item := protocol.ConfigurationItem{Section: new(section)}
		if folder != "" {
			item.ScopeURI = new(uri.File(folder))
		}
		params.Items = append(params.Items, item)
	}
	if _, err := s.conn.Call(context.WithoutCancel(s.life), protocol.MethodWorkspaceConfiguration, params, &answers); err != nil {
		s.Log.Warn("the client gave no settings", "error", err)
	}
	return answers
}

// setSettings applies the answers to a question, unless a later one has been answered.
func (s *server) setSettings(q question, answers []any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if q.number < s.answered {
		return
	}
	s.answered = q.number
	if s.settings == nil {
		close(s.configured)
	}
	s.settings = map[string]config.Settings{}
	for i, folder := range q.folders {
		given := schema.Get[schema.Object](answers, i)
		if len(given) == 0 {
			given, _ = q.unasked.(schema.Object)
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
