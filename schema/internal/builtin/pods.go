package builtin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/crd-ls/crd-ls/internal/workload"
	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/internal/builtin/facts"
)

// onlyOfPods are the fields that have rules for a pod which its template is spared. Most workloads have none, and are validated once.
var onlyOfPods = []string{"hostNetwork", "nodeName", "resources", "hostnameOverride"}

// podWarnings says why the pods of an object that the server accepts would never start.
func (v *validator) podWarnings(object schema.Object, said []schema.Problem) (problems []schema.Problem) {
	at := workload.PodTemplate(v.gvk.GroupKind())
	makesPods := at != nil
	if !makesPods && v.gvk.Kind != "Pod" {
		return nil
	}
	spec := schema.Get[schema.Object](object, at.Child("spec")...)
	for _, list := range []string{"initContainers", "containers"} {
		for i, container := range schema.Get[[]any](spec, list) {
			if image := schema.Get[string](container, "image"); strings.ContainsAny(image, " \t\r\n") && strings.TrimSpace(image) != "" {
				problem := schema.Warningf(schema.CodePodRefused, at.Child("spec", list, i, "image"), "no pod can start with white space in its image %s", schema.Quote(image))
				problem.Suggestion = strings.Join(strings.Fields(image), "")
				problems = append(problems, problem)
			}
		}
	}
	mayDiffer := v.gvk.Kind == "StatefulSet"
	for _, field := range onlyOfPods {
		mayDiffer = mayDiffer || spec[field] != nil
	}
	if !makesPods || !mayDiffer || problems != nil {
		return problems
	}
	for _, p := range v.pod().validate(PodOf(object, schema.Get[schema.Object](object, at...))) {
		if p.Severity != schema.Error || slices.ContainsFunc(said, func(q schema.Problem) bool { return q.Path.Equal(at.Child(p.Path...)) }) {
			continue
		}
		problem := schema.Warningf(schema.CodePodRefused, at.Child(p.Path...), "this is accepted, but its pods are refused: %s", p.Message)
		if p.Path.HasPrefix("metadata", "labels", revisionLabel) {
			const longest = 63 - len("-") - revisionLength
			return []schema.Problem{schema.Warningf(schema.CodePodRefused, schema.Path{"metadata", "name"},
				"this is accepted, but its pods are refused: their label %s has the name and a hash, so the name may have at most %d characters", revisionLabel, longest)}
		}
		problem.OnKey = p.OnKey
		problems = append(problems, problem)
	}
	return problems
}

const (
	revisionLabel  = "controller-revision-hash"
	revisionLength = 10
)

func (v *validator) pod() *validator {
	i := slices.IndexFunc(facts.APIs, func(api facts.API) bool { return api.Kind == "Pod" })
	return newValidator(&facts.APIs[i], v.release)
}

// PodOf returns the pod that a workload's controller would make first.
func PodOf(owner, template schema.Object) schema.Object {
	metadata, labels, spec := schema.Object{"name": "pod"}, schema.Object{}, maps.Clone(schema.Get[schema.Object](template, "spec"))
	maps.Copy(labels, schema.Get[schema.Object](template, "metadata", "labels"))
	metadata["labels"], metadata["annotations"] = labels, schema.Get[any](template, "metadata", "annotations")
	if name := schema.Get[string](owner, "metadata", "name"); owner["kind"] == "StatefulSet" && spec != nil {
		labels[revisionLabel] = cmp.Or(name, "a") + "-" + strings.Repeat("a", revisionLength)
		volumes := slices.Clone(schema.Get[[]any](spec, "volumes"))
		for _, claim := range schema.Get[[]any](owner, "spec", "volumeClaimTemplates") {
			name := schema.Get[string](claim, "metadata", "name")
			volume := schema.Object{"name": name, "persistentVolumeClaim": schema.Object{"claimName": "a"}}
			if i := slices.IndexFunc(volumes, func(other any) bool { return schema.Get[string](other, "name") == name }); i >= 0 {
				volumes[i] = volume
			} else {
				volumes = append(volumes, volume)
			}
		}
		spec["volumes"] = volumes
	}
	if spec != nil && spec["serviceAccountName"] == nil && spec["serviceAccount"] == nil { // admission gives it one
		spec["serviceAccountName"] = "default"
	}
	return schema.Object{"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
}
