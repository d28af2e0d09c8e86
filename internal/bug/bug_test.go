package bug

import (
	"bytes"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func crack() { panic("cracked") }

func TestPanicIsLoggedWithItsStack(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	defer func(was func() bool) { inOwnTests = was }(inOwnTests)
	inOwnTests = func() bool { return false }

	if err := Expect(crack); err == nil || log.Len() > 0 {
		t.Errorf("an expected panic gave %v, and logged %q", err, &log)
	}
	if err := Catch(crack); err == nil || !strings.Contains(log.String(), "bug.crack") {
		t.Errorf("a panic gave %v, and logged %q", err, &log)
	}
}

func TestPanicEndsATest(t *testing.T) {
	const inChild = "BUG_TEST_CHILD"
	if os.Getenv(inChild) != "" {
		Shield(func() { Shield(crack) })
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1")
	if output, err := child.CombinedOutput(); err == nil || !bytes.Contains(output, []byte("bug.crack")) {
		t.Errorf("the test ended with %v:\n%s", err, output)
	}
}
