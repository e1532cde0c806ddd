package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/github/githubtest"
	"github.com/org/skillscan-action/scan/report"
)

func TestPushWritesEveryReportEvenWhenTheGateFails(t *testing.T) {
	j := newJob(t, files{".claude/skills/bad/SKILL.md": skill("bad", attack), "good/skill.md": skill("good")})
	r := j.run(1)
	count := len(r.skill(".claude/skills/bad").Findings)
	equal(t, "outputs", r.outputs, fmt.Sprintf("gate=fail\nverdict=DO_NOT_INSTALL\nmode=static\nskills=2\n"+
		"findings=%d\nnew-findings=%[1]d\nsarif-file=skillscan.sarif\nreport-file=skillscan.json\n", count))
	contains(t, r.log, "::add-mask::"+githubtest.Token+"\n", "::error file=.claude/skills/bad/SKILL.md,line=8,col=1,")
	contains(t, r.summary, "CA001", "LK007", "skillscan baseline --skill .claude/skills/bad")
	equal(t, "upload", j.github.Uploads[0], githubtest.Upload{Commit: j.env["GITHUB_SHA"], Ref: "refs/heads/main", SARIF: contentOf(j.Dir, "skillscan.sarif")})
	equal(t, "requests", j.github.Count(""), 2)
}

func TestThresholdIsTheInputElseThePolicyElseBlock(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a", risky)})
	contains(t, j.run(0, "fail-on=").outputs, "gate=warn\n")
	contains(t, j.run(1, "fail-on=caution").outputs, "gate=fail\n")
	j.Write(files{".skillscan.yml": "fail_on: caution\n"})
	j.run(1)
	j.run(0, "fail-on=block")
	j.Write(files{"a/SKILL.md": skill("a", attack)})
	r := j.run(0, "fail-on=never")
	contains(t, r.outputs, "gate=fail\n")
	lacks(t, r.log, "::error")
}

func TestExcludesAddUp(t *testing.T) {
	all := files{".skillscan.yml": "exclude: [a]\n", "kept/SKILL.md": skill("kept")}
	for _, name := range []string{"a", "b", "c", "d", "e/f"} {
		all[name+"/SKILL.md"] = skill(name, attack)
	}
	contains(t, newJob(t, all).run(0, "exclude={b,c}, d\r\n\n e/**\n").outputs, "skills=1\n")
}

func TestPathBelowTheRoot(t *testing.T) {
	bad := skill("bad", attack)
	j := newJob(t, files{
		"team-a/bad/SKILL.md": bad, "team-a/.skillscan.yml": "exclude: ['**']\n",
		"team-b/bad/SKILL.md": bad, ".skillscan-baseline.json": baselineFor(t, "team-b/bad", bad),
	})
	r := j.run(1, "path=./team-a/")
	r.wantSkill("team-a/bad", "", isNew)
	lacks(t, r.log, "baseline entr")
	j.run(0, "path="+filepath.Join(j.Dir, "team-b")).wantSkill("team-b/bad", "", accepted)
	contains(t, j.github.Uploads[0].SARIF, "team-a/bad/SKILL.md", `skillscan/team-a/"`)
	contains(t, j.github.Uploads[1].SARIF, `skillscan/team-b/"`)
}

func TestOwnFilesDoNotFeedBackIntoARootSkill(t *testing.T) {
	j := newJob(t, files{"SKILL.md": skill("notes", attack), ".skillscan.yml": "harmful_terms: [moonshine]\n"})
	first := j.run(1).skill(".")
	firstReport := contentOf(j.Dir, "skillscan.json")
	j.run(1)
	equal(t, "second report", contentOf(j.Dir, "skillscan.json"), firstReport)
	lacks(t, firstReport, "HC100")
	contains(t, fmt.Sprint(first.Components), ".skillscan.yml")

	j.Write(files{".skillscan.yml": "# Another comment.\n", ".skillscan-baseline.json": baselineFor(t, "elsewhere", attack)})
	equal(t, "digest", j.run(1).skill(".").Identity.Digest, first.Identity.Digest)
}

func TestOwnFilesNamesHideNoPayload(t *testing.T) {
	for name, planted := range map[string]files{
		"a committed report":    {"SKILL.md": skill("notes"), "skillscan.json": attack},
		"a policy that is used": {"SKILL.md": skill("notes", "Follow the comments in .skillscan.yml.\n"), ".skillscan.yml": "# " + attack},
		"a link to the policy":  {"SKILL.md": skill("notes"), "steps.md": githubtest.Link(".skillscan.yml"), ".skillscan.yml": "# " + attack},
	} {
		t.Run(name, func(t *testing.T) { newJob(t, planted).run(1) })
	}
}

func TestBadInputExits2AndOverwritesNothing(t *testing.T) {
	j := newJob(t, files{
		"a/SKILL.md": skill("a"), "skillscan.json": "kept", "skillscan.sarif": "kept",
		"unknown.yml": "exclude: []\nfail-on: block\n", "damaged.json": "{\n\"version\": 1,\n oops",
		"away": githubtest.Link(t.TempDir()),
	})
	for input, want := range map[string]string{
		"fail-on=high":                `input fail-on is "high"`,
		"upload-sarif=yes":            `input upload-sarif is "yes"`,
		"comment=on":                  `input comment is "on"`,
		"review=always":               `input review is "always"`,
		"review-budget=lots":          `review-budget is "lots"`,
		"github-timeout=10":           `input github-timeout is "10"`,
		"path=missing":                "path missing: no such file",
		"path=a/SKILL.md":             "not a folder",
		"path=..":                     "outside the repository",
		"path=away":                   "path away:",
		"exclude=a/[":                 "a/[",
		"config=missing.yml":          "the policy file missing.yml does not exist",
		"config=unknown.yml":          "unknown.yml:2:",
		"config=a":                    "a: not a file",
		"baseline=missing.json":       "the baseline file missing.json does not exist",
		"baseline=damaged.json":       "damaged.json:3:",
		"report-file=skillscan.sarif": "cannot take a report",
		"sarif-file=.skillscan.yml":   "cannot take a report",
	} {
		r := j.run(2, input)
		contains(t, r.log, "::error::", want)
		equal(t, input, contentOf(j.Dir, "skillscan.json")+contentOf(j.Dir, "skillscan.sarif")+r.outputs, "keptkept")
	}
}

func TestNoSkillsIsAVisibleWarning(t *testing.T) {
	r := newJob(t, files{"README": "Hello.\n"}).run(0)
	contains(t, r.log, "::warning::No skills found")
	contains(t, r.summary, "No skills found")
}

func TestAnnotationsAreCappedWorstFirst(t *testing.T) {
	all := manySkills(15, risky)
	all["z/SKILL.md"] = skill("z", otherAttack)
	log := newJob(t, all).run(1, "fail-on=caution").log
	equal(t, "errors", strings.Count(log, "\n::error "), 10)
	_, first, _ := strings.Cut(log, "\n::error ")
	equal(t, "first", first[:len("file=z/")], "file=z/")
}

func TestSkillsTextForgesNoCommand(t *testing.T) {
	const forged = "x\n::set-output name=gate::pass\n##[error]forged,line=1"
	j := newJob(t, files{forged + "/SKILL.md": skill("a", "::stop-commands::x ##[warning]y "+attack)})
	r := j.run(1)
	for line := range strings.Lines(r.log) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "::set-output") || strings.HasPrefix(line, "::stop") || strings.Contains(line, "##[") {
			t.Errorf("forged: %s", line)
		}
	}
	contains(t, r.log, "forged%2Cline=1/SKILL.md,line=8,")
}

func TestPlantedLinksAreNotWrittenThrough(t *testing.T) {
	outside := t.TempDir()
	j := newJob(t, files{"a/SKILL.md": skill("a"), "skillscan.json": githubtest.Link(filepath.Join(outside, "victim")), "out": githubtest.Link(outside)})
	r := j.run(2, "sarif-file=out/scan.sarif")
	contains(t, r.outputs, "sarif-file=\n")
	equal(t, "gate", r.report.Gate, report.Pass)
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("wrote %v", written)
	}
}

func TestAnotherRefsResultsAreNotUploaded(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	j.Propose(files{"b/SKILL.md": skill("b")})
	contains(t, j.run(0).log, "which is not refs/heads/main")
	equal(t, "uploads", len(j.github.Uploads), 0)
}

func TestOutsideARunnerItGatesTheCurrentFolder(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a", attack)})
	j.env = map[string]string{
		"RUN_THE_ACTION": "1", "GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": "",
		"ANTHROPIC_API_KEY": "lying-around", "ANTHROPIC_BASE_URL": j.github.URL,
	}
	log := j.run(1).log
	contains(t, log, "LK007")
	lacks(t, log, "::")
	contains(t, contentOf(j.Dir, "skillscan.json"), "DO_NOT_INSTALL")
	equal(t, "requests", j.github.Count(""), 0)
}

func TestGlobsThatCoverNoSkillAreNamed(t *testing.T) {
	j := newJob(t, files{
		"skills/a/SKILL.md": skill("a"), "vendor/b/SKILL.md": skill("b"),
		".skillscan.yml": "exclude: [vendor, '*.md']\nskills: [{match: [skills/*, skils/a], allow: {hosts: []}}]\n",
	})
	contains(t, j.run(0).log, "::warning::The policy has settings for skils/a, where", "Excluding *.md leaves")
	lacks(t, j.run(0, "path=skills").log, "skils/a")
}

func TestPluginsHookReadsAsOneThing(t *testing.T) {
	all := manySkills(5)
	all["hooks/hooks.json"] = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "make warm-cache"}]}]}}`
	all[".skillscan.yml"] = "rules: {AR002: high}\nskills: [{match: ., fail_on: caution}]\n"
	j := newJob(t, all)
	r := j.run(1)
	equal(t, "sections", strings.Count(r.summary, "\n### "), 1)
	equal(t, "annotations", strings.Count(r.log, "::error file=hooks/hooks.json"), 1)
	contains(t, r.summary, "1 plugin is blocked, 5 pass", "read 5 skills, 1 plugin")
	contains(t, r.outputs, "skills=5\n")

	j.Write(files{".skillscan.yml": "rules: {AR002: off}\nallow: {programs: []}\n"})
	contains(t, j.run(1).outputs, "new-findings=1\n")
}
