package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// settingFlags are the flags that every command shares.
type settingFlags struct {
	direct            config.Settings
	crossplaneVersion string
	unknownKinds      string
	featureGates      []string
}

func (f *settingFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.direct.Cluster.KubernetesVersion, "kubernetes-version", "", "the `release` whose built-in kinds apply, such as 1.34 (default: the newest known)")
	flags.StringSliceVar(&f.direct.Cluster.APIVersions, "api-version", nil, "an alpha or beta `GROUP/VERSION` that the cluster has switched on (repeatable)")
	flags.StringSliceVar(&f.featureGates, "feature-gate", nil, "a feature gate that the cluster sets, as `NAME=BOOL` (repeatable)")
	flags.StringArrayVar(&f.direct.Schemas, "schemas", nil, "a `path` with more CRDs, templates or JSON Schemas (repeatable)")
	flags.StringArrayVar(&f.direct.Policies, "policies", nil, "a `path` whose policies, Namespaces and parameters are in force for the whole workspace (repeatable)")
	flags.StringArrayVar(&f.direct.SkipGroups, "skip-group", nil, "a `glob` of API groups whose unknown kinds are never reported (repeatable)")
	flags.StringArrayVar(&f.direct.Exclude, "exclude", nil, "files to leave out, as a gitignore `pattern` (repeatable)")
	flags.StringVar(&f.direct.Base, "base", "", "judge objects as updates of those at the merge base of this git `revision` and HEAD")
	for name, flag := range map[string]struct {
		*choice
		usage string
	}{
		"crossplane-version":        {&choice{&f.crossplaneVersion, []string{"1", "2"}}, "the major version of Crossplane (default: what either accepts)"},
		"apply":                     {&choice{(*string)(&f.direct.Apply), []string{"create", "client-side", "server-side"}}, "how objects reach the cluster (default: as what deploys them does it)"},
		"unknown-kinds":             {&choice{&f.unknownKinds, []string{"error", "warning", "info", "ignore"}}, "severity for a kind that nothing defines (default: info)"},
		"kustomize-load-restrictor": {&choice{&f.direct.LoadRestrictor, []string{"rootOnly", "none"}}, "whether a kustomization may load files outside its folder (default: rootOnly)"},
	} {
		flags.Var(flag.choice, name, flag.usage)
		flag.complete(root, name)
	}
}

// settings returns what the flags set.
func (f *settingFlags) settings() (config.Settings, error) {
	s := f.direct
	s.Cluster.CrossplaneVersion = slices.Index([]string{"", "1", "2"}, f.crossplaneVersion)
	if severity := new(schema.Severity); severity.UnmarshalText([]byte(f.unknownKinds)) == nil {
		s.UnknownKinds = severity
	}
	s.Cluster.FeatureGates = map[string]bool{}
	for _, setting := range f.featureGates {
		gate, err := config.ParseFeatureGate(setting)
		if err != nil {
			return s, err
		}
		maps.Copy(s.Cluster.FeatureGates, gate)
	}
	for _, glob := range s.SkipGroups {
		if err := config.CheckGlob(glob); err != nil {
			return s, fmt.Errorf("--skip-group: %w", err)
		}
	}
	s.Schemas, s.Policies = slices.Clone(s.Schemas), slices.Clone(s.Policies)
	for flag, paths := range map[string][]string{"--schemas": s.Schemas, "--policies": s.Policies} {
		for i, path := range paths {
			var err error
			if path == "" {
				return s, fmt.Errorf("%s is empty; is a variable unset?", flag)
			} else if paths[i], err = filepath.Abs(path); err != nil {
				return s, fmt.Errorf("%s: %w", flag, err)
			}
		}
	}
	return s, systems.All{}.Vet(schema.Options{KubernetesVersion: s.Cluster.KubernetesVersion})
}
