package main

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputsNameTheRunnersPathsAndNotTheContainers(t *testing.T) {
	j, mounts := newJob(t, files{"a/SKILL.md": skill("a")}), t.TempDir()
	j.env["RUNNER_WORKSPACE"] = "/home/runner/work/notes"
	for temp, want := range map[string]string{"runner_temp": "/home/runner/work/_temp", "not-in-a-container": mounts + "/not-in-a-container"} {
		j.env["RUNNER_TEMP"] = filepath.Join(mounts, temp)
		r := j.run(0, "sarif-file="+filepath.Join(mounts, temp, "out", "a.sarif"))
		contains(t, r.outputs, "sarif-file="+want+"/out/a.sarif\n", "report-file=skillscan.json\n")
	}
}

// The run of a pull_request_target workflow may name the base branch's commit as its head.
func TestARunAfterPullRequestTargetDoesNotJudgeMain(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.Propose(files{"bad/SKILL.md": skill("bad", attack)})
	after := func(main, head, from string) {
		j.Git("checkout", "--quiet", "--detach", head)
		j.on("workflow_run", main, "refs/heads/main",
			`, "workflow_run": {"event": "pull_request_target", "head_sha": "`+head+`", "head_repository": `+from+`}`)
	}
	for _, from := range []string{sameRepo, fork} {
		after(pull.Base, pull.Base, from)
		contains(t, j.run(2).log, "does not say which pull request")
	}
	after(pull.Merge, pull.Base, sameRepo) // main has moved on since
	contains(t, j.run(2).log, "does not say which pull request")
	after(pull.Base, pull.Head, fork)
	j.run(1)
}

func TestEventFieldsThatWeDoNotUseAreNotDecoded(t *testing.T) {
	const repository = `{"id": 2, "custom_properties": {"teams": ["a", "b"]}, "created_at": "soon"}`
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.pullRequest(repository, files{"bad/SKILL.md": skill("bad", attack)})
	equal(t, "fork", j.run(1).report.Changes.Fork, true)

	j.on("workflow_run", pull.Base, "refs/heads/main", `, "workflow_run": {"event": "pull_request", "head_sha": "`+pull.Head+
		`", "head_repository": `+repository+`, "pull_requests": [`+pullJSON(pull, repository)+`]}`)
	j.run(1).wantSkill("bad", "added", isNew)
}

// GitHub refuses to let GITHUB_TOKEN move a tag across a change to a workflow file.
func TestTheMajorTagIsMovedWithATokenThatMayChangeWorkflows(t *testing.T) {
	_, job, _ := strings.Cut(contentOf(".github/workflows", "release.yml"), "\n  major-tag:\n")
	contains(t, job, "token: ${{ secrets.RELEASE_TOKEN }}", "git push")
}

func TestAPIFieldsThatWeDoNotUseAreNotDecoded(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a")})
	pull := j.Propose(files{"bad/SKILL.md": skill("bad", attack)})
	j.on("issue_comment", pull.Base, "refs/heads/main", `, "issue": {"number": 7, "pull_request": {}}`)
	j.github.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		asked := strings.HasSuffix(r.URL.Path, "/pulls/7")
		if asked {
			_, _ = io.WriteString(w, pullJSON(pull, `{"id": 2, "custom_properties": {"teams": ["a", "b"]}}`))
		}
		return asked
	}
	j.run(1).wantSkill("bad", "added", isNew)
}
