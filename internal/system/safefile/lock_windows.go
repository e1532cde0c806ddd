package safefile

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// lock waits for the right to update a file. It holds a second file open that
// nobody else may open, and that Windows deletes when it is closed or the process dies.
func lock(path string) (io.Closer, error) {
	const deleteOnClose, sharingViolation = 0x04000000, syscall.Errno(32)
	path += ".updating"
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	for denials := 0; ; time.Sleep(10 * time.Millisecond) {
		handle, err := syscall.CreateFile(name, syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, deleteOnClose, 0)
		switch {
		case err == nil:
			return os.NewFile(uintptr(handle), path), nil
		case errors.Is(err, syscall.ERROR_ACCESS_DENIED) && denials < 100: // also the answer while the file is being deleted
			denials++
		case !errors.Is(err, sharingViolation):
			return nil, err
		}
	}
}
