package files

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/crd-ls/crd-ls/internal/filemode"
)

const (
	gitName        = ".git"
	ignoreFileName = ".gitignore"
	// maxGitFileSize leaves room for an index of millions of files.
	maxGitFileSize = 1 << 30
)

// A repository is what git's own files say about a work tree. The zero value
// stands for a folder outside git, where only .gitignore files count.
type repository struct {
	gitFolder string
	// rules are the user's own and those of info/exclude.
	rules                  ignoreRules
	ignoreCase, precompose bool
	hashSize               int
	// tracked is nil until a rule has matched: most walks need no index.
	tracked *trackedPaths
}

// openRepository reads the settings of the work tree at top. read gives "" for a file that is absent.
func openRepository(top string, read func(path string) string) *repository {
	gitFolder, common := gitFolders(top, read)
	if gitFolder == "" {
		return new(repository)
	}
	config := loadGitConfig(gitFolder, common, read)
	r := &repository{
		gitFolder:  gitFolder,
		ignoreCase: config.isSet("core.ignorecase"),
		precompose: config.isSet("core.precomposeunicode"),
		hashSize:   sha1.Size,
	}
	if config.values["extensions.objectformat"] == "sha256" {
		r.hashSize = sha256.Size
	}
	for _, path := range []string{config.excludesFile(top), filepath.Join(common, "info", "exclude")} {
		r.rules = r.rules.with(read(path), 0, r.ignoreCase)
	}
	return r
}

// gitFolders returns a work tree's own folder and the one that it shares with others, or "".
func gitFolders(top string, read func(path string) string) (own, common string) {
	own = filepath.Join(top, gitName)
	if info, err := os.Stat(own); err != nil || !info.IsDir() { // a linked worktree or a submodule
		target, isPointer := strings.CutPrefix(read(own), "gitdir: ")
		if !isPointer {
			return "", ""
		}
		own = resolveFrom(top, strings.TrimRight(target, "\r\n"))
	}
	own = realPath(own)
	return own, cmp.Or(resolveFrom(own, strings.TrimRight(read(filepath.Join(own, "commondir")), "\r\n")), own)
}

// readIgnoreFile returns the text of a folder's .gitignore, or "". Git follows no link of that name.
func readIgnoreFile(folder string) string {
	path := filepath.Join(folder, ignoreFileName)
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return ""
	}
	content, _ := readBytes(path) // without its rules more is listed, never less
	return string(content)
}

// readBytes is [Read] without decoding, as git takes its files byte by byte.
func readBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, cause(err)
	case !filemode.IsRegular(info):
		return nil, errSpecial
	case info.Size() > maxGitFileSize:
		return nil, errors.New("it is too large")
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe since
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = file.Close() }() // nothing was written
	// Git replaces its files by renaming, so only the open file's size is sure.
	info, err = file.Stat()
	if err != nil {
		return nil, cause(err)
	}
	content := make([]byte, min(info.Size(), maxGitFileSize))
	_, err = io.ReadFull(file, content)
	return content, cause(err)
}
