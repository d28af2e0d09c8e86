package schema

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/crd-ls/crd-ls/internal/bug"
)

func TestPatiently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if got, err := Patiently(func() int { return 7 }); got != 7 || err != nil {
			t.Errorf("got %d, %v; want 7", got, err)
		}
		if _, err := Patiently(func() int { panic(bug.Planted("boom")) }); err == nil || !strings.Contains(err.Error(), "boom") {
			t.Errorf("a panic gave %v", err)
		}
		never := make(chan int)
		defer close(never)
		if _, err := Patiently(func() int { return <-never }); !errors.Is(err, ErrTooSlow) {
			t.Errorf("a hang gave %v", err)
		}
	})
}
