// Package config holds the settings that flags, editors and .crd-ls.yaml give.
//
// Invariant: the zero value of a setting means "not set", so layers can be merged.
package config

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace/internal/files"
)

const (
	// FileName is the settings file at the root of a workspace.
	FileName = ".crd-ls.yaml"
	// SchemaFolder is where imported schemas are kept, relative to that root.
	SchemaFolder = ".crd-ls/schemas"
)

// Settings say what to check and how gravely to report it.
type Settings struct {
	Cluster schema.Options
	// Schemas are absolute, or relative to the workspace's root.
	Schemas []string
	Exclude []string
	Policy
	Overrides []Override
	// DiagnosticsScope is "workspace" or "open".
	DiagnosticsScope string
	// LoadRestrictor is kustomize's: "rootOnly" or "none".
	LoadRestrictor string
	// Baseline is the file of the findings to leave out: absolute, or relative to the workspace's root.
	Baseline string
	// Placeholders are regular expressions for a team's own.
	Placeholders []string
	// HelmValues are more renderings of charts.
	HelmValues []HelmValues
	// Catalog is where import looks for kinds: a URL, or a folder that is absolute or relative to the workspace's root.
	Catalog string
	// Apply is how objects reach the cluster. Unset, that is as what deploys them does it.
	Apply schema.Mode
	// Base is a git revision. Objects are updates of those at its merge base with HEAD.
	Base string
	// Policies are the files and folders whose policies, Namespaces and parameters are in force for the whole workspace.
	// They are absolute, or relative to its root.
	Policies []string
}

// HelmValues is one rendering of a chart. Paths are absolute, or relative to the workspace's root.
type HelmValues struct {
	// Chart is a folder, and Files are laid over its values in order.
	Chart string
	Files []string
}

// A Policy changes how findings are reported, never what is found.
type Policy struct {
	UnknownKinds *schema.Severity
	SkipGroups   []string
	Severities   map[schema.Code]schema.Severity
}

// An Override gives some paths a policy of their own.
type Override struct {
	// Paths are in gitignore syntax.
	Paths []string
	Policy
}

// Under returns s with stronger laid over it. Lists add up.
func (s Settings) Under(stronger Settings) Settings {
	return Settings{
		Cluster: schema.Options{
			KubernetesVersion: cmp.Or(stronger.Cluster.KubernetesVersion, s.Cluster.KubernetesVersion),
			CrossplaneVersion: cmp.Or(stronger.Cluster.CrossplaneVersion, s.Cluster.CrossplaneVersion),
			APIVersions:       slices.Concat(s.Cluster.APIVersions, stronger.Cluster.APIVersions),
			FeatureGates:      merged(s.Cluster.FeatureGates, stronger.Cluster.FeatureGates),
		},
		Schemas:          slices.Concat(s.Schemas, stronger.Schemas),
		Exclude:          slices.Concat(s.Exclude, stronger.Exclude),
		Policy:           s.under(stronger.Policy),
		Overrides:        slices.Concat(s.Overrides, stronger.Overrides),
		DiagnosticsScope: cmp.Or(stronger.DiagnosticsScope, s.DiagnosticsScope),
		LoadRestrictor:   cmp.Or(stronger.LoadRestrictor, s.LoadRestrictor),
		Baseline:         cmp.Or(stronger.Baseline, s.Baseline),
		Placeholders:     slices.Concat(s.Placeholders, stronger.Placeholders),
		HelmValues:       slices.Concat(s.HelmValues, stronger.HelmValues),
		Catalog:          cmp.Or(stronger.Catalog, s.Catalog),
		Apply:            cmp.Or(stronger.Apply, s.Apply),
		Base:             cmp.Or(stronger.Base, s.Base),
		Policies:         slices.Concat(s.Policies, stronger.Policies),
	}
}

func (p Policy) under(stronger Policy) Policy {
	return Policy{
		UnknownKinds: cmp.Or(stronger.UnknownKinds, p.UnknownKinds),
		SkipGroups:   slices.Concat(p.SkipGroups, stronger.SkipGroups),
		Severities:   merged(p.Severities, stronger.Severities),
	}
}

func merged[K comparable, V any](weaker, stronger map[K]V) map[K]V {
	if len(weaker) == 0 {
		return stronger
	}
	all := maps.Clone(weaker)
	maps.Copy(all, stronger)
	return all
}

// PolicyFor returns the policy for a slash-separated path below the workspace's
// root. An override is about its paths in particular, so it wins over every
// general setting, and a later one over an earlier.
func (s Settings) PolicyFor(relative string) Policy {
	policy := s.Policy
	for _, override := range s.Overrides {
		if files.ParsePatterns(override.Paths).Match(strings.Split(relative, "/"), false) {
			policy = policy.under(override.Policy)
		}
	}
	return policy
}

// Severity returns how gravely to report a finding. The group is that of an unknown kind.
func (p Policy) Severity(code schema.Code, group string, found schema.Severity) schema.Severity {
	if code == schema.CodeUnknownKind {
		if p.Skips(group) {
			return schema.Ignore
		}
		if p.UnknownKinds != nil {
			return *p.UnknownKinds
		}
	}
	if severity, ok := p.Severities[code]; ok {
		return severity
	}
	return found
}

// Skips reports whether a group's unknown kinds are never reported.
func (p Policy) Skips(group string) bool {
	return slices.ContainsFunc(p.SkipGroups, func(glob string) bool {
		matched, _ := path.Match(glob, group) // CheckGlob has refused bad ones
		return matched
	})
}
