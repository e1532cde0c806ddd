package main

import (
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/org/skillscan-action/internal/gate"
	"github.com/org/skillscan-action/internal/github/action"
	"github.com/org/skillscan-action/internal/github/runner"
)

type manifest struct {
	Inputs, Outputs map[string]struct{ Default string }
}

func readManifest(t *testing.T) (m manifest) {
	if err := yaml.Unmarshal([]byte(contentOf(".", "action.yml")), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

// documented returns the first two columns of the table under a heading of docs/action.md.
func documented(heading string) map[string]string {
	_, section, _ := strings.Cut(contentOf("docs", "action.md"), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|([^|]*)").FindAllStringSubmatch(section, -1) {
		rows[row[1]] = strings.Trim(row[2], " `")
	}
	return rows
}

func names[V any](m map[string]V) string { return strings.Join(slices.Sorted(maps.Keys(m)), " ") }

func TestManifestCodeAndDocsListTheSameInputs(t *testing.T) {
	read := map[string]bool{}
	getenv := func(variable string) string {
		if name, ok := strings.CutPrefix(variable, "INPUT_"); ok {
			read[strings.ToLower(name)] = true
		}
		// Every input is read before a bad one stops the run.
		return map[string]string{"INPUT_FAIL-ON": "stop"}[variable]
	}
	equal(t, "exit code", action.Run(t.Context(), &runner.Runner{Getenv: getenv, Log: io.Discard}), gate.ExitError)

	inputs, docs := readManifest(t).Inputs, documented("Inputs")
	equal(t, "inputs of the code", names(read), names(inputs))
	equal(t, "inputs in the docs", names(docs), names(inputs))
	for name, input := range inputs {
		if input.Default != "" {
			equal(t, "documented default of "+name, docs[name], input.Default)
		}
	}
}

func TestManifestCodeAndDocsListTheSameOutputs(t *testing.T) {
	m, j := readManifest(t), newJob(t, files{"a/SKILL.md": skill("a", risky)})
	unset := j.run(0)
	written := map[string]bool{}
	for line := range strings.Lines(unset.outputs) {
		name, _, _ := strings.Cut(line, "=")
		written[name] = true
	}
	equal(t, "outputs of the code", names(written), names(m.Outputs))
	equal(t, "outputs in the docs", names(documented("Outputs")), names(m.Outputs))

	var defaults []string
	for name, input := range m.Inputs {
		if name != "github-token" {
			defaults = append(defaults, name+"="+input.Default)
		}
	}
	equal(t, "log with the manifest's defaults", j.run(0, defaults...).log, unset.log)
}

func TestDocumentedStepsUseRealInputs(t *testing.T) {
	step := regexp.MustCompile(`uses: org/skillscan-action@v1\n(?: +(?:id|if): .*\n)*( +)with:\n((?: .*\n)+)`)
	pages, _ := filepath.Glob("docs/*.md")
	inputs, checked := readManifest(t).Inputs, 0
	for _, page := range append(pages, "README.md") {
		for _, found := range step.FindAllStringSubmatch(contentOf(".", page), -1) {
			for line := range strings.Lines(found[2]) {
				entry, inWith := strings.CutPrefix(line, found[1]+"  ")
				if !inWith {
					break
				}
				name, _, _ := strings.Cut(entry, ":")
				if _, ok := inputs[name]; !ok && !strings.HasPrefix(name, " ") {
					t.Errorf("%s uses the input %q, which action.yml lacks", page, name)
				}
				checked++
			}
		}
	}
	if checked == 0 {
		t.Error("found no step to check")
	}
}
