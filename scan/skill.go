package scan

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/org/skillscan-action/scan/internal/judge/facts"
	"github.com/org/skillscan-action/scan/internal/judge/rules"
	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/read/collect"
	"github.com/org/skillscan-action/scan/internal/source"
	"github.com/org/skillscan-action/scan/internal/text/position"
	"github.com/org/skillscan-action/scan/report"
)

// deepestSkill bounds how many times one file is read, once for each skill around it.
const deepestSkill = 8

// scan reads and judges one skill. The result holds none of its text but the evidence.
func (j *job) scan(ctx context.Context, repository *collect.Repository) (result report.Skill, err error) {
	result = report.Skill{
		Identity: report.Identity{Name: j.folder, Kind: report.KindSkill, Source: j.source, Dir: j.dir},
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
	isNoSkill := func(dir string) bool { return repository.Kind(dir) != report.KindSkill }
	depth := len(slices.DeleteFunc(j.around, isNoSkill))
	if depth > deepestSkill {
		message := fmt.Sprintf("Not checked on its own: it lies inside more than %d other skills", deepestSkill)
		result.Findings = append(result.Findings, incomplete(rules.TooPackedID, message, ""))
		return result, nil
	}
	skill, err := repository.Read(ctx, j.dir, j.profile.Limits.forReading())
	if err != nil {
		return result, err
	}
	defer skill.Release()
	switch skill.Folder = j.folder; skill.Kind {
	case report.KindSkill:
		skill.Siblings, skill.Nested = j.siblings, depth > 0
		skill.SingleFile = j.inMemory && len(skill.Files) == 1
		skill.FolderIsPublished = j.dir != "." || !j.inMemory && path.Base(path.Dir(j.source)) == "skills"
	case report.KindPlugin:
		skill.FormerDirs = j.below
	}
	result.Identity.Kind, result.Identity.Digest, result.Components = skill.Kind, skill.Digest, skill.Ledger

	judged := j.profile.engine.Run(&skill.Skill)
	result.Identity.Name, result.Findings, result.Capabilities = judged.Name, judged.Findings, judged.Capabilities
	addRanges(result.Capabilities, skill.Files)
	redactor = judged.Redactor
	result.Remote = remoteEntries(skill, redactor)
	unlink := func(at *report.Location) {
		if target, linked := skill.Linked[at.File]; linked {
			at.File = redactor.String(target)
		} else if at.File == "SKILL.md" && !result.IsSkill() { // a finding on the whole unit
			at.File = redactor.String(result.MainFile())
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

// remoteEntries lists the plugins that a unit's marketplaces only point to.
func remoteEntries(unit *collect.Skill, redactor *secret.Redactor) (remote []report.RemoteEntry) {
	for _, file := range unit.Files {
		if file.Role != source.Marketplace || len(file.Documents) == 0 {
			continue
		}
		text, clean := file.Documents[0].Text, redactor.String
		lines := position.NewIndex(text)
		for _, e := range manifest.Entries(text) {
			if e.Folder != "" {
				continue
			}
			entry := report.RemoteEntry{
				Name: clean(e.Name), File: clean(cmp.Or(unit.Linked[file.Path], file.Path)), Line: lines.Line(e.Span.Start),
				Kind: clean(e.Kind), Address: clean(e.Address), Folder: clean(e.Subfolder), Ref: clean(e.Ref), SHA: clean(e.SHA),
			}
			for _, p := range e.Paths {
				entry.Paths = append(entry.Paths, report.EntryPath{Field: p.Field, Name: clean(p.Name)})
			}
			remote = append(remote, entry)
		}
	}
	return remote
}

// Content is one text of a skill: a file, a member of one, or what is encoded in either.
type Content struct {
	File, Member string
	// Layers name what the text was packed or encoded in, outermost first.
	Layers []string
	Text   string
}

// Contents returns every text of the unit in a folder, unwrapped, with its
// secrets redacted and its line numbers kept. A nil profile is the default.
func Contents(fsys fs.FS, dir string, profile *Profile) ([]Content, error) {
	return ContentsOf(fsys, report.Identity{Dir: dir}, profile)
}

// ContentsOf is Contents for a unit that has been scanned. It reads the same files as that scan did.
func ContentsOf(fsys fs.FS, unit report.Identity, profile *Profile) ([]Content, error) {
	opts := Options{Whole: unit.Kind == report.KindSkill, OnlyProjects: unit.Kind == report.KindProject}
	if unit.Kind == report.KindPlugin {
		opts.Plugin = unit.Dir
	}
	var limits Limits
	if profile != nil {
		limits = profile.Limits
	}
	skill, err := open(fsys, opts).Read(context.Background(), unit.Dir, limits.forReading())
	if err != nil {
		return nil, err
	}
	defer skill.Release()
	known := facts.Gather(&skill.Skill)
	redactor := secret.NewRedactor(known.Secrets)
	contents := make([]Content, len(known.Docs))
	for i, doc := range known.Docs {
		file := cmp.Or(skill.Linked[doc.File.Path], doc.File.Path)
		text := redactor.Place(doc.Whole())
		contents[i] = Content{redactor.String(file), redactor.String(doc.Member), doc.Layers, text}
	}
	return contents, nil
}
