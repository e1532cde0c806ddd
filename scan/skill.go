package scan

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/read/collect"
	"github.com/org/skillscan-action/scan/internal/read/tree"
	"github.com/org/skillscan-action/scan/report"
)

// deepestSkill bounds how many times one file is read, once for each skill around it.
const deepestSkill = 8

// scan reads and judges one skill. The result holds none of its text but the evidence.
func (j *job) scan(ctx context.Context, repository *collect.Repository) (result report.Skill, err error) {
	result = report.Skill{
		Identity: report.Identity{Name: j.folder, Source: j.source, Dir: j.dir},
		Findings: []report.Finding{}, Capabilities: []report.Capability{}, Components: []report.Component{},
	}
	redactor := secret.NewRedactor(nil)
	defer func() {
		if cause := recover(); cause != nil {
			result.Findings = append(result.Findings, incomplete(rules.UnfinishedID, fmt.Sprint("Not fully checked: the scan failed: ", cause), result.Identity.Digest))
		}
		redactPaths(&result, redactor)
		result.Assess()
	}()
	if j.depth > deepestSkill {
		message := fmt.Sprintf("Not checked on its own: it lies inside more than %d other skills", deepestSkill)
		result.Findings = append(result.Findings, incomplete(rules.TooPackedID, message, ""))
		return result, nil
	}
	skill, err := repository.Read(ctx, j.dir, j.profile.Limits.forReading())
	if err != nil {
		return result, err
	}
	defer skill.Release()
	skill.Folder, skill.Siblings = j.folder, j.siblings
	result.Identity.Digest, result.Components = skill.Digest, skill.Ledger

	judged := j.profile.engine.Run(&skill.Skill)
	result.Identity.Name, result.Findings, result.Capabilities = judged.Name, judged.Findings, judged.Capabilities
	redactor = judged.Redactor
	unlink := func(at *report.Location) {
		if target, linked := skill.Linked[at.File]; linked {
			at.File = redactor.String(target)
		}
	}
	for i := range result.Findings {
		f := &result.Findings[i]
		unlink(&f.Location)
		for k := range f.Steps {
			unlink(&f.Steps[k].Location)
		}
	}
	return result, nil
}

// redactPaths masks the secrets that files and folders are named with. The engine has seen to the findings.
func redactPaths(skill *report.Skill, redactor *secret.Redactor) {
	// Baselines go by Source, so a skill's own text must not be able to change it.
	skill.Identity.Name, skill.Identity.Source = redactor.String(skill.Identity.Name), secret.NewRedactor(nil).String(skill.Identity.Source)
	for i := range skill.Components {
		c := &skill.Components[i]
		c.File, c.Path, c.Reason = c.Path, redactor.String(c.Path), redactor.String(c.Reason)
	}
}

// incomplete makes a finding on a whole skill, outside the rules' own run.
func incomplete(ruleID, message, digest string) report.Finding {
	var f report.Finding
	for _, rule := range Rules() {
		if rule.ID == ruleID {
			f = rule.Finding(message, report.Location{File: "SKILL.md", StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2})
		}
	}
	f.Tags, f.Fingerprint = []string{report.TagIncomplete}, report.Fingerprint(ruleID, f.Location.File, digest)
	f.Location.LineHash = f.Fingerprint[:16] + ":1"
	return f
}

// showOnce marks the findings that several skills share, on a nested skill or
// a common file. The innermost skill that holds the file displays them, or else the first.
func showOnce(skills []report.Skill) {
	type key struct {
		file, member, rule string
		severity           report.Severity
		line, column, copy int
	}
	type holder struct{ skill, closeness int }
	each := func(visit func(skill int, f *report.Finding, k key)) {
		for i := range skills {
			copies := map[key]int{}
			for n := range skills[i].Findings {
				f := &skills[i].Findings[n]
				at := &f.Location
				k := key{path.Join(skills[i].Identity.Dir, at.File), at.Member, f.ID, f.Severity, at.StartLine, at.StartColumn, 0}
				copies[k]++
				k.copy = copies[k]
				visit(i, f, k)
			}
		}
	}
	if len(skills) < 2 {
		return
	}
	holders := map[key]holder{}
	each(func(i int, _ *report.Finding, k key) {
		h := holder{skill: i}
		if dir := skills[i].Identity.Dir; tree.Under(dir, k.file) {
			h.closeness = len(path.Join("/", dir))
		}
		if best, seen := holders[k]; !seen || h.closeness > best.closeness {
			holders[k] = h
		}
	})
	each(func(i int, f *report.Finding, k key) {
		if h := holders[k]; h.skill != i {
			f.ShownIn = skills[h.skill].Identity.Source
		}
	})
}

// Content is one text of a skill: a file, a member of one, or what is encoded in either.
type Content struct {
	File, Member string
	// Layers name what the text was packed or encoded in, outermost first.
	Layers []string
	Text   string
}

// Contents returns every text of the skill in a folder, unwrapped, with its
// secrets redacted and its line numbers kept. A nil profile is the default.
func Contents(fsys fs.FS, dir string, profile *Profile) ([]Content, error) {
	var limits Limits
	if profile != nil {
		limits = profile.Limits
	}
	skill, err := collect.Open(fsys).Read(context.Background(), dir, limits.forReading())
	if err != nil {
		return nil, err
	}
	defer skill.Release()
	known := facts.Gather(&skill.Skill, facts.NewSieve())
	redactor := secret.NewRedactor(known.Secrets)
	contents := make([]Content, len(known.Docs))
	for i, doc := range known.Docs {
		file := cmp.Or(skill.Linked[doc.File.Path], doc.File.Path)
		text := redactor.Place(doc.Whole())
		contents[i] = Content{redactor.String(file), redactor.String(doc.Member), doc.Layers, text}
	}
	return contents, nil
}
