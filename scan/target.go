package scan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/org/skillscan-action/internal/system/fspath"
	"github.com/org/skillscan-action/scan/internal/read/archive"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/read/memfs"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/report"
)

// Limits on a file or an archive that is held in memory as a root.
const (
	largestLoad = 512 << 20
	mostLoaded  = 500_000
)

// OpenRoot returns a folder as a file system that no path or link can leave.
func OpenRoot(name string) (fs.FS, io.Closer, error) {
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, nil, err
	}
	return tree.Disk{Root: root}, root, nil
}

// Target scans a local folder, file or archive on its own. If it holds no unit, it is one skill.
// Unless opts has a Prefix, sources start with the name, or for a lone file with its folder.
func Target(ctx context.Context, name string, opts Options) ([]report.Skill, error) {
	skills, err := target(ctx, name, opts)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: %w", name, fspath.Cause(err))
	}
	return skills, err
}

func target(ctx context.Context, name string, opts Options) ([]report.Skill, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		fsys, closer, err := OpenRoot(name)
		if err != nil {
			return nil, err
		}
		defer closer.Close()
		opts.Prefix = cmp.Or(opts.Prefix, filepath.ToSlash(name))
		return Root(ctx, fsys, opts)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is neither a folder nor a regular file")
	case info.Size() > largestLoad:
		return nil, fmt.Errorf("it is larger than %d MiB: unpack it and scan the folder", largestLoad>>20)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	fsys, err := unpack(data)
	if fsys == nil && err == nil {
		fsys, err = Memory(map[string][]byte{filepath.Base(name): data})
		name = filepath.Dir(name)
	}
	if err != nil {
		return nil, err
	}
	opts.Prefix = cmp.Or(opts.Prefix, filepath.ToSlash(name))
	return Root(ctx, fsys, opts)
}

// Text scans a prompt, or the text of a SKILL.md, as a skill in a folder of that name.
func Text(ctx context.Context, name, text string, opts Options) (report.Skill, error) {
	fsys, err := Memory(map[string][]byte{"SKILL.md": []byte(text)})
	if err != nil {
		return report.Skill{}, err
	}
	opts.Prefix = path.Join(opts.Prefix, name)
	skills, err := Skills(ctx, fsys, []string{"."}, opts)
	if err != nil || len(skills) == 0 {
		return report.Skill{}, cmp.Or(err, errors.New("the profile leaves the text out"))
	}
	return skills[0], nil
}

// Memory returns files, by clean slash-separated path, as a root.
func Memory(files map[string][]byte) (fs.FS, error) {
	fsys := memfs.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := fsys.Add(name, 0, files[name]); err != nil {
			return nil, err
		}
	}
	return fsys, nil
}

// Load returns the content of a zip, a tar or a compressed tar as a root, and anything else
// as the one file of a root. That includes an archive that cannot be laid out as it is, because
// it is damaged, encrypted or has a member that leaves it: scanning it as a file says so.
func Load(name string, data []byte) (fs.FS, error) {
	if fsys, err := unpack(data); fsys != nil || err != nil {
		return fsys, err
	}
	return Memory(map[string][]byte{name: data})
}

var errTooLarge = fmt.Errorf("the archive holds more than %d MiB or %d files: unpack it and scan the folder", largestLoad>>20, mostLoaded)

// unpack returns no root, and no error, for what is to be scanned as one file.
func unpack(data []byte) (fs.FS, error) {
	format := filetype.Of(data).Name
	if format == filetype.Gzip || format == filetype.Bzip2 || format == filetype.XZ || format == filetype.Zstd {
		size, isTar := tarSize(format, data)
		if size > largestLoad {
			return nil, errTooLarge
		}
		if !isTar {
			return nil, nil
		}
		content := make([]byte, size)
		if _, err := io.ReadFull(archive.Decompress(format, bytes.NewReader(data)), content); err != nil {
			return nil, err
		}
		format, data = filetype.Tar, content
	}
	if format != filetype.Zip && format != filetype.Tar {
		return nil, nil
	}
	listing, err := archive.List(format, data)
	size := int64(0)
	for _, m := range listing.Members {
		if size += m.Size; size > largestLoad || len(listing.Members) > mostLoaded {
			return nil, errTooLarge
		}
	}
	whole := err == nil && len(listing.Members) > 0 && (listing.HasSkill() || !listing.IsOffice())
	if fsys := memfs.New(); whole && layOut(fsys, listing.Members) == nil {
		return fsys, nil
	}
	return nil, nil
}

// tarSize measures compressed data without keeping it, so that a bomb costs no memory.
func tarSize(format string, data []byte) (size int64, isTar bool) {
	packed := bytes.NewReader(data)
	content := archive.Decompress(format, packed)
	head := make([]byte, 512)
	if _, err := io.ReadFull(content, head); err != nil || filetype.Of(head).Name != filetype.Tar {
		return 0, false
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(content, largestLoad))
	return int64(len(head)) + rest, err == nil && len(bytes.Trim(data[len(data)-packed.Len():], "\x00")) == 0
}

func layOut(fsys *memfs.FS, members []archive.Member) error {
	for _, m := range members {
		name, _ := m.Path() // Add refuses a path that is not inside
		content, err := m.Content()
		if err != nil {
			return err
		}
		if err := fsys.Add(name, m.Mode, content); err != nil {
			return err
		}
	}
	return nil
}
