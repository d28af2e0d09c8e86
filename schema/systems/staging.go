//go:build tools

// k8s.io/kubernetes requires these modules at v0.0.0. The imports keep
// `go mod tidy` from dropping the versions that go.mod pins for them.

package systems

import (
	_ "k8s.io/cli-runtime"
	_ "k8s.io/cloud-provider/names"
	_ "k8s.io/cluster-bootstrap"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib"
	_ "k8s.io/externaljwt"
	_ "k8s.io/kube-aggregator/pkg/apis/apiregistration"
	_ "k8s.io/kube-controller-manager"
	_ "k8s.io/kube-proxy"
	_ "k8s.io/kube-scheduler"
	_ "k8s.io/kubectl"
	_ "k8s.io/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/pod-security-admission"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
