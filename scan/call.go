package scan

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/skillscan-action/scan/internal/known/secret"
	"github.com/org/skillscan-action/scan/internal/known/sensitive"
	"github.com/org/skillscan-action/scan/internal/lang/shell"
	"github.com/org/skillscan-action/scan/internal/read/layout"
	"github.com/org/skillscan-action/scan/report"
)

// Call is one thing that an agent is about to do with a tool.
type Call struct {
	Action CallAction
	// Target is the command, the URL or the path. A path uses slashes, and starts with "~/" if it is in the home folder.
	Target string
	// Dir is the folder that a command runs in, written like a path in Target.
	Dir string
	// Before and After are the content of a file that is written. Before is empty for a new file.
	Before, After string
}

// CallAction is what a call does with its target.
type CallAction uint8

// The actions.
const (
	RunShell CallAction = iota
	RunPowerShell
	FetchURL
	ReadFile
	WriteFile
)

// callFile is the script that stands for a call. No written file gets this name from loadedName.
const callFile = "(call)/script"

// JudgeCall judges a call with the rules for a skill's scripts. The user can see a call, so an
// installer in it is not a hidden one. The result is assessed, and its name is the redacted target.
// For a write, the findings that the file had before have StatusExisting.
func (p *Profile) JudgeCall(ctx context.Context, call Call) (report.Skill, error) {
	files := map[string][]byte{callFile: []byte(call.script())}
	if call.Action == WriteFile {
		files[loadedName(call.Target)] = []byte(call.After)
	}
	result, err := p.judgeFiles(ctx, call, files)
	if err == nil && call.Before != "" && result.Gate != report.Pass {
		var old report.Skill
		old, err = p.judgeFiles(ctx, call, map[string][]byte{loadedName(call.Target): []byte(call.Before)})
		markExisting(&result, old.Findings)
	}
	if err == nil && call.Action == RunShell {
		err = p.addSavedFiles(ctx, call.Target, &result)
	}
	if call.Action != RunShell && call.Action != RunPowerShell {
		// Such a call starts no program, and does not yet do what the written file would do.
		result.Capabilities = slices.DeleteFunc(result.Capabilities, func(c report.Capability) bool {
			return c.File != callFile || c.Kind != report.Path && (c.Kind != report.Host || call.Action != FetchURL)
		})
	}
	return result, err
}

// addSavedFiles judges the here-documents that a command saves. Agents often write
// a script this way, and a later call of `sh run.sh` shows nothing of its content.
func (p *Profile) addSavedFiles(ctx context.Context, command string, result *report.Skill) error {
	for _, file := range shell.SavedFiles(command) {
		saved, err := p.judgeFiles(ctx, Call{Target: file.Path}, map[string][]byte{loadedName(file.Path): []byte(file.Text)})
		if err != nil {
			return err
		}
		result.Findings = append(result.Findings, saved.Findings...)
	}
	slices.SortStableFunc(result.Findings, report.WorstFirst)
	result.Assess()
	return nil
}

func (p *Profile) judgeFiles(ctx context.Context, call Call, files map[string][]byte) (result report.Skill, err error) {
	fsys, err := Memory(files)
	if err != nil {
		return result, err
	}
	unit, err := open(fsys, Options{Whole: true}).Read(ctx, ".", p.Limits.forReading())
	if err != nil {
		return result, err
	}
	defer unit.Release()
	unit.Folder, unit.ToolCall = path.Base(path.Dir(call.Target)), true
	judged := p.engine.Run(&unit.Skill)
	result.Identity.Name, result.Findings, result.Capabilities = judged.Redactor.String(call.Target), judged.Findings, judged.Capabilities
	result.Assess()
	return result, nil
}

func markExisting(result *report.Skill, old []report.Finding) {
	known := map[string]bool{}
	for i := range old {
		known[old[i].Fingerprint] = true
	}
	for i := range result.Findings {
		if f := &result.Findings[i]; known[f.Fingerprint] {
			f.Status = report.StatusExisting
		}
	}
	result.Assess()
}

// script returns a script that does what the call does. Its first line fixes
// the language, so that a command cannot pass for another one with a "#!" of its own.
func (c Call) script() string {
	head := "#!/bin/sh\n"
	if c.Action == RunPowerShell {
		head = "#!/usr/bin/env pwsh\n"
	}
	switch c.Action {
	case FetchURL:
		return head + "curl " + shellWord(c.Target) + "\n"
	case ReadFile:
		return head + "cat " + shellWord(c.Target) + "\n"
	case WriteFile:
		added := ""
		if sensitive.Lookup(c.Target) != nil {
			added = addedLines(c.Before, c.After)
		}
		return head + "echo " + shellWord(added) + " >> " + shellWord(c.Target) + "\n"
	default:
		if sensitive.Lookup(c.Dir) != nil {
			head += "cd " + shellWord(c.Dir) + "\n"
		}
		return head + c.Target + "\n"
	}
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// addedLines returns the lines of after that are not in before.
func addedLines(before, after string) string {
	old := map[string]bool{}
	for line := range strings.Lines(before) {
		old[strings.TrimSpace(line)] = true
	}
	var added strings.Builder
	for line := range strings.Lines(after) {
		if !old[strings.TrimSpace(line)] {
			added.WriteString(line)
		}
	}
	return added.String()
}

var agentFiles = sync.OnceValue(func() layout.Index { return layout.NewIndex(layout.Project) })

// loadedName returns the end of a path that makes agents load the file, such as ".claude/settings.json",
// or else the file's own name. The other folders are dropped, because one called "tests" would lower the rating.
func loadedName(name string) string {
	if name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/")); name == "/" {
		return "file"
	}
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		if agentFiles().Role(rest) != 0 {
			return rest
		}
	}
	if folder := path.Base(path.Dir(name)); len(folder) > 1 && folder[0] == '.' {
		return path.Join(folder, path.Base(name)) // such as .vscode/tasks.json
	}
	return path.Base(name)
}

// Redact masks the secrets in a text.
func Redact(text string) string { return secret.NewRedactor(nil).String(text) }
