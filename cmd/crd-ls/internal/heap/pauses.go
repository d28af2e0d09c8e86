package heap

import (
	"io"
	"runtime"
	"runtime/metrics"
	"time"
)

// quiet is how long after a server's last message a pause begins. It is far shorter than the time between two keystrokes.
const quiet = 15 * time.Millisecond

// CollectInPauses returns a server's connection such that a collection which is nearly due runs while the client is silent.
// Otherwise it would start within the next request, which makes the garbage, and would take as long as several.
func CollectInPauses(connection io.ReadWriter) io.ReadWriter {
	if isTunedByUser() {
		return connection
	}
	return timedConnection{connection, time.AfterFunc(quiet, collectIfHalfFull)}
}

// A timedConnection runs its timer from each write to the next read.
type timedConnection struct {
	io.ReadWriter
	timer *time.Timer
}

func (c timedConnection) Read(p []byte) (int, error) {
	defer c.timer.Stop()
	return c.ReadWriter.Read(p)
}

func (c timedConnection) Write(p []byte) (int, error) {
	defer c.timer.Reset(quiet)
	return c.ReadWriter.Write(p)
}

// collectIfHalfFull is ahead of Go, which starts when seven tenths of the room for garbage are used, or later.
func collectIfHalfFull() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	if live, goal, used := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64(); used > (live+goal)/2 {
		runtime.GC()
	}
}
