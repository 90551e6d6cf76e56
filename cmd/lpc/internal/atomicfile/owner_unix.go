//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func copyOwner(f *os.File, old fs.FileInfo) error {
	owner := old.Sys().(*syscall.Stat_t)
	return f.Chown(int(owner.Uid), int(owner.Gid))
}
