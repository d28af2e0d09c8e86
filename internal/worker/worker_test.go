package worker

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/crd-ls/crd-ls/internal/bug"
)

func TestMain(m *testing.M) {
	maxMemory = 256 << 20
	Main()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

var hoard [][]byte

func descend(depth int) int { return descend(depth+1) + 1 } //nolint:staticcheck // it is meant to exhaust the stack

var obey = Define("obey", func(order string) int {
	switch order {
	case "hoard":
		for {
			hoard = append(hoard, []byte(strings.Repeat("x", 1<<20)))
		}
	case "descend":
		return descend(0)
	case "exit":
		os.Exit(7)
	case "panic":
		panic(bug.Planted("on purpose"))
	case "print":
		_, _ = os.Stdout.WriteString("noise")
	case "hang":
		select {}
	}
	return os.Getpid()
})

// hold keeps a connection open for as long as its process lives.
var hold = Define("hold", func(address string) bool {
	connection, err := net.Dial("tcp", address)
	if err == nil {
		_, _ = connection.Read(make([]byte, 1))
	}
	return false
})

func TestFailureCostsOnlyItsJob(t *testing.T) {
	for order, want := range map[string]string{
		"hoard": ErrTooLarge.Error(), "descend": ErrTooLarge.Error(), "exit": "exit status 7", "panic": "on purpose",
	} {
		if _, err := obey.Run(t.Context(), order, time.Hour); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", order, err, want)
		}
		first, err := obey.Run(t.Context(), "print", time.Hour)
		second, _ := obey.Run(t.Context(), "print", time.Hour)
		if err != nil || first == os.Getpid() || second != first {
			t.Errorf("after %s, jobs ran in the processes %d and %d: %v", order, first, second, err)
		}
	}
}

func TestOverdueJobsFreeTheirWorkers(t *testing.T) {
	for range cap(slots) + 1 {
		if _, err := obey.Run(t.Context(), "hang", 0); !errors.Is(err, ErrTooSlow) {
			t.Errorf("a job that hangs gave %v", err)
		}
	}
}

func TestCancelledJobIsKilled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	failure := make(chan error)
	go func() {
		_, err := hold.Run(ctx, listener.Addr().String(), time.Hour)
		failure <- err
	}()
	connection, err := listener.Accept()
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	if err := <-failure; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled job gave %v", err)
	}
	_, _ = io.ReadAll(connection) // returns once the worker has died
}

func TestWorkerThatDiedWhileIdleIsReplaced(t *testing.T) {
	first, err := obey.Run(t.Context(), "print", time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(first); err != nil || process.Kill() != nil {
		t.Fatalf("the worker %d cannot be killed: %v", first, err)
	}
	if second, err := obey.Run(t.Context(), "print", time.Hour); err != nil || second == first {
		t.Errorf("the next job ran in the process %d: %v", second, err)
	}
}
