// Package workload knows the built-in kinds whose controllers make pods.
package workload

import "github.com/crd-ls/crd-ls/schema"

var podTemplates = map[string]schema.Path{
	"ReplicationController": {"spec", "template"}, "Deployment.apps": {"spec", "template"}, "ReplicaSet.apps": {"spec", "template"},
	"DaemonSet.apps": {"spec", "template"}, "StatefulSet.apps": {"spec", "template"}, "Job.batch": {"spec", "template"},
	"CronJob.batch": {"spec", "jobTemplate", "spec", "template"},
}

// PodTemplate returns where objects of a kind have the template of their pods, or nil.
func PodTemplate(kind schema.GroupKind) schema.Path { return podTemplates[kind.String()] }
