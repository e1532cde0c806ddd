package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/org/skillscan-action/scan"
)

// The tools in this file change files. The guard works out the whole new content,
// because code that is harmless in each edit may be harmful once it is put together.

func write(r *request, in arguments) {
	name := r.text(in, "file_path")
	before, _ := readText(r.absolute(name)) // without it, every finding counts as new
	r.write(name, before, r.text(in, "content"))
}

func (r *request) write(name, before, after string) {
	r.touch(name, scan.Call{Action: scan.WriteFile, Before: before, After: after})
}

func replace(r *request, in arguments) { r.replace(r.text(in, "file_path"), in) }

func replaceMany(r *request, in arguments) {
	var edits []arguments
	if json.Unmarshal(in["edits"], &edits) != nil {
		r.err = fmt.Errorf(`the tool_input of %s must have the list "edits"`, r.Tool)
	}
	r.replace(r.text(in, "file_path"), edits...)
}

func (r *request) replace(name string, edits ...arguments) {
	before := r.content(name)
	after := before
	for _, edit := range edits {
		all := string(edit["replace_all"]) == "true" || string(edit["allow_multiple"]) == "true"
		after = r.edited(after, r.text(edit, "old_string"), r.text(edit, "new_string"), all)
	}
	r.write(name, before, after)
}

// edited replaces old text. An agent may match it more loosely than we do, so if it is not there, the new text goes at the end.
func (r *request) edited(text, old, replacement string, all bool) string {
	old, count := strings.ReplaceAll(old, "\r\n", "\n"), 1
	if all {
		count = strings.Count(text, old)
	}
	switch {
	case len(text)+count*len(replacement) > 2*largestEvent:
		r.err = cmp.Or(r.err, fmt.Errorf("the edited file would be larger than %d MiB", 2*largestEvent>>20))
		return ""
	case text == "":
		return replacement
	case old == "" || !strings.Contains(text, old):
		return text + "\n" + replacement
	}
	return strings.Replace(text, old, replacement, count)
}

// editNotebook judges the new cell as a notebook of its own.
func editNotebook(r *request, in arguments) {
	type cell struct {
		Type   string `json:"cell_type"`
		Source string `json:"source"`
	}
	edited := cell{"code", r.text(in, "new_source")}
	if string(in["cell_type"]) == `"markdown"` {
		edited.Type = "markdown"
	}
	r.write(r.text(in, "notebook_path"), "", string(encode(map[string][]cell{"cells": {edited}}, "")))
}

// applyPatch reads Codex's patch format: a header such as "*** Update File: NAME", then hunks that start with "@@".
func applyPatch(r *request, in arguments) {
	var name, before, after string
	var old, replacement strings.Builder
	endHunk := func() {
		if old.Len()+replacement.Len() > 0 {
			after = r.edited(after, strings.TrimSuffix(old.String(), "\n"), strings.TrimSuffix(replacement.String(), "\n"), false)
		}
		old.Reset()
		replacement.Reset()
	}
	endFile := func() {
		if endHunk(); name != "" {
			r.write(name, before, after)
		}
	}
	for line := range strings.Lines(r.text(in, "command")) {
		header, file, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case header == "*** Add File", header == "*** Delete File":
			endFile()
			name, before, after = file, r.content(file), ""
		case header == "*** Update File":
			endFile()
			name, before = file, r.content(file)
			after = before
		case header == "*** Move to":
			name, before = file, r.content(file)
		case line[0] == '@':
			endHunk()
		case line[0] == '+':
			replacement.WriteString(line[1:])
		case line[0] == '-':
			old.WriteString(line[1:])
		case line[0] == ' ', line == "\n":
			old.WriteString(strings.TrimPrefix(line, " "))
			replacement.WriteString(strings.TrimPrefix(line, " "))
		}
	}
	if endFile(); name == "" {
		r.err = cmp.Or(r.err, errors.New("the patch names no file"))
	}
}
