package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/skillscan-action/internal/system/textfile"
)

// largestEvent is far more than a model writes in one call. It also limits a file that a call edits.
const largestEvent = 16 << 20

// event is what an agent sends to its hook.
type event struct {
	Name         string `json:"hook_event_name"`
	Conversation string `json:"session_id"`
	Dir          string `json:"cwd"`
	Tool         string `json:"tool_name"`
	// Input is decoded only for the tools that the guard knows.
	Input json.RawMessage `json:"tool_input"`
	// Command and CommandSource describe a slash command.
	Command       string `json:"command_name"`
	CommandSource string `json:"command_source"`
}

func (a *Agent) readEvent(input io.Reader) (e event, err error) {
	data, err := io.ReadAll(io.LimitReader(input, largestEvent+1))
	if err != nil {
		return e, fmt.Errorf("cannot read the event: %w", err)
	}
	if len(data) > largestEvent {
		return e, fmt.Errorf("the event is larger than %d MiB", largestEvent>>20)
	}
	text := textfile.Decode(data)
	if strings.TrimSpace(text) == "" {
		return e, errors.New("there is no event on standard input: an agent runs this command as a hook (see --print-settings)")
	}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return e, fmt.Errorf("%s cannot be a JSON %s", strings.TrimSuffix("the event's "+wrong.Field, "'s "), wrong.Value)
		}
		return e, fmt.Errorf("the event is not valid JSON: %w", err)
	}
	switch e.Name = cmp.Or(e.Name, a.toolEvent); {
	case e.Name != a.toolEvent && e.Name != a.slashEvent:
		return e, fmt.Errorf("the event is %q, but the guard for %s expects %s: check --agent and the agent's settings", e.Name, a.Name, a.toolEvent)
	case e.Name == a.toolEvent && e.Tool == "":
		return e, errors.New("the event has no tool_name")
	case e.Name == a.slashEvent && e.Command == "":
		return e, errors.New("the event has no command_name")
	}
	e.Dir, err = filepath.Abs(e.Dir)
	return e, err
}

// absolute returns the file that a tool means by a path.
func (e *event) absolute(name string) string {
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		return filepath.Join(home, name[1:])
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(e.Dir, name)
}

// portable spells an absolute path as scripts and policies do: with slashes, and with ~ for the home folder.
func portable(name string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if inner, err := filepath.Rel(home, name); err == nil && filepath.IsLocal(inner) {
			name = filepath.Join("~", inner)
		}
	}
	return filepath.ToSlash(name)
}

// readText returns a regular file's text. It never opens a pipe or a device, which could make the hook time out.
func readText(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", nil
	case info.Size() > largestEvent:
		return "", fmt.Errorf("%s is larger than %d MiB", name, largestEvent>>20)
	}
	data, err := os.ReadFile(name)
	return textfile.Decode(data), err
}
