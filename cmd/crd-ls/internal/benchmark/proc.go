//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// readProc gives nothing for a process that has ended.
func readProc(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}

// procField returns what follows a name in a file of "name: value" lines.
func procField(file, name string) string {
	for line := range strings.Lines(readProc(file)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func processor() string { return procField("/proc/cpuinfo", "model name") }

func megabytes(pid int, name string) float64 {
	kilobytes, _ := strconv.ParseFloat(strings.TrimSuffix(procField(fmt.Sprintf("/proc/%d/status", pid), name), " kB"), 64)
	return kilobytes / 1024
}

func workersOf(pid int) (pids []int) {
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		for child := range strings.FieldsSeq(readProc(list)) {
			pids = append(pids, must(strconv.Atoi(child)))
		}
	}
	return pids
}

// withWorkers adds to a size of a process the memory of its workers, which share the pages of its binary.
func withWorkers(pid int, name string) float64 {
	size := megabytes(pid, name)
	for _, worker := range workersOf(pid) {
		size += megabytes(worker, "RssAnon")
	}
	return size
}

func peakMemory(p *os.Process) float64 { return withWorkers(p.Pid, "VmHWM") }

// cpuTime is in milliseconds, and counts in steps of ten.
func cpuTime(pid int) float64 {
	_, stat, isAlive := strings.Cut(readProc(fmt.Sprintf("/proc/%d/stat", pid)), ") ")
	if !isAlive {
		return 0
	}
	const user, system = 11, 12
	fields := strings.Fields(stat)
	return 10 * (must(strconv.ParseFloat(fields[user], 64)) + must(strconv.ParseFloat(fields[system], 64)))
}

// usage is what the system's own count leaves out: the memory of a process together with its workers, and their CPU time.
type usage struct {
	peak  float64
	times map[int]float64
}

func (u *usage) follow(pid int) (stop func()) {
	const interval = 50 * time.Millisecond
	var follower sync.WaitGroup
	done := make(chan struct{})
	u.times = map[int]float64{}
	follower.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			u.peak = max(u.peak, withWorkers(pid, "VmRSS"))
			for _, worker := range workersOf(pid) {
				u.times[worker] = max(u.times[worker], cpuTime(worker))
			}
		}
	})
	return func() {
		close(done)
		follower.Wait()
	}
}

func (u *usage) cpu() (sum float64) {
	for _, used := range u.times {
		sum += used
	}
	return sum
}
