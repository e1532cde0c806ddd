package policy_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/org/skillscan-action/internal/gate/policy"
	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/scan/report"
)

// able returns a skill whose capabilities, each written as "kind value", are on successive lines.
func able(dir string, capabilities ...string) report.Skill {
	skill := reporttest.Skill(dir)
	for i, text := range capabilities {
		kind, value, _ := strings.Cut(text, " ")
		skill.Capabilities = append(skill.Capabilities, report.Capability{Kind: report.CapabilityKind(kind), Value: value, File: "run.sh", Line: i + 1})
	}
	return skill
}

func breaches(p *policy.Policy, skill *report.Skill) (places []string) {
	p.Enforce(skill.Identity.Dir, skill)
	for _, f := range skill.Findings {
		places = append(places, fmt.Sprintf("%s %s:%d", f.ID, f.Location.File, f.Location.StartLine))
	}
	return places
}

func TestAllow(t *testing.T) {
	p := parse(t, `
allow: {hosts: API.example.com}
skills:
  - match: a
    allow:
      hosts: ["*.cdn.example"]
      env: [AWS_*_ID]
      paths: [~/.config/tool/*]
      packages: ["npm:@scope/x", "PyPI:y@1"]
      tools: ["Bash(git:[*])"]
      autoruns:
`)
	for capability, allowed := range map[string]bool{
		"host api.example.com": true, "host eu.cdn.example": true, "program anything": true,
		"host x.api.example.com": false, "host evilcdn.example": false, "host a.cdn.example.net": false,
		"env AWS_KEY_ID": true, "env AWS_ID": false, "env aws_key_id": false,
		"path ~/.config/tool/a/b": true, "path ~/.config/tool/../../.ssh/id_rsa": false,
		"package npm:@scope/x@2": true, "package PyPI:y@1": true, "package PyPI:y@2": false, "package npm:@scope/xy": false,
		"tool Bash(git:*)": true, "tool Bash(git:push)": false, "autorun hook": false,
	} {
		skill := able("a", capability)
		if p.Enforce(skill.Identity.Dir, &skill); (skill.Gate == report.Pass) != allowed {
			t.Errorf("%s gives the gate %s", capability, skill.Gate)
		}
	}
	other := able("b", "host eu.cdn.example")
	if p.Enforce(other.Identity.Dir, &other); other.Gate != report.Fail || other.Findings[0].Message != "The skill contacts eu.cdn.example, which the policy does not allow" {
		t.Errorf("another skill has %+v", other)
	}
}

func TestDigestPinsOneFolder(t *testing.T) {
	pinned, nested, edited := able("a"), able("a/nested"), able("a")
	edited.Identity.Digest = nested.Identity.Digest
	p := parse(t, "skills: [{match: a, digest: '"+pinned.Identity.Digest+"'}]")
	got := [][]string{breaches(p, &pinned), breaches(p, &nested), breaches(p, &edited)}
	if fmt.Sprint(got) != "[[] [] [PL002 SKILL.md:1]]" || edited.Gate != report.Fail {
		t.Errorf("the breaches are %v, and the gate %s", got, edited.Gate)
	}
}

func TestADraftAllowsWhatIsDoneAndNoMore(t *testing.T) {
	pieces := []string{"a", "null", "true", "1", "*", "[*]", "?", "[", "]", "{", "}", ",", `\`, "!", ": ", " #", "'", `"`, "\n", "\x1b", "é", "\u202e", "##[", "-", "&", "~", "%", "x y", "SKILL.md"}
	random := rand.New(rand.NewPCG(3, 4))
	odd := func() (text string) {
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 500 {
		dir, done := odd(), []string{"host " + odd(), "env " + odd(), "path " + odd(), "tool " + odd(), "tool " + strings.Repeat(odd(), 20)}
		draft := string(policy.Draft([]report.Skill{able(dir, done...)}))
		if strings.ContainsAny(draft, "\x1b\u202e") || strings.Contains(draft, "##[") {
			t.Fatalf("this draft is not safe to print: %q", draft)
		}
		p := parse(t, draft)
		later, other := able(dir, append(done, "env aa-more", "program more")...), able("other", "program more")
		if got := breaches(p, &later); !slices.Equal(got, []string{"PL001 run.sh:6", "PL001 run.sh:7"}) || breaches(p, &other) != nil {
			t.Fatalf("%q under\n%s\nhas the breaches %q", done, draft, got)
		}
	}
}

func BenchmarkDraftedPolicyOf10000(b *testing.B) {
	skills := make([]report.Skill, 10_000)
	for i := range skills {
		skills[i] = able(fmt.Sprintf("skills/%d", i), "host a.example", "program git")
	}
	draft := policy.Draft(skills)
	for b.Loop() {
		p, err := policy.Parse("draft", draft, emptyFiles)
		if err != nil {
			b.Fatal(err)
		}
		for i := range skills {
			p.Enforce(skills[i].Identity.Dir, &skills[i])
		}
	}
}
