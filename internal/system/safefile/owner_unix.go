//go:build unix

package safefile

import (
	"os"
	"path/filepath"
	"syscall"
)

// inheritOwner gives what root has just created to the owner of the folder that holds it.
// The Action runs as root in a container, and a self-hosted runner, which does not,
// could never delete a folder of root's. A failure is ignored: the file is still usable.
func inheritOwner(path string) {
	if os.Geteuid() != 0 {
		return
	}
	if info, err := os.Stat(filepath.Dir(path)); err == nil {
		if parent, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = os.Lchown(path, int(parent.Uid), int(parent.Gid))
		}
	}
}
