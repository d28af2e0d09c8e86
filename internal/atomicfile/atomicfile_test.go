package atomicfile

import (
	"os"
	"runtime"
	"testing"
)

func openRoot(t *testing.T) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func TestUpdateReportsOnlyAChange(t *testing.T) {
	root := openRoot(t)
	for i, step := range []struct {
		content string
		changed bool
	}{{"one", true}, {"one", false}, {"two", true}, {"", true}} {
		changed, err := Update(root, "new/folder/a.json", []byte(step.content))
		content, _ := root.ReadFile("new/folder/a.json")
		if err != nil || changed != step.changed || string(content) != step.content {
			t.Errorf("step %d leaves %q, changed %v, error %v", i, content, changed, err)
		}
	}
}

func TestAFailureLeavesNoTemporaryFile(t *testing.T) {
	root := openRoot(t)
	if err := root.MkdirAll("taken/inside", 0o755); err != nil {
		t.Fatal(err)
	}
	changed, err := Update(root, "taken", []byte("text"))
	if entries, _ := os.ReadDir(root.Name()); err == nil || changed || len(entries) != 1 {
		t.Errorf("writing over a folder leaves %v, changed %v, error %v", entries, changed, err)
	}
}

func TestOnlyTheUserReadsAPrivateFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	root := openRoot(t)
	if err := WritePrivate(root, "a", []byte("text")); err != nil {
		t.Fatal(err)
	}
	if info, err := root.Stat("a"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, with error %v", info, err)
	}
}

func TestTargetNamesWhatAnUnfinishedWriteWasFor(t *testing.T) {
	root := openRoot(t)
	var unfinished []os.DirEntry
	err := replace(root, "a.json", nil, 0o600, func(*os.File) (err error) {
		unfinished, err = os.ReadDir(root.Name())
		return err
	})
	if err != nil || len(unfinished) != 1 {
		t.Fatalf("during the write there is %v, with error %v", unfinished, err)
	}
	if name := unfinished[0].Name(); name == "a.json" || Target(name) != "a.json" || Target("a.json") != "a.json" {
		t.Errorf("the target of %s is %s", name, Target(name))
	}
}
