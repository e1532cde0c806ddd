package lock

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/skillscan-action/scan/report"
)

var monday = time.Date(2027, 2, 1, 10, 0, 0, 5, time.FixedZone("", 3600))

func unit(name string, version int, hosts ...string) *report.Skill {
	u := &report.Skill{Identity: report.Identity{Name: name, Kind: report.KindSkill, Source: "skills/" + name, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, name, version)))}}
	for _, host := range hosts {
		u.Capabilities = append(u.Capabilities, report.Capability{Kind: report.Host, Value: host})
	}
	return u
}

func approval(name string, version int, hosts ...string) Approval {
	return NewApproval(unit(name, version, hosts...), "security", "reviewed", monday.AddDate(0, 0, version))
}

// written adds the approvals to a new lock file, and returns its path and content.
func written(t testing.TB, approvals ...Approval) (path, content string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "skills.lock")
	if _, err := Approve(path, approvals); err != nil {
		t.Fatal(err)
	}
	return path, read(path)
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func parsed(t *testing.T, content string) *File {
	t.Helper()
	file, err := Parse("skills.lock", []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestFormat(t *testing.T) {
	notes, maps := approval("notes\u202e", 0, "b.example", "a.example", "b.example"), approval("maps", 0)
	want := `{
  "version": 1,
  "approvals": [
    {"name":"maps","digest":"` + maps.Digest + `","kind":"skill","source":"skills/maps","approved_by":"security","approved_at":"2027-02-01T09:00:00Z","reason":"reviewed","capabilities":{}},
    {"name":"notes\u202e","digest":"` + notes.Digest + `","kind":"skill","source":"skills/notes\u202e","approved_by":"security","approved_at":"2027-02-01T09:00:00Z","reason":"reviewed","capabilities":{"host":["a.example","b.example"]}}
  ]
}
`
	if _, got := written(t, notes, maps); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	for _, saved := range []string{want, "\uFEFF" + want, strings.ReplaceAll(want, "\n", "\r\n")} {
		if again, err := parsed(t, saved).encode(); err != nil || string(again) != want {
			t.Errorf("%q came back as %q: %v", saved, again, err)
		}
	}
}

func TestParallelWritersInAnyOrderGiveTheSameFile(t *testing.T) {
	var all []Approval
	for i := range 24 {
		all = append(all, approval(fmt.Sprint("skill", i%5), i))
	}
	_, want := written(t, all...)
	path := filepath.Join(t.TempDir(), "skills.lock")
	var writers sync.WaitGroup
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all)) {
		writers.Go(func() {
			if added, err := Approve(path, all[i:i+1]); err != nil || len(added) != 1 {
				t.Errorf("added %v: %v", added, err)
			}
		})
	}
	if writers.Wait(); read(path) != want {
		t.Errorf("got\n%s\nwant\n%s", read(path), want)
	}
}

func TestSeveralVersionsAndWhatIsNew(t *testing.T) {
	path, content := written(t, approval("notes", 2, "a.example", "b.example"), approval("notes", 1, "c.example"), approval("maps", 3))
	file, changed := parsed(t, content), unit("notes", 3, "a.example", "c.example")
	if file.Find(unit("notes", 1).Identity.Digest) == nil || file.Find(unit("notes", 2).Identity.Digest) == nil || file.Find(changed.Identity.Digest) != nil || file.Find("") != nil {
		t.Errorf("wrong digests are approved in %s", content)
	}
	for _, id := range []report.Identity{changed.Identity, {Name: "notes", Source: "moved"}, {Name: "renamed", Source: "skills/notes"}} {
		if added := file.Previous(id).Lacks(changed.Capabilities); !slices.Equal(added, changed.Capabilities[1:]) {
			t.Errorf("%v can newly do %v", id, added)
		}
	}
	if previous := file.Previous(unit("other", 1).Identity); previous != nil {
		t.Errorf("an unknown unit was compared with %v", previous)
	}
	again := NewApproval(unit("notes", 1), "platform", "again", monday)
	if added, err := Approve(path, []Approval{again}); err != nil || added != nil || read(path) != content {
		t.Errorf("a second approval added %v, with error %v, and left %s", added, err, read(path))
	}
}

func TestGitMergesApprovalsOfDifferentSkills(t *testing.T) {
	base := []Approval{approval("b", 1), approval("d", 1), approval("f", 1)}
	ours, _ := written(t, append(slices.Clone(base), approval("c", 1))...)
	theirs, _ := written(t, append(slices.Clone(base), approval("g", 1))...)
	ancestor, _ := written(t, base...)
	merged, err := exec.Command("git", "merge-file", "-p", ours, ancestor, theirs).Output()
	if _, want := written(t, append(base, approval("c", 1), approval("g", 1))...); err != nil || string(merged) != want {
		t.Errorf("merged to %s: %v", merged, err)
	}
}

func TestBadFileIsAnErrorAndStaysAsItIs(t *testing.T) {
	_, good := written(t, approval("maps", 1), approval("notes", 1))
	edit := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	for content, want := range map[string]string{
		"":                 ":1: the file is empty",
		"[]":               ":1: a lock file is a JSON object",
		`{"version": 1}`:   `:1: "approvals" is missing`,
		good[:len(good)-3]: ":6: not valid JSON",
		good + good:        ":8: not valid JSON",
		`{"approvals": [{"future": 1}], "version": 2}`:     ":1: version 2 needs a newer skillscan: this one reads version 1",
		`{"version": 1, "approvals": null}`:                `:1: "approvals" must be a list`,
		`{"version": 1, "approvals": [7]}`:                 ":1: an entry must be an object",
		`{"version": 1, "approvals": [], "approvals": []}`: `:1: "approvals" appears twice`,
		edit(`: 1`, `: "1"`):                               `:2: "version" must be the number 1`,
		edit(`"approvals"`, `"entries"`):                   `:3: unknown field "entries"`,
		edit(`    {"name":"notes"`, "<<<<<<< HEAD\n{"):     ":5: a merge conflict is unresolved",
		edit(`"name":"notes"`, `"title":"notes"`):          `:5: unknown field "title"`,
		edit(`"name":"notes"`, `"name":7`):                 `:5: "name" must be a string`,
		edit(`sha256:`, `sha256:0`):                        `:4: "digest" must be`,
		edit(`"security"`, `" "`):                          `:4: "approved_by" must`,
		edit(`"reviewed"`, `""`):                           `:4: "reason" must`,
		edit(`2027-02-02T`, `Tuesday `):                    `:4: "approved_at" must be a time`,
	} {
		path := filepath.Join(t.TempDir(), "skills.lock")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Approve(path, []Approval{approval("new", 1)}); err == nil || !strings.HasPrefix(err.Error(), path+want) || read(path) != content {
			t.Errorf("%q gave %v, want %q and the same file", content, err, want)
		}
	}
}

func TestApprovalNeedsADigest(t *testing.T) {
	path, content := written(t, approval("maps", 1))
	unread := NewApproval(&report.Skill{Identity: report.Identity{Source: "deep"}}, "security", "reviewed", monday)
	if _, err := Approve(path, []Approval{approval("notes", 1), unread}); err == nil || read(path) != content {
		t.Errorf("got %v and %s", err, read(path))
	}
}

func FuzzParse(f *testing.F) {
	_, content := written(f, approval("notes", 1, "a.example"))
	f.Add([]byte(content))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := Parse("skills.lock", data); err == nil {
			if encoded, err := file.encode(); err == nil && len(parsed(t, string(encoded)).byDigest) != len(file.byDigest) {
				t.Errorf("writing %q lost an approval", data)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	var all []Approval
	for i := range 1000 {
		all = append(all, approval(fmt.Sprint("skill", i), 1, "a.example", "b.example", "c.example"))
	}
	_, content := written(b, all...)
	for b.Loop() {
		if _, err := Parse("skills.lock", []byte(content)); err != nil {
			b.Fatal(err)
		}
	}
}
