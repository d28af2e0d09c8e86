package parallel

import "testing"

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the panic was lost")
		}
	}()
	For(t.Context(), 8, func(int) { panic("in a worker") })
}
