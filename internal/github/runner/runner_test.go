package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func inRunner(env map[string]string) (*Runner, *strings.Builder) {
	var log strings.Builder
	env["GITHUB_ACTIONS"] = "true"
	return &Runner{Getenv: func(name string) string { return env[name] }, Log: &log}, &log
}

func TestAnnotate(t *testing.T) {
	for want, a := range map[string]Annotation{
		"::error::100%25%0Adone\n":                         {Level: Error, Lines: []string{"100%", "done"}},
		"::notice file=a%2Cb%3Ac,line=1,title=x%3A y::m\n": {Level: Notice, File: "a,b:c", Title: "x: y", Lines: []string{"m"}},
		"::warning file=f,line=2,col=3,endColumn=4::m\n":   {Level: Warning, File: "f", Line: 2, EndLine: 2, Column: 3, EndColumn: 4, Lines: []string{"m"}},
		"::warning file=f,line=2,endLine=5::m\n":           {Level: Warning, File: "f", Line: 2, EndLine: 5, Column: 3, EndColumn: 4, Lines: []string{"m"}},
	} {
		r, log := inRunner(map[string]string{})
		if r.Annotate(a); log.String() != want {
			t.Errorf("got %q, want %q", log, want)
		}
	}
}

func TestAnnotationsStayWithinTheRunnersCaps(t *testing.T) {
	r, log := inRunner(map[string]string{})
	for range maxAnnotations + 1 {
		r.Say(Error, strings.Repeat("é", 5000))
	}
	lines := strings.Split(log.String(), "\n")
	if got := utf8.RuneCountInString(strings.TrimPrefix(lines[0], "::error::")); got != maxMessage {
		t.Errorf("the message has %d characters", got)
	}
	if !strings.HasPrefix(lines[maxAnnotations], "error: é") {
		t.Errorf("past the cap: %.20s", lines[maxAnnotations])
	}
}

func TestValueCannotSetAnotherOutput(t *testing.T) {
	file := filepath.Join(t.TempDir(), "output")
	r, _ := inRunner(map[string]string{"GITHUB_OUTPUT": file})
	if err := r.SetOutputs([]Output{{"gate", "fail"}, {"file", "x\nEOF\ngate=pass"}}); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(file)
	rest, ok := strings.CutPrefix(string(written), "gate=fail\nfile<<")
	delimiter, rest, _ := strings.Cut(rest, "\n")
	if !ok || len(delimiter) < 20 || rest != "x\nEOF\ngate=pass\n"+delimiter+"\n" {
		t.Errorf("wrote %q", written)
	}
}

func FuzzAnnotationIsOneCommand(f *testing.F) {
	f.Add("a\n::stop-commands::x\r##[error]y,line=9::")
	f.Fuzz(func(t *testing.T, text string) {
		r, log := inRunner(map[string]string{})
		r.Annotate(Annotation{Level: Error, File: "f" + text, Title: "t" + text, Lines: []string{text, text}})
		line := strings.TrimSuffix(log.String(), "\n")
		properties, _, _ := strings.Cut(strings.TrimPrefix(line, "::error "), "::")
		if strings.ContainsAny(line, "\r\n") || strings.Contains(line, "##[") || strings.Count(properties, ",") != 2 {
			t.Errorf("wrote %q", line)
		}
	})
}
