package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/github/githubtest"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// excuses are a change that adds a bad skill, and each way to let it through.
func excuses(j *job) map[string]files {
	bad := skill("bad", attack)
	return map[string]files{
		"exclude":  {"bad/SKILL.md": bad, ".skillscan.yml": "exclude: [bad]\n"},
		"fail_on":  {"bad/SKILL.md": bad, ".skillscan.yml": "fail_on: never\n"},
		"baseline": {"bad/SKILL.md": bad, ".skillscan-baseline.json": baselineFor(j.t, "bad", bad)},
	}
}

func TestOnlyABranchCanExcuseItself(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	for name, change := range excuses(j) {
		for from, exit := range map[string]int{sameRepo: 0, fork: 1, "null": 1} {
			j.Write(files{"skillscan.json": githubtest.Gone, "skillscan.sarif": githubtest.Gone})
			j.pullRequest(from, change)
			changes := j.run(exit).report.Changes
			if len(changes.Controls) != 1 || changes.Controls[0].Proposed != (from != sameRepo) {
				t.Errorf("%s from %s: controls %+v", name, from, changes.Controls)
			}
		}
	}
}

func TestDependabotCountsAsAFork(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.Propose(excuses(j)["exclude"])
	j.on("pull_request", pull.Merge, "refs/pull/7/merge",
		`, "pull_request": `+strings.Replace(pullJSON(pull, sameRepo), "{", `{"user": {"login": "dependabot[bot]"},`, 1))
	equal(t, "fork", j.run(1).report.Changes.Fork, true)
}

func TestForkIsHeldToTheBasesPolicyAndBaseline(t *testing.T) {
	known := skill("known", attack)
	j := newJob(t, files{"ci/policy.yml": "fail_on: caution\n", ".skillscan-baseline.json": baselineFor(t, "known", known)})
	j.pullRequest(fork, files{
		"known/SKILL.md": known, "risky/SKILL.md": skill("risky", risky),
		"ci/policy.yml": "fail_on: [\n", ".skillscan-baseline.json": githubtest.Gone, ".github/workflows/skills.yml": "on: push\n",
	})
	r := j.run(1, "config=ci/policy.yml")
	r.wantSkill("known", report.Added, accepted)
	equal(t, "gate of the risky skill", r.skill("risky").Gate, report.Fail)
	equal(t, "controls", fmt.Sprint(r.report.Changes.Controls),
		"[{ci/policy.yml policy changed true} {.skillscan-baseline.json baseline removed true} {.github/workflows/skills.yml workflow added false}]")
	contains(t, r.log, "would break later runs", "::error file=risky/SKILL.md")
	contains(t, r.summary, "policy.yml", "skills.yml")
}

func TestForkCannotRedirectThePolicyThroughALink(t *testing.T) {
	j := newJob(t, files{".skillscan.yml": githubtest.Link("ci/policy.yml"), "ci/policy.yml": "fail_on: block\n"})
	j.pullRequest(fork, files{"bad/SKILL.md": skill("bad", attack), "ci/policy.yml": "fail_on: never\n"})
	equal(t, "controls", fmt.Sprint(j.run(1).report.Changes.Controls), "[{.skillscan.yml policy changed true}]")
}

func TestPolicyNamedThroughALinkToTheWorkspaceIsStillTheRepositorys(t *testing.T) {
	j := newJob(t, files{"policy.yml": "fail_on: block\n"})
	j.pullRequest(fork, files{"bad/SKILL.md": skill("bad", attack), "policy.yml": "fail_on: never\n"})
	alias := filepath.Join(t.TempDir(), "workspace")
	if err := os.Symlink(j.Dir, alias); err != nil {
		t.Fatal(err)
	}
	j.run(1, "config="+filepath.Join(alias, "policy.yml"))
}

func TestForkWhosePolicyCannotBeReadIsAnError(t *testing.T) {
	j := newJob(t, files{".skillscan.yml": "fail_on: caution\n"})
	j.pullRequest(fork, files{".skillscan.yml": "fail_on: never\n"})
	for _, part := range []string{"/git/trees", "/git/blobs"} {
		j.refuse(part, http.StatusNotFound, "Not Found")
		contains(t, j.run(2).log, "base commit", "404")
		equal(t, "report", contentOf(j.Dir, "skillscan.json"), "")
	}
}

func TestPrivilegedEventsNeedThePullRequestInTheWorkspace(t *testing.T) {
	for _, event := range []string{"pull_request_target", "workflow_run", "issue_comment"} {
		t.Run(event, func(t *testing.T) {
			j := newJob(t, files{"a/SKILL.md": skill("a", attack)})
			pull := j.Propose(excuses(j)["fail_on"])
			if err := json.Unmarshal([]byte("["+pullJSON(pull, fork)+"]"), &j.github.Pulls); err != nil {
				t.Fatal(err)
			}
			j.on(event, pull.Base, "refs/heads/main", map[string]string{
				"pull_request_target": `, "pull_request": ` + pullJSON(pull, fork),
				"workflow_run":        `, "workflow_run": {"event": "pull_request", "head_sha": "` + pull.Head + `", "head_repository": ` + fork + `}`,
				"issue_comment":       `, "issue": {"number": 7, "pull_request": {}}`,
			}[event])

			for i, ref := range []struct{ commit, name string }{{pull.Merge, "refs/pull/7/merge"}, {pull.Head, "refs/pull/7/head"}} {
				j.Git("checkout", "--quiet", "--detach", ref.commit)
				r := j.run(1)
				r.wantSkill("a", report.Unchanged, existing)
				r.wantSkill("bad", report.Added, isNew)
				equal(t, "upload", j.github.Uploads[i].Commit+" "+j.github.Uploads[i].Ref, ref.commit+" "+ref.name)
			}
			j.Git("checkout", "--quiet", "main")
			contains(t, j.run(2).log, "the workspace must hold the pull request")
			equal(t, "uploads", len(j.github.Uploads), 2)
		})
	}
}

func TestForksRunWithoutAPullRequestIsNotUploaded(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.Propose(excuses(j)["fail_on"])
	j.on("workflow_run", pull.Base, "refs/heads/main",
		`, "workflow_run": {"event": "pull_request", "head_branch": "main", "head_sha": "`+pull.Head+`", "head_repository": `+fork+`}`)
	equal(t, "base", j.run(1).report.Changes.Base, pull.Base)
	equal(t, "uploads", len(j.github.Uploads), 0)
}

func TestForksOwnMergeCannotNameTheBase(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.Propose(files{"README": "Hello.\n"})
	planted := j.Commit(excuses(j)["fail_on"])
	j.Git("checkout", "--quiet", "--detach", j.Git("commit-tree", "-p", planted, "-p", pull.Head, "-m", "merge", planted+"^{tree}"))
	j.on("pull_request_target", pull.Base, "refs/heads/main", `, "pull_request": `+pullJSON(pull, fork))
	equal(t, "base", j.run(1).report.Changes.Base, pull.Base)
}

func TestAnotherRepositorysCheckoutDoesNotJudgeItself(t *testing.T) {
	j := newJob(t, files{"README": "Hello.\n"})
	other := githubtest.NewRepo(t)
	other.Commit(excuses(j)["fail_on"])
	j.env["GITHUB_WORKSPACE"] = t.TempDir()
	other.Git("clone", "--quiet", ".", j.env["GITHUB_WORKSPACE"]+"/vendor")
	j.run(1, "path=vendor").wantSkill("vendor/bad", "", isNew)
}

func TestGitHubsOwnMergeIsKnownWithoutAskingForItsParents(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a", attack)})
	pull := j.Propose(files{"README": "Hello.\n"})
	j.on("pull_request_target", pull.Base, "refs/heads/main",
		`, "pull_request": `+strings.Replace(pullJSON(pull, fork), "{", `{"merge_commit_sha": "`+pull.Merge+`",`, 1))
	j.refuse("/git/commits", http.StatusNotFound, "Not Found")
	j.run(0).wantSkill("a", report.Unchanged, existing)
}

func TestLinkCannotBringInASkillFromAnExemptFolder(t *testing.T) {
	const excluded, lax = "exclude: [tests, '**/fixtures']\n", "skills: [{match: tests, fail_on: never}]\n"
	link, bad := githubtest.Link, skill("bad", attack)
	for name, test := range map[string]struct {
		policy string
		change files
		exit   int
	}{
		"to a new skill":       {excluded, files{"tests/new/SKILL.md": bad, "skills/new": link("../tests/new")}, 1},
		"to an old one":        {excluded, files{"skills/bad": link("../tests/bad")}, 1},
		"to the folder above":  {excluded, files{".claude/skills": link("../tests")}, 1},
		"through another link": {excluded, files{"skills": link("tests/group"), "tests/group/bad": link("../bad")}, 1},
		"where nothing fails":  {lax, files{"skills/bad": link("../tests/bad")}, 1},
		"a move out of there":  {lax, files{"skills/bad/SKILL.md": bad, "tests": githubtest.Gone}, 1},
		"from an exempt place": {excluded, files{"tests/again": link("bad"), "loop": link(".")}, 0},
		"to an exempt place":   {excluded, files{"site/fixtures/x/SKILL.md": bad, "docs": link("site")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, files{".skillscan.yml": test.policy, "tests/bad/SKILL.md": bad, "a/SKILL.md": skill("a")})
			j.pullRequest(fork, test.change)
			j.run(test.exit)
		})
	}
}

func TestOldLinkIntoAnExcludedFolderIsGatedAndStaysOld(t *testing.T) {
	j := newJob(t, files{".skillscan.yml": "exclude: [vendor]\n", "vendor/a/SKILL.md": skill("a", attack), "skills/a": githubtest.Link("../vendor/a")})
	contains(t, j.run(1).log, "vendor/a as skills/a")
	j.pullRequest(fork, files{"README": "Hello.\n"})
	j.run(0).wantSkill("vendor/a", report.Unchanged, existing)
}

func TestForkCannotHideInOurOwnFilesOfARootSkill(t *testing.T) {
	j := newJob(t, files{"SKILL.md": skill("notes"), ".skillscan.yml": "harmful_terms: [moonshine]\n"})
	j.pullRequest(fork, files{"README": "Hello.\n"})
	lacks(t, j.run(0).log, "HC100")
	for _, name := range []string{".skillscan.yml", ".skillscan-baseline.json", "skillscan.json"} {
		j.Git("clean", "--force")
		j.pullRequest(fork, files{name: "# " + attack})
		// A checkout that was made without git has no index to say what is committed.
		j.env["GITHUB_WORKSPACE"] = t.TempDir()
		j.Git("checkout-index", "--all", "--prefix="+j.env["GITHUB_WORKSPACE"]+"/")
		contains(t, j.run(1).log, "::error file="+name)
	}
}

func TestForksLockComesFromTheBase(t *testing.T) {
	lockOf := func(text string) string {
		unit, err := scan.Text(t.Context(), "a", text, scan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return `{"version": 1, "approvals": [{"digest": "` + unit.Identity.Digest + `", "name": "a", "approved_by": "Security", "approved_at": "2027-01-01T00:00:00Z", "reason": "Read it"}]}`
	}
	edited := skill("a", "Keep the headings.\n")
	j := newJob(t, files{"a/SKILL.md": skill("a"), "skills.lock": lockOf(skill("a"))})
	j.run(0, "lock=skills.lock")
	for from, exit := range map[string]int{sameRepo: 0, fork: 1} {
		j.Write(files{"skillscan.json": githubtest.Gone, "skillscan.sarif": githubtest.Gone})
		j.pullRequest(from, files{"a/SKILL.md": edited, "skills.lock": lockOf(edited)})
		r := j.run(exit, "lock=skills.lock")
		equal(t, "controls", fmt.Sprint(r.report.Changes.Controls), fmt.Sprintf("[{skills.lock lock changed %t}]", from == fork))
		equal(t, "commit", r.report.Commit, j.env["GITHUB_SHA"])
		equal(t, "says what changed", strings.Contains(r.log, "has changed since Security approved it"), from == fork)
	}
}
