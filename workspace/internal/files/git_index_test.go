package files

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTrackedFilesAreListedFromEveryKindOfIndex(t *testing.T) {
	for name, test := range map[string]struct{ init, change, sign string }{
		"version 2":  {"", "update-index --index-version=2", "DIRC\x00\x00\x00\x02"},
		"version 3":  {"", "update-index --skip-worktree a.yaml", "DIRC\x00\x00\x00\x03"},
		"version 4":  {"", "update-index --index-version=4", "DIRC\x00\x00\x00\x04"},
		"SHA-256":    {"--object-format=sha256", "status", "TREE"},
		"extensions": {"", "update-index --untracked-cache", "UNTR"},
		"split":      {"", "update-index --split-index", "link"},
		"split 4":    {"--object-format=sha256", "update-index --index-version=4; update-index --split-index", "link"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkTree(t, strings.Fields(test.init)...)
			w.git("config", "splitIndex.maxPercentChange", "100")
			w.write(ignoreFileName, "*.yaml\nout/\n")
			want := []string{"a.yaml", "out/" + strings.Repeat("long", 50) + "/a.yaml", "out/z.json"}
			for i := range 200 { // enough for runs of ones and of zeros in a bitmap
				want = append(want, fmt.Sprintf("many/%d.yaml", i))
				w.touch(fmt.Sprintf("gone/%d.yaml", i))
			}
			w.track(append(want, "out/removed.yaml")...)
			w.git("add", "--force", "gone")
			for command := range strings.SplitSeq(test.change, ";") {
				w.git(strings.Fields(command)...)
			}
			w.touch("added.yaml", "ignored.yaml", "out/ignored.json")
			w.write("out/z.json", "changed")
			w.git("add", "--force", "added.yaml", "out/z.json")
			w.git("rm", "-r", "--cached", "gone", "out/removed.yaml")

			if index, _ := os.ReadFile(w.path(".git/index")); !bytes.Contains(index, []byte(test.sign)) {
				t.Fatalf("git wrote an index without %q", test.sign)
			}
			w.expectLikeGit(slices.Sorted(slices.Values(append(want, "added.yaml")))...)
		})
	}
}

func TestSparseIndexLosesNoFile(t *testing.T) {
	w := newWorkTree(t)
	w.write(".git/info/exclude", "*.yaml\nfar/\n")
	w.track("near/a.yaml", "far/away/deep/a.yaml")
	w.git("sparse-checkout", "set", "--cone", "--sparse-index", "near")
	if listed := w.git("ls-files", "--sparse"); !strings.Contains(listed, "far/\n") {
		t.Fatalf("the index is not sparse:\n%s", listed)
	}
	w.touch("near/ignored.yaml", "far/away/deep/a.yaml")
	w.expectLikeGit("far/away/deep/a.yaml", "near/a.yaml")
}

func TestAnIndexThatCannotBeReadIsNamedAndHidesNothing(t *testing.T) {
	w := newWorkTree(t)
	w.write(ignoreFileName, "out/")
	w.track("out/tracked.yaml")
	w.touch("out/other.yaml")
	path := w.path(".git/index")
	sound, err := os.ReadFile(path)
	w.must(err)
	w.git("update-index", "--split-index")
	split, err := os.ReadFile(path)
	w.must(err)
	shared, err := filepath.Glob(w.path(".git/sharedindex.*"))
	w.must(err)
	w.must(os.Remove(shared[0]))

	end := len(sound) - sha1.Size
	for reason, content := range map[string][]byte{
		"damaged":                  sound[:60],
		"unknown version 9":        slices.Concat(sound[:7], []byte{9}, sound[8:]),
		`unknown extension "next"`: slices.Concat(sound[:end], []byte("next\x00\x00\x00\x00"), sound[end:]),
		"sharedindex":              split,
	} {
		w.write(".git/index", string(content))
		walker := w.walk()
		w.expect(walker, "out/other.yaml", "out/tracked.yaml")
		if err := walker.Unreadable[path]; err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("the error is %v, want %q", err, reason)
		}
	}
}

func TestACutIndexGivesAllItsEntriesOrAnError(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		w := newWorkTree(t)
		w.track("a/one.yaml", "a/two.yaml", "b.yaml")
		w.git("update-index", "--index-version", version)
		sound, err := os.ReadFile(w.path(".git/index"))
		w.must(err)
		for size := range sound {
			if index, err := parseIndex(sound[:size], sha1.Size); err == nil && len(index.entries) != 3 {
				t.Errorf("%d bytes of version %s give %v", size, version, index.entries)
			}
		}
	}
}

func TestTrackedFilesAreFoundInAnotherSpelling(t *testing.T) {
	w := newWorkTree(t)
	w.write(ignoreFileName, "*.yaml")
	w.track("Apps/\u00e9.yaml")
	w.must(os.RemoveAll(w.path("Apps")))
	w.touch("apps/e\u0301.yaml", "apps/ignored.yaml")
	w.git("config", "core.ignoreCase", "true")
	w.git("config", "core.precomposeUnicode", "true")
	w.expect(w.walk(), "apps/e\u0301.yaml")
}
