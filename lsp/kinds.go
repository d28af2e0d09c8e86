package lsp

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/internal/yamlout"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/analysis"
)

// These requests are crd-ls's own; docs/protocol.md describes them.

type kindsResult struct {
	KubernetesVersion string        `json:"kubernetesVersion"`
	Kinds             []definedKind `json:"kinds"`
}

type definedKind struct {
	Group     string            `json:"group"`
	Kind      string            `json:"kind"`
	Versions  []string          `json:"versions"`
	System    string            `json:"system"`
	Location  protocol.Location `json:"location"`
	Error     string            `json:"error,omitzero"`
	Instances []instance        `json:"instances"`
}

type instance struct {
	Name     string            `json:"name"`
	Location protocol.Location `json:"location"`
	Failing  bool              `json:"failing"`
}

func (s *server) kinds(r request, _ *none) (any, error) {
	r.release()
	sessions, err := s.allSessions(r)
	result := kindsResult{Kinds: []definedKind{}}
	for _, ses := range sessions {
		snapshot := ses.Snapshot()
		result.KubernetesVersion = snapshot.Registry().Release
		members, _ := analysis.Partition(snapshot, []string{ses.root.Folder})
		for _, p := range s.census(r, ses, snapshot, members...) {
			for i, claim := range p.Claims {
				kind := definedKind{Group: claim.Group, Kind: claim.Kind, Versions: claim.Versions, System: p.System, Location: locationOf(p.Location)}
				kind.Instances = each(p.Instances[i], func(i analysis.Instance) instance { return instance{i.Name, locationOf(i.Location), i.Failing} })
				if p.Err != nil {
					kind.Error = p.Err.Error()
				}
				result.Kinds = append(result.Kinds, kind)
			}
		}
	}
	return result, err
}

type knownKind struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	System     string `json:"system"`
	Derived    bool   `json:"derived"`
}

func (s *server) knownKinds(r request, _ *none) (any, error) {
	r.release()
	sessions, err := s.allSessions(r)
	var derived, others []knownKind
	for _, ses := range sessions {
		for _, l := range analysis.KnownKinds(ses.Snapshot()) {
			list := &others
			if l.Derived {
				list = &derived
			}
			if kind := (knownKind{l.GroupVersion().String(), l.Kind, l.System, l.Derived}); !slices.Contains(*list, kind) {
				*list = append(*list, kind)
			}
		}
	}
	return slices.Concat(derived, others), err
}

type kindParams struct {
	URI        uri.URI `json:"uri"`
	APIVersion string  `json:"apiVersion"`
	Kind       string  `json:"kind"`
}

func (s *server) skeleton(r request, params *kindParams) (any, error) {
	sessions, err := s.sessionsAbout(r, params.URI)
	if err != nil {
		return nil, err
	}
	for _, ses := range sessions {
		from := filepath.Join(ses.root.Folder, "new.yaml")
		if params.URI.IsFile() {
			from = pathOf(params.URI)
		}
		if snippet := analysis.Skeleton(ses.Snapshot(), from, schema.ParseGVK(params.APIVersion, params.Kind)); snippet != "" {
			return map[string]string{"snippet": snippet}, nil
		}
	}
	return nil, failed(fmt.Errorf("nothing defines %s in %s", params.Kind, params.APIVersion))
}

func (s *server) derivedCRD(r request, params *kindParams) (any, error) {
	q := s.query(r, params.URI)
	if q == nil {
		return nil, failed(errors.New("this file is in no workspace"))
	}
	var documents []string
	for _, d := range analysis.Derive(r, q.Snapshot, q.file) {
		if params.Kind != "" && len(d.Claims) > 0 && !slices.ContainsFunc(d.Claims, func(c schema.Claim) bool { return c.Kind == params.Kind }) {
			continue
		}
		if d.Err != nil {
			cause := strings.Join(strings.Fields(d.Err.Error()), " ")
			documents = append(documents, fmt.Sprintf("# The template on line %d gives no CRD: %s\n", d.Range.Start.Line+1, cause))
		}
		for _, definition := range d.Definitions {
			encoded, err := yamlout.Marshal(analysis.Manifest(definition.CRD))
			if err != nil {
				return nil, failed(err)
			}
			documents = append(documents, string(encoded))
		}
	}
	if len(documents) == 0 {
		documents = []string{"# This file has no such template.\n"}
	}
	return map[string]string{"text": strings.Join(documents, "---\n")}, nil
}
