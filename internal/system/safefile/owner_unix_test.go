//go:build unix

package safefile

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRootLeavesNothingThatTheFoldersOwnerCannotDelete(t *testing.T) {
	const runner = 1001
	workspace := t.TempDir()
	if os.Geteuid() != 0 || os.Chown(workspace, runner, runner) != nil {
		t.Skip("only root can create files for another user")
	}
	report := filepath.Join(workspace, "out", "reports", "skillscan.json")
	if err := Write(report, func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for path := report; path != workspace; path = filepath.Dir(path) {
		var info syscall.Stat_t
		if err := syscall.Stat(path, &info); err != nil || info.Uid != runner || info.Gid != runner {
			t.Errorf("%s belongs to %d:%d, err = %v", path, info.Uid, info.Gid, err)
		}
	}
}
