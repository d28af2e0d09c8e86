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

	"github.com/crd-ls/crd-ls/internal/workload"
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
	r.Unknown = append(slices.Clip(r.Unknown), schema.Path{"metadata", "managedFields"})
	for _, at := range setByCluster[schema.GVKOf(r.Object).GroupKind().String()] {
		if schema.Get[any](r.Object, at...) == nil {
			r.Unknown = append(r.Unknown, at)
		}
	}
	return r
}

// setByCluster are the fields that the server may fill in from what the cluster has.
var setByCluster = map[string][]schema.Path{
	"Pod":                       {{"spec", "priority"}, {"spec", "imagePullSecrets"}, {"spec", "overhead"}},
	"Service":                   {{"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"spec", "ipFamilies"}, {"spec", "ipFamilyPolicy"}, {"spec", "ports", 0, "nodePort"}},
	"PersistentVolumeClaim":     {{"spec", "storageClassName"}},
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
	if isMounted {
		spec.Volumes = append(spec.Volumes, core.Volume{Name: mount.Name, VolumeSource: core.VolumeSource{Projected: serviceaccount.TokenVolumeSource()}})
	}
}

// PodOf returns the request with which a workload's controller creates a pod, or nil.
func PodOf(r *request.Request) *request.Request {
	kind := schema.GVKOf(r.Object)
	at := workload.PodTemplate(kind.GroupKind())
	if at == nil {
		return nil
	}
	pod, name := builtin.PodOf(r.Object, schema.Get[schema.Object](r.Object, at...)), schema.Get[string](r.Object, request.NamePath...)
	owner := schema.Object{
		"apiVersion": kind.GroupVersion().String(), "kind": cmp.Or(map[string]string{"Deployment": "ReplicaSet", "CronJob": "Job"}[kind.Kind], kind.Kind),
		"name": name, "uid": schema.Get[string](r.Object, "metadata", "uid"), "controller": true, "blockOwnerDeletion": true,
	}
	metadata := pod["metadata"].(schema.Object)
	metadata["name"], metadata["generateName"], metadata["ownerReferences"] = name+"-xxxxx", name+"-", []any{owner}
	metadata["namespace"] = schema.Get[string](r.Object, request.NamespacePath...)
	inner := r.Inner(at, pod)
	inner.Plural, inner.OfPods = "pods", true
	for _, label := range controllerLabels {
		inner.Unknown = append(inner.Unknown, request.LabelsPath.Child(label))
	}
	if kind.Kind == "DaemonSet" { // its controller adds to both
		inner.Unknown = append(inner.Unknown, schema.Path{"spec", "tolerations"}, schema.Path{"spec", "affinity"})
	}
	return inner
}

// controllerLabels are those that controllers give their pods.
var controllerLabels = []string{"pod-template-hash", "controller-revision-hash", "statefulset.kubernetes.io/pod-name", "batch.kubernetes.io/job-name", "job-name"}
