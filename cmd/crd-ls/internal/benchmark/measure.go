//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// samples are milliseconds or megabytes.
type samples []float64

func (s samples) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s samples) median() float64 { return s.quantile(0.5) }

func (s *samples) time(do func()) {
	start := time.Now()
	do()
	*s = append(*s, time.Since(start).Seconds()*1000)
}

// runs are the measurements of one command.
type runs struct{ wall, cpu, memory samples }

// run measures a command, and returns its output. Status 1 stands for findings.
func (r *runs) run(command *exec.Cmd) string {
	// A child starts with its parent's peak memory, so that is set back first.
	debug.FreeOSMemory()
	orPanic(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	var out strings.Builder
	var err error
	var workers usage
	command.Stdout, command.Stderr = &out, &out
	r.wall.time(func() {
		orPanic(command.Start())
		stop := workers.follow(command.Process.Pid)
		err = command.Wait()
		stop()
	})
	if err != nil && command.ProcessState.ExitCode() != 1 {
		log.Panicf("%v: %v\n%s", command, err, &out)
	}
	state := command.ProcessState
	r.memory = append(r.memory, max(workers.peak, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024))
	r.cpu = append(r.cpu, (state.UserTime()+state.SystemTime()).Seconds()*1000+workers.cpu())
	return out.String()
}

func row(what, peer, ours, ratio string) {
	fmt.Printf("| %s | %s | %s | %s |\n", what, peer, ours, ratio)
}

func amount(value float64, unit string) string {
	if value < 10 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

// speedRow says how many times shorter a time is than the peer's.
func speedRow(what string, peer, ours samples) {
	row(what, amount(peer.median(), "ms"), amount(ours.median(), "ms"), fmt.Sprintf("%.3g× as fast", peer.median()/ours.median()))
}

// amountRow says how many times larger an amount is than another.
func amountRow(what, unit string, base, ours float64) {
	row(what, amount(base, unit), amount(ours, unit), fmt.Sprintf("%.3g× as much", ours/base))
}

// ownRow is for what no peer does.
func ownRow(what, unit string, ours samples) { row(what, "", amount(ours.median(), unit), "") }
