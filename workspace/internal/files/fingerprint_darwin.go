package files

import (
	"io/fs"
	"syscall"
	"time"
)

func lastChange(info fs.FileInfo) (inode uint64, at time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, time.Unix(stat.Ctimespec.Unix())
}
