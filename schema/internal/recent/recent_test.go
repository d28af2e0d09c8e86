package recent

import "testing"

func TestWorkIsDoneOnceWhileItsKeyIsRecent(t *testing.T) {
	m, runs := New(2), 0
	work := func() int { runs++; return runs }
	for i, want := range []struct {
		key    string
		result int
	}{{"a", 1}, {"b", 2}, {"a", 1}, {"c", 3}, {"a", 1}, {"b", 4}} {
		if got := Once(m, want.key, work)(); got != want.result {
			t.Errorf("call %d gives %d, not %d", i, got, want.result)
		}
	}
}
