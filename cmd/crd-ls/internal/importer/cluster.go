package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // kubeconfigs may name an auth provider
	"k8s.io/client-go/tools/clientcmd"
)

// pageSize is small because a single CRD can be a megabyte.
const pageSize = 50

// FromCluster imports a cluster's CRDs. Empty arguments mean what they mean to kubectl.
func (im *Importer) FromCluster(ctx context.Context, kubeconfig, contextName string) error {
	client, source, err := im.connect(kubeconfig, contextName)
	if err != nil {
		return err
	}
	options := metav1.ListOptions{Limit: pageSize}
	for read := 0; ; {
		im.report("%s: %d CRDs", source, read)
		page, err := client.List(ctx, options)
		if err != nil {
			return fmt.Errorf("cannot list the CRDs of %s: %w", source, im.explain(err))
		}
		for _, crd := range page.Items {
			if err := im.addCRD(crd.Object, source); err != nil {
				return err
			}
		}
		read += len(page.Items)
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}

func (im *Importer) connect(kubeconfig, contextName string) (client dynamic.ResourceInterface, source string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = kubeconfig, nil
	file, err := rules.Load()
	if err != nil {
		return nil, "", fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	// Unlike kubectl, it never falls back on localhost or on the cluster that it runs in.
	if contextName = cmp.Or(contextName, file.CurrentContext); contextName == "" {
		return nil, "", errors.New("no cluster is chosen; pass --kubeconfig or --context, name a file or a URL, or use --missing")
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, contextName, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("cannot use the context %q: %w", contextName, err)
	}
	config.Timeout, config.UserAgent = im.Timeout, userAgent
	config.QPS = -1 // pages are asked for one at a time
	clients, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, "", err
	}
	return clients.Resource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")), "cluster " + contextName, nil
}
