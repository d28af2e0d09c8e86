package systems

import (
	"context"
	"encoding/json"
	"time"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crd-ls/crd-ls/internal/worker"
	"github.com/crd-ls/crd-ls/schema"
)

// rehearsalTime leaves the time to do the same work again within [schema.Patiently].
const rehearsalTime = 12 * time.Second

type rehearsal struct {
	Options schema.Options
	// Objects is a JSON list: the object, then the templates that it needs.
	Objects []byte
}

// rehearsalJob gives no verdict: all that counts is whether it ends.
var rehearsalJob = worker.Define("rehearsal", func(r rehearsal) (started bool) {
	var objects []schema.Object
	cluster, err := newCluster(r.Options)
	if err != nil || kubejson.Unmarshal(r.Objects, &objects) != nil {
		return false // the caller has made the same cluster, and encoded the objects
	}
	var entries []*schema.Entry
	for _, template := range objects[1:] {
		if system, outline := cluster.Outline(template); system != nil {
			entries = append(entries, &schema.Entry{Template: schema.NewTemplate(system, outline, func() schema.Object { return template }), Imported: true})
		}
	}
	schema.NewRegistry(cluster, entries).View("").Validate(objects[0])
	return true
})

func rehearse(ctx context.Context, options schema.Options, objects []schema.Object) error {
	encoded, err := json.Marshal(objects)
	if err == nil {
		_, err = rehearsalJob.Run(ctx, rehearsal{options, encoded}, rehearsalTime)
	}
	return err
}
