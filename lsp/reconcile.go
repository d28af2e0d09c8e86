package lsp

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/crd-ls/crd-ls/schema"
	"github.com/crd-ls/crd-ls/workspace"
	"github.com/crd-ls/crd-ls/workspace/config"
)

// reconcile makes the sessions fit the folders, the open documents and the
// settings, whichever of them changed. The state is locked.
func (s *server) reconcile() {
	if s.settings == nil || s.phase != running {
		return
	}
	wanted := map[workspace.Root]*session{}
	var want func(root workspace.Root, near string) *session
	want = func(root workspace.Root, near string) *session {
		if ses, ok := wanted[root]; ok {
			return ses
		}
		ses := s.sessionFor(root, near)
		if wanted[root] = ses; ses != nil {
			for _, nested := range ses.Snapshot().NestedRoots() {
				if s.folderOf(nested) != "" {
					want(workspace.Root{Folder: nested}, nested)
				}
			}
		}
		return ses
	}
	for _, folder := range s.folders {
		want(workspace.FindRoot(folder, folder), folder)
	}
	for _, path := range schema.SortedKeys(s.documents) {
		s.documents[path].moveTo(want(workspace.FindRoot(path, s.folderOf(path)), path))
	}
	maps.DeleteFunc(wanted, func(_ workspace.Root, ses *session) bool { return ses == nil })
	for root, old := range s.sessions {
		if wanted[root] != old {
			old.stop()
		}
		if wanted[root] == nil {
			go s.published.retract(s, root)
		}
	}
	s.sessions = wanted
}

// folderOf returns the innermost of the editor's folders that holds a path, or "".
func (s *server) folderOf(path string) string {
	found := ""
	for _, folder := range s.folders {
		if workspace.Within(folder, path) && len(folder) > len(found) {
			found = folder
		}
	}
	return found
}

// sessionFor returns a root's session, which is a new one if its settings have changed.
func (s *server) sessionFor(root workspace.Root, near string) *session {
	settings, err := workspace.LoadSettings(root, s.settings[s.folderOf(near)].Under(s.Flags), s.Systems)
	if err != nil {
		s.complain(err.Error())
	}
	folders := slices.DeleteFunc(slices.Clone(s.folders), func(folder string) bool {
		return !workspace.Within(root.Folder, folder) && !workspace.Within(folder, root.Folder)
	})
	if old := s.sessions[root]; old != nil && reflect.DeepEqual(old.Snapshot().Settings(), settings) && slices.Equal(old.folders, folders) {
		return old
	}
	cluster, err := s.clusterFor(root, settings)
	if err != nil {
		s.complain(err.Error())
		return nil
	}
	return s.startSession(workspace.New(root, settings, cluster), folders)
}

// clusterFor falls back on what the process already runs as, since some options are global.
func (s *server) clusterFor(root workspace.Root, settings config.Settings) (*schema.Cluster, error) {
	options := settings.Cluster
	cluster, err := s.Systems.Cluster(options)
	switch {
	case err == nil && s.primary == nil:
		s.primary, s.primaryOptions = &root, options
		fallthrough
	case err == nil:
		return cluster, nil
	case !errors.Is(err, schema.ErrRestart):
		s.complain(err.Error())
	case s.primary != nil && root != *s.primary:
		s.complain(root.Folder + ": " + err.Error() + ", as the first folder asks; open this one in a window of its own")
	case s.client.restarts:
		go s.notify("crd-ls/restart", struct{}{})
	default:
		s.complain(err.Error() + " until you restart it")
	}
	fallback := s.primaryOptions
	fallback.CrossplaneVersion = options.CrossplaneVersion
	return s.Systems.Cluster(fallback)
}

// allSessions returns the sessions by root, once they know their disks.
func (s *server) allSessions(r request) ([]*session, error) {
	if err := r.await(s.configured); err != nil {
		return nil, err
	}
	s.mu.Lock()
	sessions := slices.SortedFunc(maps.Values(s.sessions), func(a, b *session) int { return cmp.Compare(a.root.Folder, b.root.Folder) })
	s.mu.Unlock()
	for _, ses := range sessions {
		if err := r.await(ses.scanned); err != nil {
			return nil, err
		}
	}
	return sessions, nil
}

func (r request) await(done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-r.Done():
		return r.Err()
	}
}
