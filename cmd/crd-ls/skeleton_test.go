package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/schema/systems"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/analysis"
	"github.com/crd-ls/crd-ls/workspace/config"
)

var everydayKinds = strings.Fields(`Deployment StatefulSet DaemonSet ReplicaSet Job CronJob Pod Service Ingress NetworkPolicy
	ConfigMap Secret Namespace ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding PersistentVolumeClaim
	PersistentVolume StorageClass HorizontalPodAutoscaler PodDisruptionBudget ResourceQuota LimitRange PriorityClass`)

var (
	emptyStop = regexp.MustCompile(`(?m)\$\d+$`)
	nameStop  = regexp.MustCompile(`\$\{1:example\}`)
)

// fill types a name over a snippet's first stop and a word or number into each empty one, and leaves the rest.
func fill(t *testing.T, snippet string, kind *schema.Kind) string {
	const blank = "BLANK"
	filled := nameStop.ReplaceAllString(snippet, "web")
	filled = expanded(emptyStop.ReplaceAllString(filled, blank))
	for _, key := range (sample{text: filled}).keys(t) {
		field := kind.Fields().At(key.path)
		if field.Is("array") {
			field = field.Items
		}
		if written := filled[key.span.Start:key.span.End]; field.Is("integer") && strings.HasSuffix(written, blank) {
			filled = filled[:key.span.End-len(blank)] + "1    " + filled[key.span.End:]
		}
	}
	return strings.ReplaceAll(filled, blank, "word")
}

func TestFilledSkeletonsAreValid(t *testing.T) {
	cluster, err := systems.All{}.Cluster(schema.Options{})
	folder, pathErr := filepath.Abs("../../examples")
	if err := cmp.Or(err, pathErr); err != nil {
		t.Fatal(err)
	}
	w := workspace.New(workspace.Root{Folder: folder}, config.Settings{}, cluster)
	w.Scan(t.Context())
	path, tried := filepath.Join(folder, "new.yaml"), 0
	for _, l := range w.Snapshot().View(path).Listings() {
		if !l.Derived && !slices.Contains(everydayKinds, l.Kind) {
			continue
		}
		tried++
		kind, _ := w.Snapshot().View(path).Resolve(l.GVK)
		filled := fill(t, analysis.Skeleton(w.Snapshot(), path, l.GVK), kind)
		snapshot, file := sample{Workspace: w, path: path}.with(filled)
		report := new(analysis.Analyzer).Diagnose(t.Context(), snapshot, file)
		if len(report.Findings) > 0 || len(report.Objects) != 1 || report.Objects[0].Skipped != "" {
			t.Errorf("%s\ngives %+v", filled, report.Findings)
		}
	}
	if tried <= len(everydayKinds) {
		t.Errorf("only %d kinds were tried", tried)
	}
}
