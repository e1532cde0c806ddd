package installed_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/skillscan-action/internal/input/installed"
)

func TestSkills(t *testing.T) {
	machine, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq(`
		home/.claude/skills/own/SKILL.md home/.claude/skills/readme.txt home/.claude/skills/empty/a.txt home/.cursor
		home/.claude/plugins/cache/shop/tool/1.0/skills/deep/skill.md home/.agents/skills/shared/SKILL.md
		home/elsewhere/linked/SKILL.md home/papers/tax.txt codex/skills/moved/SKILL.md .claude/skills/above/SKILL.md
		repo/.git/HEAD repo/.github/skills/team/SKILL.md repo/app/.agents/skills/local/SKILL.md`) {
		files[name] = &fstest.MapFile{}
	}
	if err := os.CopyFS(machine, files); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"home/.claude/skills/shared":     "home/.agents/skills/shared",
		"home/.claude/skills/linked":     "home/elsewhere/linked",
		"home/.claude/skills/dangling":   "absent",
		"repo/app/.agents/skills/prying": "home",
		"repo/app/.codex/skills":         ".",
	} {
		link = filepath.Join(machine, link)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Join(machine, target), link); err != nil {
			t.Skip("no symlinks here:", err)
		}
	}
	env := map[string]string{"HOME": filepath.Join(machine, "home"), "CODEX_HOME": filepath.Join(machine, "codex")}
	found, err := installed.Find(filepath.Join(machine, "repo/app"), func(name string) string { return env[name] })
	var got []string
	for _, target := range found.Targets {
		if name, inside := strings.CutPrefix(target.Path, machine); inside || !filepath.IsAbs(name) { // this machine may have /etc/codex
			got = append(got, filepath.ToSlash(name))
		}
	}
	want := []string{
		"/codex", "/codex/skills/moved", "/home", "/home/.agents/skills/shared", "/home/.claude/plugins/cache/shop/tool/1.0", "/home/.claude/skills/own",
		"/home/elsewhere/linked", "/repo", "/repo/.github/skills/team", ".agents/skills/local",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}
