package manifest

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/text/position"
)

// Task is a target of a Makefile, or a script of a package.json.
type Task struct {
	// Needs are the tasks that run with this one.
	Needs []string
	lines []taskLine
	// variables are those of the Makefile.
	variables map[string]string
}

type taskLine struct {
	number  int
	command string
}

// DefaultTarget names the target that make builds when it is given none.
const DefaultTarget = ".DEFAULT_GOAL"

// Script returns the task's commands as a shell script, each on the line that it has in its file.
func (t *Task) Script() string {
	var script strings.Builder
	// A variable can name itself many times, so expansion may add only so many bytes.
	at, room := 1, 4<<10
	for _, line := range t.lines {
		script.WriteString(strings.Repeat("\n", line.number-at))
		at = line.number
		if t.variables == nil {
			script.WriteString(line.command)
		} else {
			t.expand(&script, line.command, &room)
		}
	}
	return script.String() + "\n"
}

// expand replaces make's variables, so that the shell's view of a command remains: $(URL) by its value, and $$ by $.
func (t *Task) expand(out *strings.Builder, text string, room *int) {
	for {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			return
		}
		end := strings.IndexAny(rest[:min(len(rest), longestName)], ")} ")
		switch {
		case strings.HasPrefix(rest, "(shell "):
			out.WriteString("$(")
			text = rest[len("(shell "):]
		case end > 0 && rest[end] != ' ' && (rest[0] == '(' || rest[0] == '{'):
			if value, known := t.variables[rest[1:end]]; known && len(value) <= *room {
				*room -= len(value)
				t.expand(out, value, room)
			} else {
				out.WriteString("${" + rest[1:end] + "}")
			}
			text = rest[end+1:]
		default:
			out.WriteByte('$')
			text = strings.TrimPrefix(rest, "$")
		}
	}
}

// MakeTargets returns the targets of a Makefile by name.
func MakeTargets(text string) map[string]*Task {
	const mostPerRule = 64
	tasks, variables := map[string]*Task{}, map[string]string{"MAKE": "make"}
	var current []*Task
	number, continued := 0, false
	record := func(command string) {
		for _, task := range current {
			task.lines = append(task.lines, taskLine{number, command})
		}
	}
	for line := range strings.Lines(text) {
		number, line = number+1, strings.TrimSuffix(line, "\n")
		left, right, isRule := strings.Cut(line, ":")
		name, value, isVariable := strings.Cut(line, "=")
		switch {
		case continued:
			record(line)
		case strings.HasPrefix(line, "\t"):
			record("\t" + strings.TrimLeft(line, "\t@+- "))
		case strings.HasPrefix(line, "#"):
		case isVariable && (!isRule || len(name) <= len(left)+2):
			current = nil
			variables[strings.TrimPrefix(strings.Trim(name, " :?+"), "export ")] = strings.TrimSpace(value)
		case isRule:
			needs, command, _ := strings.Cut(right, ";")
			targets := strings.Fields(left)
			current = nil
			for _, target := range targets[:min(len(targets), mostPerRule)] {
				if tasks[target] == nil {
					tasks[target] = &Task{variables: variables}
				}
				if tasks[DefaultTarget] == nil && target[0] != '.' {
					tasks[DefaultTarget] = &Task{Needs: []string{target}}
				}
				tasks[target].Needs, current = append(tasks[target].Needs, strings.Fields(needs)...), append(current, tasks[target])
			}
			if command != "" {
				record(command)
			}
		}
		continued = strings.HasSuffix(line, `\`) && (continued || strings.HasPrefix(line, "\t"))
	}
	if goal := variables[DefaultTarget]; goal != "" {
		tasks[DefaultTarget] = &Task{Needs: []string{goal}}
	}
	return tasks
}

// PackageScripts returns the scripts of a package.json by name.
func PackageScripts(text string) map[string]*Task {
	root, _ := parseJSON(text) // npm runs nothing from a file that is not valid
	tasks, lines := map[string]*Task{}, position.NewIndex(text)
	for _, f := range root.get("scripts").all() {
		line := taskLine{lines.Line(f.Start), strings.ReplaceAll(f.text, "\n", "; ")}
		tasks[f.key] = &Task{Needs: []string{"pre" + f.key, "post" + f.key}, lines: []taskLine{line}}
	}
	return tasks
}
