package files

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/crd-ls/crd-ls/workspace/internal/query"
)

// A later process need not read a file to learn that it is the same. Like git, it goes by the
// file's inode, its size and its times, among them that of the last change, which no program can set.

// trustedAge is longer than the step of any file system's clock. A file that was
// changed more recently could change again, and keep its times.
var trustedAge = 3 * time.Second

// fingerprintOf stands for a state of a file. It is 0 if only reading can tell that state from the next.
func fingerprintOf(path string, standing Standing, info fs.FileInfo) uint64 {
	inode, changed := lastChange(info)
	if inode == 0 || time.Since(changed) < trustedAge {
		return 0
	}
	return query.Stamp(path, int(standing), inode, uint64(changed.UnixNano()), uint64(info.ModTime().UnixNano()), uint64(info.Size()))
}

// A record is a fingerprint, and what reading that file gave: its matches and its hash.
type record [8 + 4 + sha256.Size]byte

var records = query.DefineProbe("files.records", func(c *query.Ctx, _ query.All) []byte {
	sorted := Current.Get(c).sorted
	all := make([]byte, 0, len(sorted)*len(record{}))
	for _, f := range sorted {
		if f.fingerprint != 0 && f.Err == nil && f.original == nil {
			all = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(all, f.fingerprint), f.matches)
			all = append(all, f.Hash[:]...)
		}
	}
	return all
}, xxhash.Sum64)

var savedRecords = query.Define("files.savedRecords", records.Get).Saved()

// SaveFingerprints adds those of the listed files to what the memo saves.
func SaveFingerprints(c *query.Ctx) { savedRecords.Get(c, query.Whole) }

// UseFingerprints lets later scans go by those that the memo has loaded.
func UseFingerprints(c *query.Ctx) {
	saved, _ := savedRecords.Latest(c, query.Whole) // without any, all files are read
	known := make(map[uint64]*record, len(saved)/len(record{}))
	for r := range slices.Chunk(saved, len(record{})) {
		known[binary.LittleEndian.Uint64(r)] = (*record)(r)
	}
	Current.Get(c).source.records.Store(&known)
}

// recognize fills in a file from its record, and reports whether there is one.
func (s *Source) recognize(f *File) bool {
	known := s.records.Load()
	if known == nil || (*known)[f.fingerprint] == nil {
		return false
	}
	r := (*known)[f.fingerprint]
	f.matches, f.Hash, f.source, f.isUnread = binary.LittleEndian.Uint32(r[8:]), [sha256.Size]byte(r[12:]), s, true
	return true
}
