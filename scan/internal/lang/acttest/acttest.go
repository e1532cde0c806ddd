// Package acttest compares the acts that the evaluators emit with golden files.
//
// A golden file is a txtar archive in a package's testdata folder. Each of its
// folders is one skill, and the folder's file named "acts" lists what the
// skill's code does. To rewrite those lists, run the test with -update.
package acttest

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/skillscan-action/scan/internal/lang/flow"
	"github.com/org/skillscan-action/scan/internal/lang/manifest"
	"github.com/org/skillscan-action/scan/internal/lang/markdown"
	"github.com/org/skillscan-action/scan/internal/lang/trace"
	"github.com/org/skillscan-action/scan/internal/read/filetype"
	"github.com/org/skillscan-action/scan/internal/source"
)

var update = flag.Bool("update", false, "rewrite the lists of acts in testdata")

// Golden checks every archive in the testdata folder of the calling package.
func Golden(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("testdata has no archives")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) { check(t, name) })
	}
}

func check(t *testing.T, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	got := &txtar.Archive{Comment: archive.Comment}
	files := map[string]string{}
	for i, file := range archive.Files {
		skill, path, _ := strings.Cut(file.Name, "/")
		if path != "acts" {
			got.Files, files[path] = append(got.Files, file), string(file.Data)
		}
		if i+1 == len(archive.Files) || !strings.HasPrefix(archive.Files[i+1].Name, skill+"/") {
			got.Files = append(got.Files, txtar.File{Name: skill + "/acts", Data: []byte(Describe(Evaluate(files)))})
			clear(files)
		}
	}
	if *update {
		if err := os.WriteFile(name, txtar.Format(got), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(name, txtar.Format(archive), "now", txtar.Format(got)); changes != nil {
		t.Errorf("the acts have changed; run the test with -update if that is right\n%s", changes)
	}
}

// Evaluate returns the acts of a skill with these files, and the places where evaluation gave up.
func Evaluate(files map[string]string) ([]flow.Act, []flow.Step) {
	var docs []*source.Document
	var declared manifest.Manifest
	for _, path := range slices.Sorted(maps.Keys(files)) {
		doc := &source.Document{File: &source.File{Path: path}, Text: files[path], Language: cmp.Or(filetype.Named(path), source.Text)}
		if doc.Language == source.Markdown {
			doc.Regions = markdown.Regions(doc.Text)
		}
		if filetype.IsManifest(path) {
			declared.Doc = doc
		}
		docs = append(docs, doc)
	}
	return trace.Skill(docs, &declared, func(_ *source.Document, analyse func()) { analyse() })
}

// The names of the constants of package flow, in their order there.
const (
	kinds    = "read write delete getenv send start run install print attach"
	settings = "script fence inline quoted"
	origins  = "credential project-secret environment secret conversation documents keystrokes captured fetched received request " +
		"decoded encrypted model-output file listed identity clock ci input encoded unveiled elapsed entry output interactive"
)

// Describe writes one line for each act, and for each place where evaluation gave up.
func Describe(acts []flow.Act, unfinished []flow.Step) string {
	var out strings.Builder
	for _, a := range acts {
		fmt.Fprintf(&out, "%s %s %q", position(a.Place), strings.Fields(kinds)[a.Kind], flow.Show(a.Target))
		note := func(applies bool, text string) {
			if applies {
				out.WriteString(" " + flow.Show(text))
			}
		}
		note(len(a.Args) > 0, fmt.Sprintf("args=%q", flow.Show(strings.Join(a.Args, " "))))
		note(a.Data != nil, "data="+describeTaint(a.Data))
		note(a.Auth != nil, "auth="+describeTaint(a.Auth))
		note(strings.Trim(a.Text, flow.Unknown) != "", fmt.Sprintf("text=%q", flow.Show(a.Text)))
		note(a.Setting != flow.Script, strings.Fields(settings)[a.Setting])
		note(a.Unasked, "unasked")
		note(a.Endless, "endless")
		note(a.Elevated, "elevated")
		if a.Guard != nil {
			note(true, "guard="+describeTaint(flow.NewTaint(*a.Guard)))
		}
		if a.Via != nil {
			note(true, "via="+position(a.Via.Place))
		}
		if a.Inferred {
			last := a.Data.First(flow.Credential).Last
			note(true, fmt.Sprintf("inferred=%q", position(last.Place)+" "+last.Message))
		}
		out.WriteByte('\n')
	}
	for _, step := range unfinished {
		fmt.Fprintf(&out, "%s unfinished: %s\n", position(step.Place), step.Message)
	}
	return out.String()
}

func describeTaint(taint flow.Taint) string {
	var traces []string
	for _, t := range taint.Traces() {
		traces = append(traces, fmt.Sprintf("%s(%s)", strings.Fields(origins)[bits.TrailingZeros64(uint64(t.Origin))], t.Detail))
	}
	return strings.Join(traces, "+")
}

func position(at source.Place) string {
	return fmt.Sprintf("%s:%d", at.Doc.File.Path, 1+strings.Count(at.Doc.Text[:at.Start], "\n"))
}
