package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crd-ls/crd-ls/lsp/lsptest"
)

// git runs each line in the current folder, and returns what the last printed.
func git(t *testing.T, lines ...string) (output string) {
	t.Helper()
	for _, line := range lines {
		args := strings.Fields("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false -c protocol.file.allow=always " + line)
		printed, err := exec.Command("git", args...).CombinedOutput()
		if output = strings.TrimSpace(string(printed)); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, printed)
		}
	}
	return output
}

// commit makes the first commit of the current folder.
func commit(t *testing.T) { git(t, "init -q -b main", "add -A", "commit -qm base") }

const changedSelector = "apps/web.yaml:5 error refused-update"

// enterBranch enters a repository whose branch changes a selector. Since they parted, main has made the same change.
func enterBranch(t *testing.T) (folder string) {
	tree{"apps/web.yaml": deployment("a"), "other/web.yaml": goodConfigMap}.enter(t)
	commit(t)
	git(t, "tag -a v1 -m first", "branch topic")
	tree{"apps/web.yaml": deployment("b")}.write(t)
	git(t, "commit -qam later", "checkout -q topic")
	tree{"apps/web.yaml": deployment("b")}.write(t)
	git(t, "commit -qam change", "commit -q --allow-empty -m more")
	folder, _ = os.Getwd()
	return folder
}

func TestWaysToNameTheBase(t *testing.T) {
	enterBranch(t)
	hash := git(t, "rev-parse HEAD~2")
	for _, revision := range []string{"main", "refs/heads/main", "v1", "HEAD~2", "@^^", "topic^1~", hash, hash[:7]} {
		expectFindings(t, "", "--base "+revision, changedSelector)
	}
	expectFindings(t, "", "--base HEAD^0")
	for revision, advice := range map[string]string{
		"mian": "fetch it", "HEAD@{1}": "git rev-parse", "main...topic": "git rev-parse", "../../x": "git rev-parse", "HEAD~9": "no such parent",
		git(t, "rev-parse HEAD^{tree}"): "name a commit",
	} {
		expectLine(t, "check --base "+revision, exitFailure, advice)
	}
	expectLine(t, "check --base=", exitFailure, "is a variable unset")
	tree{"a.yaml": goodConfigMap}.enter(t)
	expectLine(t, "check --base main", exitFailure, "in no git repository")
	git(t, "init -q --object-format=sha256")
	expectLine(t, "check --base main", exitFailure, "SHA-256")
}

func TestFormsOfRepository(t *testing.T) {
	for name, test := range map[string]struct {
		git          []string
		base, advice string
	}{
		"packed":              {git: []string{"clone -q --no-local FROM .", "gc -q"}, base: "origin/main"},
		"shared":              {git: []string{"clone -q --shared FROM ."}, base: "origin/main"},
		"linked worktree":     {git: []string{"-C FROM worktree add -q --detach HERE topic"}, base: "main"},
		"sparse":              {git: []string{"clone -q --sparse FROM .", "sparse-checkout set apps"}, base: "origin/main"},
		"after maintenance":   {git: []string{"clone -q FROM .", "maintenance run --task=loose-objects", "prune-packed"}, base: "origin/main"},
		"deep enough":         {git: []string{"clone -q --depth 3 file://FROM ."}, base: "HEAD~2"},
		"too shallow":         {git: []string{"clone -q --depth 1 file://FROM ."}, base: "HEAD~2", advice: "--unshallow"},
		"shallow at the fork": {git: []string{"clone -q --depth 1 --no-single-branch file://FROM ."}, base: "origin/main", advice: "fetch-depth: 0"},
		"partial":             {git: []string{"-C FROM config uploadpack.allowFilter true", "clone -q --filter=blob:none file://FROM ."}, base: "origin/main", advice: "without --filter"},
	} {
		t.Run(name, func(t *testing.T) {
			from, here := enterBranch(t), t.TempDir()
			t.Chdir(here)
			for _, line := range test.git {
				git(t, strings.NewReplacer("FROM", from, "HERE", here).Replace(line))
			}
			if test.advice != "" {
				expectLine(t, "check --base "+test.base, exitFailure, test.advice)
			} else {
				expectFindings(t, "", "--base "+test.base, changedSelector)
			}
		})
	}
}

func TestTheCacheFollowsTheBase(t *testing.T) {
	enterCached(t, tree{"web.yaml": deployment("a"), "app/kustomization.yaml": "resources: [web.yaml]\n", "app/web.yaml": deployment("a")})
	commit(t)
	tree{"web.yaml": deployment("b"), "app/web.yaml": deployment("b")}.write(t)
	for _, step := range []struct {
		git, args string
		errors    int
	}{{"", "--base HEAD", 2}, {"", "", 0}, {"", "--base HEAD", 2}, {"commit -qam b", "--base HEAD", 0}, {"", "--base HEAD~1 --apply server-side", 2}} {
		if step.git != "" {
			git(t, step.git)
		}
		if got := strings.Count(expectAsUncached(t, step.args), "refused-update"); got != step.errors {
			t.Errorf("check %s refuses %d updates, want %d", step.args, got, step.errors)
		}
	}
}

func TestTheEditorFollowsTheBase(t *testing.T) {
	tree{".crd-ls.yaml": "base: HEAD\n", "web.yaml": deployment("a"), "app/kustomization.yaml": "resources: [web.yaml]\n", "app/web.yaml": deployment("a")}.enter(t)
	editor, folder := startAsking(t, "", nil)
	awaitMessage(editor, "in no git repository")
	commit(t)
	paths := []string{filepath.Join(folder, "web.yaml"), filepath.Join(folder, "app", "web.yaml")}
	await := func(isRefused bool) {
		t.Helper()
		for _, path := range paths {
			editor.Await(fmt.Sprint("refused in ", path, ": ", isRefused), func(s lsptest.State) bool {
				return strings.Contains(fmt.Sprint(s.Diagnostics[path]), "refused-update") == isRefused
			})
		}
	}
	for _, path := range paths {
		editor.Open(path, deployment("a"))
		editor.SetText(path, deployment("b"))
	}
	await(true)
	tree{"web.yaml": deployment("b"), "app/web.yaml": deployment("b")}.write(t)
	git(t, "commit -qam b")
	await(false)
	for _, path := range paths {
		editor.SetText(path, deployment("a"))
	}
	await(true)
}

func TestAFolderAboveTheRepositoryNamesNoCluster(t *testing.T) {
	const frozen = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: true, data: {a: b}}\n"
	tree{"clusters/r/clusters/prod/a.yaml": frozen}.enter(t)
	t.Chdir("clusters/r")
	commit(t)
	git(t, "mv clusters/prod clusters/dev")
	tree{"clusters/dev/a.yaml": replaced(frozen, "a: b", "a: c")}.write(t)
	expectFindings(t, "", "--base HEAD")
}
