package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/github/githubtest"
	"github.com/org/skillscan-action/scan/report"
)

const (
	marketplaceFile = ".claude-plugin/marketplace.json"
	tidy            = marketplaceFile + "#tidy"
)

// marketplace lists one entry on each line, from line 2. The first is named tidy.
func marketplace(sources ...string) files {
	for i, source := range sources {
		sources[i] = fmt.Sprintf(`{"name": "tidy%s", "source": %s}`, strings.Repeat("-", i), source)
	}
	return files{marketplaceFile: "{\"plugins\": [\n" + strings.Join(sources, ",\n") + "\n]}\n"}
}

func pinned(repository, sha string) string {
	return `{"source": "url", "url": "https://github.com/` + repository + `.git", "sha": "` + sha + `"}`
}

// newMarketplace pins a plugin that has one old finding.
func newMarketplace(t testing.TB) (j *job, plugin *githubtest.Repo) {
	plugin = githubtest.NewRepo(t)
	first := plugin.Commit(files{"skills/a/SKILL.md": skill("a", attack), "commands/go.md": "Tidy up.\n", "src/x.sh": otherAttack, "a": "1", "b": "2"})
	all := marketplace(pinned("other/tidy", first))
	all[".gitignore"] = "skillscan.*\n"
	j = newJob(t, all)
	j.github.Others = map[string]*githubtest.Repo{"other/tidy": plugin, "acme/private": plugin}
	return j, plugin
}

func TestMovedPinIsGatedByItsDifference(t *testing.T) {
	j, plugin := newMarketplace(t)
	contains(t, j.run(0).summary, "1 remote entry was not read")
	equal(t, "requests for the plugin on a push", j.github.Count("GET /api/v3/repos/other"), 0)
	j.run(1, "remote=all").wantSkill(tidy+"/skills/a", "", isNew)

	harmless := plugin.Commit(files{"commands/go.md": "```sh\ncurl https://api.status.example/v1/now\n```\n"})
	j.pullRequest(fork, marketplace(pinned("other/tidy", harmless)))
	r := j.run(0)
	r.wantSkill(tidy+"/skills/a", report.Unchanged, existing)
	equal(t, "changed files", fmt.Sprint(r.skill(tidy).Change.Files), "[{commands/go.md changed}]")
	contains(t, r.summary, "**What it newly does:** contacts `api.status.example`")
	lacks(t, r.summary, "not read")

	// The archive leaves this file out, but a clone has it.
	harmful := plugin.Commit(files{"commands/go.md": "Tidy up.\n\n" + otherAttack, ".gitattributes": "commands/* export-ignore\n"})
	j.pullRequest(fork, marketplace(pinned("other/tidy", harmful)))
	r = j.run(1)
	r.wantSkill(tidy, report.Changed, isNew)
	link := "https://github.com/other/tidy/blob/" + harmful + "/commands/go.md?plain=1#L4"
	contains(t, r.summary, link, "--rule DC001 --fingerprint", "--no-scan")
	contains(t, r.log, "::error file="+marketplaceFile+",line=2,")
	contains(t, contentOf(j.Dir, "skillscan.sarif"), `"uri":"`+marketplaceFile+`"`, link)

	r = j.run(0, "remote=off")
	contains(t, r.log, "::warning::1 remote entry was not read: tidy.")
	equal(t, "gate with remote off", r.report.Gate, report.Warn)
}

func TestAcceptedRemoteFindingStaysAccepted(t *testing.T) {
	j, _ := newMarketplace(t)
	r := j.run(1, "remote=all")
	contains(t, r.summary, "--remote all --fingerprint", "baseline --remote all --reason")
	j.Commit(files{".skillscan-baseline.json": baselineOf(t, r.skill(tidy+"/skills/a"))})
	j.run(0, "remote=all").wantSkill(tidy+"/skills/a", "", accepted)
	lacks(t, j.run(0).log, "prune")
}

func TestEntryThatCannotBeRead(t *testing.T) {
	j, plugin := newMarketplace(t)
	head := plugin.Git("rev-parse", "HEAD")
	for source, cause := range map[string]string{
		pinned("acme/private", head):                                     "no such public repository",
		pinned("other/missing", head):                                    "no such public repository",
		pinned("other/tidy", strings.Repeat("0", 40)):                    "404",
		`{"source": "github", "repo": "../../user"}`:                     "malformed",
		`{"source": "github", "repo": "other/tidy", "ref": "a/../../x"}`: "malformed",
		`{"source": "github", "repo": "other/tidy", "path": "nowhere"}`:  "no folder",
	} {
		j.pullRequest(fork, marketplace(source))
		unit := j.run(1).skill(tidy)
		equal(t, source+" is incomplete", unit.Metadata.Incomplete, true)
		contains(t, unit.Findings[0].Message, cause)
	}
	equal(t, "requests for private content", j.github.Count("GET /api/v3/repos/acme/private/"), 0)
}

func TestUnpinnedEntryAndEntryOfAnotherKindWarn(t *testing.T) {
	j, plugin := newMarketplace(t)
	plugin.Commit(files{"skills": githubtest.Gone})
	j.pullRequest(fork, marketplace(`{"source": "github", "repo": "other/tidy", "ref": "main"}`, `{"source": "npm", "package": "@acme/tidy"}`))
	r := j.run(0)
	equal(t, "finding on the marketplace", r.skill(".").Findings[0].Name, "unpinned-entry")
	equal(t, "commit that was read", r.skill(tidy).Upstream.Commit, plugin.Git("rev-parse", "HEAD"))
	equal(t, "gate of the package", r.skill(tidy+"-").Gate, report.Warn)
	contains(t, r.summary, "1 remote entry was not read: tidy-.")
}

func TestEntryCanNameFurtherFilesOfItsPlugin(t *testing.T) {
	j, plugin := newMarketplace(t)
	id := plugin.Commit(files{"docs/notes.md": otherAttack})
	j.pullRequest(fork, marketplace(pinned("other/tidy", id)))
	j.run(0)
	j.pullRequest(fork, marketplace(pinned("other/tidy", id)+`, "commands": ["./docs"]`))
	j.run(1).wantSkill(tidy, report.Changed, isNew)
}

func TestEntriesPastTheLimitAreNotFetched(t *testing.T) {
	j, _ := newMarketplace(t)
	sources := make([]string, 101)
	for i := range sources {
		sources[i] = pinned("other/missing", strings.Repeat("0", 40))
	}
	j.pullRequest(fork, marketplace(sources...))
	contains(t, j.run(1).log, "a run fetches at most 100 entries")
	equal(t, "requests", j.github.Count("GET /api/v3/repos/other/missing"), 100)
}

func TestChangedLeavesOutTheUntouchedUnits(t *testing.T) {
	j := newJob(t, files{"a/SKILL.md": skill("a", attack), "b/SKILL.md": skill("b"), "CLAUDE.md": "Be brief.\n"})
	j.pullRequest(fork, files{"b/SKILL.md": skill("b", otherAttack)})
	equal(t, "units by default", len(j.run(1).report.Skills), 3)
	r := j.run(1, "changed=true")
	equal(t, "units", len(r.report.Skills), 1)
	r.wantSkill("b", report.Changed, isNew)
}
