package kustomize

import (
	"io"
	"log"
	"runtime"
	"slices"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// maxCopiedBytes bounds the copy operations of one JSON patch, each of which can double an object.
const maxCopiedBytes = 8 << 20

// prepareGlobals makes what kustomize shares with the process fit for builds in parallel.
var prepareGlobals = sync.OnceFunc(func() {
	openapi.Schema() // it is filled on first use, and read without a lock
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	resource.BuildAnnotations = slices.DeleteFunc(resource.BuildAnnotations, func(key string) bool { return slices.Contains(historyKeys, key) })
	silenceLog()
})

// historyKeys are the annotations in which kustomize notes an object's earlier names. Batches need those, so it is kept from removing them.
var historyKeys = []string{konfig.ConfigAnnoDomain + "/previousKinds", konfig.ConfigAnnoDomain + "/previousNames", konfig.ConfigAnnoDomain + "/previousNamespaces"}

var silenceLog = sync.OnceFunc(func() { log.SetOutput(logFilter{log.Writer()}) })

// A logFilter drops what kustomize writes to the standard logger, and turns its log.Fatal into a panic,
// which spoils only that build.
type logFilter struct{ next io.Writer }

func (l logFilter) Write(line []byte) (int, error) {
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	fatal := false
	frame, more := frames.Next()
	for ; more && strings.HasPrefix(frame.Function, "log."); frame, more = frames.Next() {
		fatal = fatal || strings.Contains(frame.Function, "Fatal")
	}
	if !strings.HasPrefix(frame.Function, "sigs.k8s.io/kustomize/") {
		return l.next.Write(line)
	}
	if fatal {
		panic(strings.TrimLeft(string(line), "0123456789/: ")) // without the time, so that every run agrees
	}
	return len(line), nil
}
