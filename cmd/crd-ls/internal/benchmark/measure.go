//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strconv"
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
type runs struct{ wall, memory samples }

// run measures a command, and returns its output. Status 1 stands for findings.
func (r *runs) run(command *exec.Cmd) string {
	// A child starts with its parent's peak memory, so that is set back first.
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	var out []byte
	var err error
	r.wall.time(func() { out, err = command.CombinedOutput() })
	if err != nil && command.ProcessState.ExitCode() != 1 {
		log.Panicf("%v: %v\n%s", command, err, out)
	}
	r.memory = append(r.memory, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	return string(out)
}

// procField returns what follows a name in a file of "name: value" lines.
func procField(file, name string) string {
	for line := range strings.Lines(read(file)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return "unknown"
}

func processor() string { return procField("/proc/cpuinfo", "model name") }

func peakMemory(p *os.Process) float64 {
	kilobytes := strings.TrimSuffix(procField(fmt.Sprintf("/proc/%d/status", p.Pid), "VmHWM"), " kB")
	return must(strconv.ParseFloat(kilobytes, 64)) / 1024
}

// cpuTime is in milliseconds, and counts in steps of ten.
func cpuTime(p *os.Process) float64 {
	stat := read(fmt.Sprintf("/proc/%d/stat", p.Pid))
	fields := strings.Fields(stat[strings.LastIndex(stat, ")"):])
	const user, system = 12, 13
	return 10 * (must(strconv.ParseFloat(fields[user], 64)) + must(strconv.ParseFloat(fields[system], 64)))
}

func row(what, peer, ours, ratio, target string, met bool) {
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", what, peer, ours, ratio, target, map[bool]string{true: "yes", false: "**no**"}[met])
}

func amount(value float64, unit string) string {
	if value < 10 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

// speedRow is for a time that should be some times shorter than the peer's.
func speedRow(what string, peer, ours samples, target float64) {
	ratio := peer.median() / ours.median()
	row(what, amount(peer.median(), "ms"), amount(ours.median(), "ms"), fmt.Sprintf("%.2f× as fast", ratio), fmt.Sprintf("≥ %g", target), ratio >= target)
}

// boundRow is for an amount that should be at most some times another.
func boundRow(what, unit string, base, ours, target float64) {
	row(what, amount(base, unit), amount(ours, unit), fmt.Sprintf("%.2f× as much", ours/base), fmt.Sprintf("≤ %g", target), ours/base <= target)
}
