//go:build linux

package main

import (
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// keystrokes are timed in a Deployment that has 300 lines with so many containers.
const keystrokes, containers = 41, 19

// fatal ends the benchmark where a test would fail.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

// A server is a running language server with an editor.
type server struct {
	*lsptest.Editor
	command *exec.Cmd
}

func start(command *exec.Cmd, workspace string, settings any) server {
	s := server{lsptest.Connect(fatal{}, lsptest.Start(fatal{}, command)), command}
	s.SetSettings(settings)
	s.Initialize(lsptest.Capabilities, workspace)
	return s
}

func (b bench) startOurs() server {
	return start(b.crdLS("", "serve", "--stdio"), b.path("workspace"), nil)
}

func (b bench) startPeer() server {
	off := object{"enable": false}
	return start(exec.Command(b.path("npm", "node_modules", ".bin", "yaml-language-server"), "--stdio"), b.path("workspace"), object{
		"validate": true, "completion": true, "schemaStore": off, "kubernetesCRDStore": off,
		"schemas": object{string(uri.File(b.path("schemas", "deployment-apps-v1.json"))): "*.yaml"},
	})
}

func (s server) stop() {
	orPanic(s.command.Process.Kill())
	_ = s.command.Wait() // it was killed
}

// awaitError waits for a diagnostic that has a word in it. That proves it fresh, whether or not the server sends versions.
func (s server) awaitError(path, word string) {
	s.Await("an error about "+word, func(state lsptest.State) bool {
		return slices.ContainsFunc(state.Diagnostics[path], func(d protocol.Diagnostic) bool { return strings.Contains(fmt.Sprint(d.Message), word) })
	})
}

// A page is a text with a word that is typed over.
type page struct {
	path, text string
	word       protocol.Range
}

func newPage(path, text, word string) page {
	before, _, _ := strings.Cut(text, word)
	at := protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: uint32(len(before) - strings.LastIndex(before, "\n") - 1)}
	return page{path, text, protocol.Range{Start: at, End: protocol.Position{Line: at.Line, Character: at.Character + uint32(len(word))}}}
}

// typo returns an unknown key. All are equally long.
func typo(n int) string { return fmt.Sprintf("typo%03d", n) }

// withTypo returns Deployments with an unknown key halfway down.
func withTypo(path, text string) page {
	const key = "          env:\n"
	half := len(text) / 2
	return newPage(path, text[:half]+strings.Replace(text[half:], key, "          "+typo(0)+": 1\n"+key, 1), typo(0))
}

func (s server) show(p page) {
	s.Open(p.path, p.text)
	s.awaitError(p.path, typo(0))
}

func (s server) keystroke(p page, n int) {
	s.Edit(p.path, p.word, typo(n))
	s.awaitError(p.path, typo(n))
}

func (s server) complete(p page, n int, into *samples) {
	var items protocol.LSPAny
	into.time(func() {
		s.Edit(p.path, p.word, typo(n))
		s.Call("textDocument/completion", lsptest.At(p.path, p.word.Start), &items)
	})
	expect(string(items), "imagePullPolicy")
	s.awaitError(p.path, typo(n))
}

// measureEditor lets the servers take turns, so that each rests as it would between a person's keystrokes.
func (b bench) measureEditor() {
	deployment := withTypo(b.path("workspace", "open.yaml"), fill("deployment", 0, 0, containers))
	b.measureStart(deployment)
	peer, ours := b.startPeer(), b.startOurs()
	defer peer.stop()
	defer ours.stop()
	ours.show(deployment)
	ours.Settle()
	peer.show(deployment)
	var peerErrors, ourErrors, peerItems, ourItems samples
	for n := 1; n <= keystrokes; n++ {
		peerErrors.time(func() { peer.keystroke(deployment, n) })
		ourErrors.time(func() { ours.keystroke(deployment, n) })
	}
	for n := keystrokes + 1; n <= 2*keystrokes; n++ {
		peer.complete(deployment, n, &peerItems)
		ours.complete(deployment, n, &ourItems)
	}
	speedRow("keystroke to fresh errors, 300-line Deployment (peer: with its fixed delay of 200 ms)", peerErrors, ourErrors)
	row("its 95th percentile", amount(peerErrors.quantile(0.95), "ms"), amount(ourErrors.quantile(0.95), "ms"), "")
	speedRow("completion after a keystroke", peerItems, ourItems)
	amountRow("server's peak memory, workspace indexed", "MB", peakMemory(peer.command.Process), peakMemory(ours.command.Process))
	ownRow("template edit to fresh errors in its open instance, 1,000 closed", "ms", b.templateEdits(ours))
	measureIdle(peer, ours)
	b.measureBundle(peer, ours)
	ownRow("keystroke to fresh errors in a chart's template", "ms", b.chartEdits(ours))
}

func (b bench) measureStart(p page) {
	const rounds = 7
	var times [2]samples
	for range rounds {
		for i, launch := range []func() server{b.startPeer, b.startOurs} {
			var s server
			times[i].time(func() {
				s = launch()
				s.show(p)
			})
			s.stop()
		}
	}
	speedRow("start to the first error in the open file", times[0], times[1])
}

// templateEdits changes a maximum that an open instance is above, and leaves time for the closed ones each time.
func (b bench) templateEdits(s server) (times samples) {
	const edits = 9
	path := definitionPath(b.path("workspace"), popular)
	template, open := newPage(path, read(path), "maximum=100"), b.path("workspace", "instance.yaml")
	s.Open(template.path, template.text)
	s.Open(open, strings.Replace(instance(0, popular), "replicas: 0", "replicas: 5000", 1))
	for limit := 101; limit <= 100+edits; limit++ {
		s.Settle()
		times.time(func() {
			s.Edit(template.path, template.word, fmt.Sprint("maximum=", limit))
			s.awaitError(open, fmt.Sprint(limit))
		})
	}
	s.Settle()
	return times
}

func measureIdle(peer, ours server) {
	// For some seconds after work, Go hands memory back to the system.
	const windDown, period = 10 * time.Second, 5 * time.Second
	time.Sleep(windDown)
	peerBefore, ourBefore := cpuTime(peer.command.Process.Pid), cpuTime(ours.command.Process.Pid)
	time.Sleep(period)
	used := cpuTime(ours.command.Process.Pid) - ourBefore
	row("CPU time in "+period.String()+" of idling", amount(cpuTime(peer.command.Process.Pid)-peerBefore, "ms"), amount(used, "ms"), "")
}

// measureBundle shows that a keystroke costs far less than checking the file's other documents would.
func (b bench) measureBundle(peer, ours server) {
	const keystrokes, documents = 3, 4400
	bundle := withTypo(b.path("workspace", "bundle.yaml"), deployments(documents))
	var peerErrors, ourErrors samples
	ours.show(bundle)
	peer.show(bundle)
	for n := 1; n <= keystrokes; n++ {
		peerErrors.time(func() { peer.keystroke(bundle, n) })
		ourErrors.time(func() { ours.keystroke(bundle, n) })
	}
	speedRow("keystroke in a 3 MB file of 4,400 documents", peerErrors, ourErrors)
}
