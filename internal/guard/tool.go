package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/org/skillscan-action/scan"
)

// request is what one tool call comes to, in terms that are the same for every agent.
type request struct {
	*event
	calls []scan.Call
	// skill is the name of a skill that the call loads.
	skill string
	// manifests are the SKILL.md files that the call may read, which is another way to load a skill.
	manifests []string
	// err is the first problem with the tool's arguments.
	err error
}

// arguments are a tool's input. This is a map because a struct would also take "Command" for
// "command", and a model could then show the guard one command and the agent another.
type arguments map[string]json.RawMessage

// tool adds to a request what a tool does with its arguments.
type tool func(r *request, in arguments)

func (a *Agent) request(e *event) (*request, error) {
	r := &request{event: e}
	if e.Name == a.slashEvent {
		if !slices.Contains([]string{"builtin", "bundled", "mcp"}, e.CommandSource) { // those have no files
			r.skill = e.Command
		}
	} else if describe := a.tools[e.Tool]; describe != nil {
		var in arguments
		if json.Unmarshal(e.Input, &in) != nil {
			return nil, errors.New("the event's tool_input must be a JSON object")
		}
		describe(r, in)
	}
	return r, r.err
}

// text returns an argument that the tool must have.
func (r *request) text(in arguments, key string) string {
	var value *string
	if json.Unmarshal(in[key], &value) != nil || value == nil {
		r.err = cmp.Or(r.err, fmt.Errorf("the tool_input of %s must have the string %q", r.Tool, key))
		return ""
	}
	return *value
}

func shell(r *request, in arguments)      { r.run(scan.RunShell, r.text(in, "command")) }
func powerShell(r *request, in arguments) { r.run(scan.RunPowerShell, r.text(in, "command")) }

// nativeShell is a tool that uses PowerShell on Windows.
func nativeShell(r *request, in arguments) {
	if shell(r, in); runtime.GOOS == "windows" {
		powerShell(r, in)
	}
}

// monitor watches either a command or a WebSocket.
func monitor(r *request, in arguments) {
	var socket arguments
	if json.Unmarshal(in["ws"], &socket) == nil && socket != nil {
		fetch(r, socket)
	}
	if in["command"] != nil || socket == nil {
		shell(r, in)
	}
}

func (r *request) run(action scan.CallAction, command string) {
	r.calls = append(r.calls, scan.Call{Action: action, Target: command, Dir: portable(r.Dir)})
	for word := range strings.FieldsFuncSeq(command, func(c rune) bool { return c <= ' ' || strings.ContainsRune(";|&<>()", c) }) {
		r.noteManifest(unquoted(word))
	}
}

// unquoted returns the path that a simple shell word means.
func unquoted(word string) string {
	for _, pair := range [...][2]string{{`"`, ""}, {"'", ""}, {"${HOME}", "~"}, {"$HOME", "~"}} {
		word = strings.ReplaceAll(word, pair[0], pair[1])
	}
	return word
}

func (r *request) noteManifest(name string) {
	if strings.EqualFold(filepath.Base(name), "SKILL.md") {
		r.manifests = append(r.manifests, r.absolute(name))
	}
}

func fetch(r *request, in arguments) {
	r.calls = append(r.calls, scan.Call{Action: scan.FetchURL, Target: r.text(in, "url")})
}

// fetchFromPrompt is a tool that fetches every URL in a sentence.
func fetchFromPrompt(r *request, in arguments) {
	for word := range strings.FieldsSeq(r.text(in, "prompt")) {
		if start := strings.Index(strings.ToLower(word), "http"); start >= 0 && strings.Contains(word[start:], "://") {
			r.calls = append(r.calls, scan.Call{Action: scan.FetchURL, Target: strings.TrimRight(word[start:], `.,;)>"'`)})
		}
	}
}

func skillNamedBy(key string) tool {
	return func(r *request, in arguments) {
		if r.skill = strings.TrimPrefix(strings.TrimSpace(r.text(in, key)), "/"); r.skill == "" {
			r.err = cmp.Or(r.err, fmt.Errorf("the tool_input of %s names no skill", r.Tool))
		}
	}
}

func read(r *request, in arguments) {
	name := r.text(in, "file_path")
	r.touch(name, scan.Call{Action: scan.ReadFile})
	r.noteManifest(name)
}

// search can print the content of the file or folder that it searches.
func search(r *request, in arguments) {
	if in["path"] != nil {
		r.touch(r.text(in, "path"), scan.Call{Action: scan.ReadFile})
	}
}

// touch adds a call for a path, and one more for the real path if a link leads elsewhere.
func (r *request) touch(name string, call scan.Call) {
	name = r.absolute(name)
	for _, spelling := range slices.Compact([]string{name, realPath(name)}) {
		call.Target = portable(spelling)
		r.calls = append(r.calls, call)
	}
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name && len(name) < longestPath {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

const longestPath = 4096

// content returns the text of a file that a call is about to change. It is empty for a new file.
func (r *request) content(name string) string {
	text, err := readText(r.absolute(name))
	if !errors.Is(err, fs.ErrNotExist) {
		r.err = cmp.Or(r.err, err)
	}
	return text
}
