package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// paste runs each `skillscan baseline` command of a summary in a folder, as its reader would.
func paste(t *testing.T, program, dir, summary string) {
	t.Helper()
	word := regexp.MustCompile(`"[^"]*"|\S+`)
	for _, command := range regexp.MustCompile(`(?m)^skillscan (baseline .*)$`).FindAllStringSubmatch(summary, -1) {
		cmd := exec.Command(program, word.FindAllString(command[1], -1)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, out)
		}
	}
}

func TestTheCommandsInASummaryWork(t *testing.T) {
	program := filepath.Join(t.TempDir(), "skillscan.exe")
	if out, err := exec.Command("go", "build", "-o", program, "./cmd/skillscan").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Run("for a fork, without its files", func(t *testing.T) {
		change := files{"my notes/SKILL.md": skill("my-notes", attack)}
		j := newJob(t, files{"a/SKILL.md": skill("a")})
		j.pullRequest(fork, change)
		r := j.run(1)
		contains(t, r.summary, "ask a maintainer to accept it", "For maintainers", "merged into the base branch")
		lacks(t, r.summary, "False alarm? Accept it")
		clone := t.TempDir()
		paste(t, program, clone, r.summary)

		j.Git("checkout", "--quiet", "main")
		j.Commit(files{".skillscan-baseline.json": contentOf(clone, ".skillscan-baseline.json")})
		j.pullRequest(fork, change)
		contains(t, j.run(0).summary, "Ready to merge", "No new findings")
	})
	t.Run("on the first push, as one command", func(t *testing.T) {
		all := files{}
		for i := range 10 {
			name := fmt.Sprint("skill", i)
			all[name+"/SKILL.md"] = skill(name, risky)
		}
		j := newJob(t, all)
		r := j.run(1, "fail-on=caution")
		contains(t, r.summary, "The check fails")
		lacks(t, r.summary, "merge")
		equal(t, "commands", strings.Count(r.summary, "\nskillscan baseline "), 1)
		paste(t, program, j.Dir, r.summary)
		lacks(t, j.run(0, "fail-on=caution").summary, "New to skillscan?")
	})
}
