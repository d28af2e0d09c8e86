package main

import (
	"encoding/json"
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

const mendedConfigMap = goodConfigMap + "data: {}\n"

func (files tree) expect(t *testing.T) {
	t.Helper()
	for name, want := range files {
		got, err := os.ReadFile(name)
		if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
			t.Errorf("%s (-want +got): %v\n%s", name, err, diff)
		}
	}
}

// expectFix runs check --fix, and returns what it says on standard error.
func expectFix(t *testing.T, args string, wantStatus int) string {
	t.Helper()
	status, stdout, stderr := runLine(t, "", "check --fix --format json "+args)
	if status != wantStatus || status != exitFailure && !json.Valid([]byte(stdout)) {
		t.Errorf("status %d, want %d\n%s%s", status, wantStatus, stdout, stderr)
	}
	return stderr
}

// In the archive, the member @NAME is what NAME becomes, and @ is the list of changes. Other files stay.
func TestFixAppliesOnlyWhatIsCertain(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/fix.txtar")
	if err != nil {
		t.Fatal(err)
	}
	before, after := tree{}, tree{}
	for _, member := range archive.Files {
		name, isGolden := strings.CutPrefix(member.Name, "@")
		if after[name] = string(member.Data); !isGolden {
			before[name] = after[name]
		}
	}
	log := after[""]
	delete(after, "")
	before.enter(t)
	if diff := cmp.Diff(log, expectFix(t, ".", exitFindings)); diff != "" {
		t.Errorf("the list of changes (-want +got):\n%s", diff)
	}
	after.expect(t)
	if again := expectFix(t, "certain.yaml app", 0); again != "" {
		t.Errorf("a second run says %q", again)
	}
}

func TestFixKeepsTheEncoding(t *testing.T) {
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			spell := func(last string) tree {
				content, err := e.NewEncoder().String(strings.ReplaceAll(goodConfigMap, "\n", "\r\n") + "# naïve \t\n" + last)
				if err != nil {
					t.Fatal(err)
				}
				return tree{"a.yaml": content}
			}
			spell("dta: {a: 🙂, b: 1}").enter(t)
			expectFix(t, ".", 0)
			spell(`data: {a: 🙂, b: "1"}`).expect(t)
		})
	}
}

func TestFixLeavesAFileWhoseBytesItCannotKeep(t *testing.T) {
	files := tree{"a.yaml": badConfigMap + "# na\xefve\n"}
	files.enter(t)
	if said := expectFix(t, ".", exitFindings); said != "a.yaml: not fixed: it has bytes that are neither UTF-8 nor UTF-16\n" {
		t.Errorf("it says %q", said)
	}
	files.expect(t)
}

func TestFixKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	tree{"repo/.crd-ls.yaml": "", "repo/real.yaml": badConfigMap, "outside.yaml": badConfigMap}.enter(t)
	if err := errors.Join(os.Chmod("repo/real.yaml", 0o750), os.Symlink("real.yaml", "repo/link.yaml"), os.Symlink("../outside.yaml", "repo/out.yaml")); err != nil {
		t.Fatal(err)
	}
	said := expectFix(t, "repo", exitFindings)
	if strings.Count(said, "Change to") != 1 || !strings.Contains(said, "repo/out.yaml: not fixed: it is a link that leads out") {
		t.Errorf("it says %q", said)
	}
	tree{"repo/real.yaml": mendedConfigMap, "outside.yaml": badConfigMap}.expect(t)
	if target, err := os.Readlink("repo/link.yaml"); target != "real.yaml" {
		t.Errorf("the link leads to %q: %v", target, err)
	}
	if info, err := os.Stat("repo/real.yaml"); err != nil || info.Mode().Perm() != 0o750 {
		t.Errorf("the file is %v: %v", info, err)
	}
}

func TestFixChangesOnlyTheNamedFiles(t *testing.T) {
	tree{".crd-ls.yaml": "", "a.yaml": badConfigMap, "b.yaml": badConfigMap}.enter(t)
	expectFix(t, "a.yaml", 0)
	tree{"a.yaml": mendedConfigMap, "b.yaml": badConfigMap}.expect(t)
}

func TestFixChangesNothingInARunThatCannotBeDone(t *testing.T) {
	files := tree{"a.yaml": badConfigMap}
	files.enter(t)
	for _, args := range []string{"a.yaml -", "a.yaml missing.yaml", "--baseline missing.json"} {
		expectFix(t, args, exitFailure)
		files.expect(t)
	}
}
