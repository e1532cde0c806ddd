package inventory

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/org/skillscan-action/scan/report"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func sample() *report.Report {
	packages := func(values ...string) (all []report.Capability) {
		for _, value := range values {
			all = append(all, report.Capability{Kind: report.Package, Value: value})
		}
		return all
	}
	return report.New([]report.Skill{
		{
			Identity: report.Identity{Name: "notes\u202e", Kind: report.KindSkill, Source: "skills/notes", Digest: "sha256:" + strings.Repeat("a", 64)},
			Gate:     report.Pass,
			Capabilities: append(packages("PyPI:Typing_Extensions@4.12.2", "npm:@acme/notes@1.2.3", "npm:left-pad@^1.3.0", "npm:left-pad", "Homebrew:jq"),
				report.Capability{Kind: report.Host, Value: "api.notes.example"}, report.Capability{Kind: report.Env, Value: "NOTES_TOKEN"}),
		},
		{
			Identity: report.Identity{Name: "office", Kind: report.KindPlugin, Source: ".", Digest: "sha256:" + strings.Repeat("b", 64)},
			Gate:     report.Warn,
			Capabilities: append(packages("npm:@acme/notes@1.2.3", "Go:example.com/tool@v2.0.0+incompatible"),
				report.Capability{Kind: report.Autorun, Value: "server notes: npx @acme/notes@1.2.3"}, report.Capability{Kind: report.Autorun, Value: "Stop hook: date"}),
		},
		{Identity: report.Identity{Source: "unread"}, Gate: report.Fail, Metadata: report.Metadata{Incomplete: true}},
	})
}

func written(t *testing.T, r *report.Report) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, r, "1.0.0"); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestGoldenInAnyOrder(t *testing.T) {
	const golden = "testdata/inventory.json"
	r := sample()
	if *update {
		if err := os.WriteFile(golden, written(t, r), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(golden)
	for range 2 {
		if got := written(t, r); !bytes.Equal(got, want) {
			t.Errorf("got\n%s\nRun `go test -update` here and read the diff.", got)
		}
		slices.Reverse(r.Skills)
		slices.Reverse(r.Skills[1].Capabilities)
	}
}

func goList(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

// The official schema comes with the library's source.
func TestFollowsTheSchema(t *testing.T) {
	folder := filepath.Join(goList(t, "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go"), "schema")
	compiler := jsonschema.NewCompiler()
	for name, file := range map[string]string{"bom-1.6.schema.json": "bom-1.6.schema.json", "spdx.schema.json": "spdx.schema.json", "jsf-0.82.schema.json": "jsf-0.82.schemax.json"} {
		data, _ := os.ReadFile(filepath.Join(folder, file))
		schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil || compiler.AddResource("http://cyclonedx.org/schema/"+name, schema) != nil {
			t.Fatalf("cannot load %s: %v", file, err)
		}
	}
	schema := compiler.MustCompile("http://cyclonedx.org/schema/bom-1.6.schema.json")
	for _, r := range []*report.Report{sample(), report.New(nil), report.New(append(sample().Skills, sample().Skills...))} {
		document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(written(t, r)))
		if err := schema.Validate(document); err != nil {
			t.Error(err)
		}
	}
}

func TestActionDoesNotCompileTheLibrary(t *testing.T) {
	if deps := goList(t, "-deps", "github.com/org/skillscan-action"); strings.Contains(deps, "cyclonedx") {
		t.Error("the Action imports cyclonedx-go")
	}
}
