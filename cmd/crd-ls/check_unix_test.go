//go:build unix

package main

import (
	"errors"
	"os"
	"syscall"
	"testing"
)

func TestCheckSurvivesSpecialFilesAndLinks(t *testing.T) {
	tree{"z.yaml": badConfigMap, "folder.yaml/a.yaml": goodConfigMap}.enter(t)
	if err := errors.Join(
		syscall.Mkfifo("pipe.yaml", 0o600),
		syscall.Mkfifo(".gitignore", 0o600),
		os.Symlink(os.DevNull, "device.yaml"),
		os.Symlink("loop.yaml", "loop.yaml"),
		os.Symlink("..", "folder.yaml/up"),
		os.Symlink(".", "here.yaml"),
		os.Symlink("gone", "vanished.yaml"),
	); err != nil {
		t.Fatal(err)
	}
	const unreadable = ":1 warning unreadable-file"
	expectFindings(t, "", "", "device.yaml"+unreadable, "loop.yaml"+unreadable, "pipe.yaml"+unreadable, "vanished.yaml"+unreadable, stillChecked)
}

func TestCheckFollowsANamedLink(t *testing.T) {
	tree{"real/z.yaml": badConfigMap}.enter(t)
	if err := os.Symlink("real", "link"); err != nil {
		t.Fatal(err)
	}
	expectFindings(t, "", "link", "link/"+stillChecked)
}

func TestCheckSurvivesForbiddenFiles(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may read every file")
	}
	tree{"a.yaml": goodConfigMap, "z.yaml": badConfigMap}.enter(t)
	if err := errors.Join(os.Chmod("a.yaml", 0), os.Mkdir("folder", 0)); err != nil {
		t.Fatal(err)
	}
	expectFindings(t, "", "", "a.yaml:1 warning unreadable-file", "folder:1 warning unreadable-file", stillChecked)
}
