package runner

import (
	"fmt"
	"strings"

	"github.com/org/skillscan-action/internal/render/escape"
)

// Level is how an annotation is shown.
type Level string

// The levels of annotation.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// The runner keeps this many annotations of each level in a step, and this many characters of each.
const (
	maxAnnotations = 10
	maxMessage     = 4096
)

// Annotation is a message on the workflow run's page. If it has a File, GitHub also shows it next to the code.
type Annotation struct {
	Level Level
	Title string
	// Lines are the message.
	Lines []string
	// File is relative to the repository.
	File                             string
	Line, EndLine, Column, EndColumn int
}

// Room is how many more annotations of a level the runner will keep.
func (r *Runner) Room(level Level) int { return maxAnnotations - r.annotated[level] }

// Say adds an annotation that has one line of text and no file.
func (r *Runner) Say(level Level, text string) {
	r.Annotate(Annotation{Level: level, Lines: []string{text}})
}

// Annotate adds an annotation. If the runner's limit has been reached, it only writes the text to the log.
func (r *Runner) Annotate(a Annotation) {
	if !r.Present() || r.Room(a.Level) == 0 {
		r.Print(string(a.Level) + ": " + strings.Join(a.Lines, " "))
		return
	}
	if r.annotated == nil {
		r.annotated = map[Level]int{}
	}
	r.annotated[a.Level]++

	lines := make([]string, len(a.Lines))
	for i, line := range a.Lines {
		lines[i] = escape.Line(line)
	}
	message := []rune(strings.Join(lines, "\n"))
	if len(message) > maxMessage {
		message = append(message[:maxMessage-1], '…')
	}
	command := strings.TrimSpace(string(a.Level) + " " + strings.Join(a.properties(), ","))
	fmt.Fprintf(r.Log, "::%s::%s\n", command, escapeData(string(message)))
}

func (a Annotation) properties() (list []string) {
	if a.File != "" {
		list = append(list, "file="+escapeProperty(a.File), fmt.Sprint("line=", max(a.Line, 1)))
		// The runner accepts columns only if the annotation covers one line.
		if a.EndLine > a.Line {
			list = append(list, fmt.Sprint("endLine=", a.EndLine))
		} else if a.Column > 0 {
			list = append(list, fmt.Sprint("col=", a.Column), fmt.Sprint("endColumn=", max(a.EndColumn, a.Column)))
		}
	}
	if a.Title != "" {
		list = append(list, "title="+escapeProperty(a.Title))
	}
	return list
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(escape.Line(text)))
}
