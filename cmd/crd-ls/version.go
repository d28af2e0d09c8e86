package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the release build, with -ldflags "-X main.version=…".
var version string

func ownVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}

// linkedSystems are the modules whose code gives the verdicts.
var linkedSystems = []struct{ name, module string }{
	{"Kubernetes", "k8s.io/kubernetes"},
	{"Gatekeeper", "github.com/open-policy-agent/gatekeeper/v3"},
	{"OPA", "github.com/open-policy-agent/opa"},
	{"Crossplane", "github.com/crossplane/crossplane/apis/v2"},
	{"kro", "github.com/kubernetes-sigs/kro"},
	{"kustomize", "sigs.k8s.io/kustomize/api"},
	{"Helm", "helm.sh/helm/v4"},
	{"Flux envsubst", "github.com/fluxcd/pkg/envsubst"},
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of crd-ls and of the systems whose verdicts it gives",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			lines := "crd-ls " + ownVersion() + "\n"
			linked := map[string]string{}
			if info, ok := debug.ReadBuildInfo(); ok {
				for _, module := range info.Deps {
					linked[module.Path] = module.Version
				}
			}
			for _, system := range linkedSystems {
				if version, ok := linked[system.module]; ok {
					lines += fmt.Sprintf("  %-13s %s\n", system.name, version)
				}
			}
			_, err := fmt.Fprint(command.OutOrStdout(), lines)
			return err
		},
	}
}
