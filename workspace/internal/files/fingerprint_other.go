//go:build !linux && !darwin

package files

import (
	"io/fs"
	"time"
)

// lastChange knows nothing here, so every file is read.
func lastChange(fs.FileInfo) (inode uint64, at time.Time) { return 0, at }
