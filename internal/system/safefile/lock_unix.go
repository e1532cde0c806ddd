//go:build unix

package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// lock waits for the right to update a file. It locks the folder, because the file
// may not exist yet and each update replaces it. The system unlocks when a process dies.
func lock(path string) (io.Closer, error) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	for {
		if err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err == nil {
			return folder, nil
		} else if !errors.Is(err, syscall.EINTR) {
			folder.Close()
			return nil, err
		}
	}
}
