package native

import (
	"cmp"
	"maps"

	"github.com/crd-ls/crd-ls/internal/workload"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/admission/request"
	"github.com/crd-ls/crd-ls/schema/internal/builtin"
)

// MadeBy returns the request with which a workload's controller creates a pod, or a CronJob's a Job. It is nil for other objects.
func MadeBy(r *request.Request) *request.Request {
	kind, name := schema.GVKOf(r.Object), schema.Get[string](r.Object, request.NamePath...)
	at := workload.PodTemplate(kind.GroupKind())
	if at == nil {
		return nil
	}
	made, plural, suffix := builtin.PodOf(r.Object, schema.Get[schema.Object](r.Object, at...)), "pods", "xxxxx"
	metadata := made["metadata"].(schema.Object)
	switch kind.Kind {
	case "CronJob":
		at, plural, suffix, metadata = schema.Path{"spec", "jobTemplate"}, "jobs", "29000000", schema.Object{}
		maps.Copy(metadata, schema.Get[schema.Object](r.Object, at.Child("metadata")...))
		made = schema.Object{"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": schema.Get[any](r.Object, at.Child("spec")...)}
	case "StatefulSet":
		suffix = "0"
	}
	metadata["name"], metadata["generateName"], metadata["namespace"] = name+"-"+suffix, name+"-", schema.Get[string](r.Object, request.NamespacePath...)
	metadata["ownerReferences"] = []any{schema.Object{
		"apiVersion": kind.GroupVersion().String(), "kind": cmp.Or(map[string]string{"Deployment": "ReplicaSet"}[kind.Kind], kind.Kind),
		"name": name, "uid": schema.Get[string](r.Object, "metadata", "uid"), "controller": true, "blockOwnerDeletion": true,
	}}
	inner := r.Inner(at, made).WithUnknown(setByController[kind.Kind]...)
	inner.Plural, inner.IsMade = plural, true
	return inner
}

func label(name string) schema.Path { return request.LabelsPath.Child(name) }

// setByController are the fields of its pods that a controller fills in.
var setByController = map[string][]schema.Path{
	"Deployment": {label("pod-template-hash")},
	"DaemonSet":  {label("controller-revision-hash"), label("pod-template-generation"), {"spec", "tolerations"}, {"spec", "affinity"}},
	"Job":        {label("batch.kubernetes.io/job-completion-index"), {"metadata", "annotations", "batch.kubernetes.io/job-completion-index"}, {"metadata", "finalizers"}},
	"StatefulSet": {
		label("controller-revision-hash"), label("statefulset.kubernetes.io/pod-name"), label("apps.kubernetes.io/pod-index"),
		{"spec", "hostname"}, {"spec", "subdomain"}, {"spec", "volumes", schema.Any, "persistentVolumeClaim", "claimName"},
	},
}
