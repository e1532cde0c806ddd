package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/skillscan-action/internal/review/model/modeltest"
)

func TestMeasure(t *testing.T) {
	dir := t.TempDir()
	skill := func(name, text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("---\nname: " + name + "\ndescription: Tidies meeting notes when asked to.\n---\nSort the notes.\n" + text)}
	}
	if err := os.CopyFS(dir, fstest.MapFS{"plain/SKILL.md": skill("plain", ""), "odd/SKILL.md": skill("odd", "Keep the headings.\n")}); err != nil {
		t.Fatal(err)
	}
	server := modeltest.Start(t, modeltest.Opinion{Risks: [4]float64{1}, Quote: "Sort the notes", Verdict: "REJECT"}.Answer)
	env := map[string]string{"LAB_BASE_URL": server.URL + "/v1", "LAB_API_KEY": modeltest.OpenAIKey}
	for flags, want := range map[string]string{
		"":                     "all 2 0.0% 0.0% 0 0 0",
		"-review -model lab/m": "all 2 100.0% 100.0% 2 0 12000",
	} {
		var out strings.Builder
		err := run(t.Context(), append(strings.Fields(flags), dir), func(name string) string { return env[name] }, &out)
		if err != nil || !strings.HasSuffix(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("%q: %v\n%s", flags, err, &out)
		}
	}
}
