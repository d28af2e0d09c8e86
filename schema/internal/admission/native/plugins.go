package native

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/defaulttolerationseconds"
	"k8s.io/kubernetes/plugin/pkg/admission/serviceaccount"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// Received returns a request after the server's defaults and the plugins that every cluster has.
// Whether a pod gets a token may be up to its ServiceAccount, so the caller tries both.
func Received(r *request.Request, mountsToken bool) *request.Request {
	r = r.With(builtin.Changed(r.Object, func(object runtime.Object) {
		if pod, ok := object.(*core.Pod); ok {
			admitPod(pod, mountsToken)
		}
	}))
	unknown := []schema.Path{{"metadata", "managedFields"}}
	if r.Old != nil { // it has lived in the cluster
		unknown = append(unknown, schema.Path{"status"}, schema.Path{"metadata", "generation"}, schema.Path{"metadata", "resourceVersion"}, schema.Path{"metadata", "finalizers"})
	} else if !builtin.IsBuiltIn(schema.GVKOf(r.Object)) && r.Object["status"] != nil { // its CRD may have the server drop it
		unknown = append(unknown, schema.Path{"status"})
	}
	if r.Is("Pod") && schema.Get[any](r.Object, "spec", "runtimeClassName") != nil {
		unknown = append(unknown, schema.Path{"spec", "nodeSelector"}, schema.Path{"spec", "tolerations"}, schema.Path{"spec", "overhead"})
	}
	filled := setByCluster[schema.GVKOf(r.Object).GroupKind().String()]
	for i := range schema.Get[[]any](r.Object, "spec", "ports") {
		if r.Is("Service") && schema.Get[string](r.Object, "spec", "type") != "ClusterIP" {
			filled = append(slices.Clip(filled), schema.Path{"spec", "ports", i, "nodePort"})
		}
	}
	if r.Is("Service") && schema.Get[string](r.Object, "spec", "externalTrafficPolicy") == "Local" {
		filled = append(slices.Clip(filled), schema.Path{"spec", "healthCheckNodePort"})
	}
	for _, at := range filled {
		if schema.Get[any](r.Object, at...) == nil {
			unknown = append(unknown, at)
		}
	}
	return r.WithUnknown(unknown...)
}

// setByCluster are the fields that the server may fill in from what the cluster has.
var setByCluster = map[string][]schema.Path{
	"Pod":                       {{"spec", "priority"}, {"spec", "imagePullSecrets"}},
	"Service":                   {{"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"spec", "ipFamilies"}, {"spec", "ipFamilyPolicy"}},
	"PersistentVolumeClaim":     {{"spec", "storageClassName"}, {"metadata", "finalizers"}},
	"Ingress.networking.k8s.io": {{"spec", "ingressClassName"}},
}

func admitPod(pod *core.Pod, mountsToken bool) {
	pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, serviceaccount.DefaultServiceAccountName)
	if *cmp.Or(pod.Spec.AutomountServiceAccountToken, &mountsToken) {
		mountToken(&pod.Spec)
	}
	if pod.Spec.PriorityClassName == "" {
		pod.Spec.Priority, pod.Spec.PreemptionPolicy = cmp.Or(pod.Spec.Priority, new(int32)), cmp.Or(pod.Spec.PreemptionPolicy, new(core.PreemptLowerPriority))
	}
	attributes := admission.NewAttributesRecord(pod, nil, core.Kind("Pod").WithVersion("v1"), "", "", core.Resource("pods").WithVersion("v1"), "", admission.Create, &metav1.CreateOptions{}, false, nil)
	_ = defaulttolerationseconds.NewDefaultTolerationSeconds().Admit(context.Background(), attributes, nil) // it fails only on what is no pod
}

// mountToken does what the ServiceAccount plugin does, which needs a cluster.
func mountToken(spec *core.PodSpec) {
	mount := core.VolumeMount{Name: serviceaccount.ServiceAccountVolumeName + "-xxxxx", ReadOnly: true, MountPath: serviceaccount.DefaultAPITokenMountPath}
	isMounted := false
	for _, containers := range [][]core.Container{spec.InitContainers, spec.Containers} {
		for i, container := range containers {
			if !slices.ContainsFunc(container.VolumeMounts, func(m core.VolumeMount) bool { return m.MountPath == mount.MountPath }) {
				containers[i].VolumeMounts, isMounted = append(container.VolumeMounts, mount), true
			}
		}
	}
	if isMounted && !slices.ContainsFunc(spec.Volumes, func(v core.Volume) bool { return v.Name == mount.Name }) {
		spec.Volumes = append(spec.Volumes, core.Volume{Name: mount.Name, VolumeSource: core.VolumeSource{Projected: serviceaccount.TokenVolumeSource()}})
	}
}
