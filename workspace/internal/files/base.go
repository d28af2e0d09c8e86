package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/crd-ls/crd-ls/internal/gitroot"
	"github.com/crd-ls/crd-ls/workspace/internal/git"
)

// A Base is the files at the merge base of [Options.Base] and HEAD.
type Base struct {
	*State
	Commit string
}

// A history is what a source keeps of git from one scan to the next.
type history struct {
	mu     sync.Mutex
	commit *commit
	// named and head are the commits that it is the merge base of.
	named, head git.Hash
}

// SameDisk reports whether two states differ at most in their buffers.
func (s *State) SameDisk(other *State) bool { return s.disk == other.disk }

// Base reads the base. What git does not track, such as an ignored chart, is as on this state's disk.
func (s *State) Base() (Base, error) {
	at, head, err := s.findCommit()
	if err != nil {
		return Base{}, fmt.Errorf("the base %q cannot be read: %w", s.source.Base, err)
	}
	defer at.Release()
	p := &past{commit: at, now: s.disk}
	listed, err := p.list(head)
	if err != nil {
		return Base{}, fmt.Errorf("the base %q cannot be read: %w", s.source.Base, err)
	}
	d := s.source.newDisk(listed, s.nested)
	d.scanned, d.excluded, d.past = true, s.excluded, p
	return Base{&State{disk: d}, at.hash.String()}, nil
}

// findCommit also returns HEAD if the checkout is sparse.
func (s *State) findCommit() (base, head *commit, err error) {
	consult := func(path string) { s.Saved(path) } // it is watched from then on
	read := func(path string) string {
		content, _ := readBytes(path) // most are optional
		return string(content)
	}
	top := gitroot.Find(s.Root())
	if actual := realPath(s.Root()); top == "" && gitroot.Find(actual) != "" {
		return nil, nil, fmt.Errorf("the workspace is a link into a repository; open %s", actual)
	}
	own, common := gitFolders(top, read)
	if top == "" || own == "" {
		consult(filepath.Join(s.Root(), gitName, "HEAD"))
		return nil, nil, errors.New("the workspace is in no git repository")
	}
	config := loadGitConfig(own, common, read)
	switch {
	case config.values["extensions.objectformat"] == "sha256":
		return nil, nil, errors.New("crd-ls reads no repository with SHA-256 hashes; check without a base")
	case config.values["extensions.refstorage"] == "reftable":
		return nil, nil, errors.New("crd-ls reads no reftable; run `git refs migrate --ref-format=files`")
	}
	h := &s.source.history
	h.mu.Lock()
	defer h.mu.Unlock()
	repository := git.Open(own, common)
	if h.commit != nil && h.commit.gitFolder == own {
		repository = h.commit.Repository
	}
	defer repository.Release()
	named, err := repository.Resolve(s.source.Base, consult)
	if err != nil {
		return nil, nil, err
	}
	latest, err := repository.Resolve("HEAD", consult)
	if err != nil {
		return nil, nil, err
	}
	open := func(c git.Commit) *commit {
		return &commit{Repository: repository, top: top, gitFolder: own, hash: c.Hash, tree: c.Tree}
	}
	if h.commit == nil || h.commit.Repository != repository || h.named != named.Hash || h.head != latest.Hash {
		found, err := repository.MergeBase(named, latest)
		if err != nil {
			return nil, nil, err
		}
		h.commit, h.named, h.head = open(found), named.Hash, latest.Hash
	}
	if config.isSet("core.sparsecheckout") {
		head = open(latest)
	}
	return h.commit, head, nil
}
