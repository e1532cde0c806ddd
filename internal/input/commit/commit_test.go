package commit_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/org/skillscan-action/internal/input/commit"
)

const someCommit = "0123456789012345678901234567890123456789"

// store holds one commit, and counts the blobs that are asked for.
type store struct {
	files   fstest.MapFS
	fetched int
}

func (s *store) Tree(context.Context, string) (entries []commit.Entry, _ error) {
	for name, file := range s.files {
		mode := map[fs.FileMode]string{0: "100644", 0o755: "100755", fs.ModeSymlink: "120000"}[file.Mode]
		entries = append(entries, commit.Entry{Path: name, Mode: mode, ID: commit.BlobID(file.Data, 40), Size: int64(len(file.Data))})
	}
	return entries, nil
}

func (s *store) Blobs(_ context.Context, _ string, ids []string) (map[string][]byte, error) {
	s.fetched += len(ids)
	blobs := map[string][]byte{}
	for _, file := range s.files {
		if id := commit.BlobID(file.Data, 40); slices.Contains(ids, id) {
			blobs[id] = file.Data
		}
	}
	return blobs, nil
}

func text(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func open(t interface{ Fatal(...any) }, base, working fstest.MapFS) (*commit.Snapshot, *store) {
	s := &store{files: base}
	snapshot, err := commit.Open(context.Background(), s, someCommit, someCommit, working)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot, s
}

func TestBlobIDIsGits(t *testing.T) {
	for _, want := range []string{"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"} {
		if got := commit.BlobID(nil, len(want)); got != want {
			t.Errorf("the empty blob is %s, want %s", got, want)
		}
	}
}

func TestSnapshotIsAFileSystem(t *testing.T) {
	snapshot, _ := open(t, fstest.MapFS{"a/same": text("1"), "a/b/edited": text("2"), "gone": text("3")},
		fstest.MapFS{"a/same": text("1"), "a/b/edited": text("two")})
	if err := fstest.TestFS(snapshot, "a/same", "a/b/edited", "gone"); err != nil {
		t.Error(err)
	}
}

func TestLinksResolveWithinTheCommit(t *testing.T) {
	snapshot, _ := open(t, fstest.MapFS{
		"real/file": text("old"), "a/folder": link("../real"), "hop": link("a/folder/../real/file"),
		"up": link("../secret"), "absolute": link("/real/file"), "loop": link("loop"),
	}, fstest.MapFS{"real/file": text("new")})
	for name, want := range map[string]string{"a/folder/file": "old", "hop": "old", "up": "", "absolute": "", "loop": "", "real/file/x": ""} {
		if got, err := fs.ReadFile(snapshot, name); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestWhatCountsAsTheSameFile(t *testing.T) {
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("large")))
	for name, test := range map[string]struct {
		base, working *fstest.MapFile
		same          bool
	}{
		"converted line endings": {text("a\nb\n"), text("a\r\nb\r\n"), true},
		"a binary's CRLF":        {text("\x00\n"), text("\x00\r\n"), false},
		"a fetched LFS object":   {text(pointer), text("large"), true},
		"another LFS object":     {text(pointer), text("other"), false},
		"made executable":        {text("a"), &fstest.MapFile{Data: []byte("a"), Mode: 0o755}, false},
		"made a link":            {text("a"), link("a"), false},
		"an equal link":          {link("a"), link("a"), true},
	} {
		if snapshot, _ := open(t, fstest.MapFS{"f": test.base}, fstest.MapFS{"f": test.working}); snapshot.Same("f") != test.same {
			t.Errorf("%s: Same is %v", name, !test.same)
		}
	}
}

func TestSnapshotReadsAsTheCommitAndFetchesOnlyWhatDiffers(t *testing.T) {
	tree := rapid.MapOf(rapid.StringMatching(`([ab]/){0,2}[xyz]`), rapid.Map(rapid.StringMatching(`[0-3]`), text))
	rapid.Check(t, func(t *rapid.T) {
		base, working := tree.Draw(t, "base"), tree.Draw(t, "working")
		both := maps.Clone(base)
		maps.Copy(both, working)
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool {
			return base[name] != nil && working[name] != nil && slices.Equal(base[name].Data, working[name].Data)
		})
		snapshot, store := open(t, base, working)
		if got := snapshot.Diff("."); !slices.Equal(got, want) {
			t.Fatalf("Diff is %v, want %v", got, want)
		}
		for name, file := range base {
			if got, err := fs.ReadFile(snapshot, name); err != nil || !slices.Equal(got, file.Data) {
				t.Fatalf("%s: got %q, %v; want %q", name, got, err, file.Data)
			}
		}
		if store.fetched > len(want) {
			t.Fatalf("fetched %d blobs for %d changed files", store.fetched, len(want))
		}
	})
}
