package baseline_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/skillscan-action/baseline"
	"github.com/org/skillscan-action/internal/render/reporttest"
	"github.com/org/skillscan-action/scan/report"
)

var now = time.Date(2027, 3, 15, 23, 0, 0, 0, time.UTC)

func finding(id, text string) report.Finding {
	return reporttest.Finding(id, report.High, "Found", reporttest.At("SKILL.md", 3, "«"+text+"»"))
}

// scanned returns two skills that have one finding in common.
func scanned() []report.Skill {
	return []report.Skill{
		reporttest.Skill("a", finding("DC002", "evidence one"), finding("CA001", "evidence two")),
		reporttest.Skill("my skills/b", finding("DC002", "evidence one")),
	}
}

func accept(t *testing.T, f *baseline.File, skills []report.Skill, request baseline.Request, at time.Time) {
	t.Helper()
	if _, err := f.Accept(skills, request, at); err != nil {
		t.Fatal(err)
	}
}

// accepted applies the baseline as it would be after saving, and lists what it accepts.
func accepted(t *testing.T, f *baseline.File, skills []report.Skill, at time.Time) (names string, notices []report.Notice) {
	t.Helper()
	saved, err := baseline.Parse("saved", f.Marshal())
	if err != nil {
		t.Fatal(err)
	}
	notices = saved.Apply(skills, at)
	for _, skill := range skills {
		for _, f := range skill.Findings {
			if f.Status == report.StatusAccepted {
				names += fmt.Sprintf("[%s %s]", skill.Identity.Source, f.ID)
			}
		}
	}
	return names, notices
}

func TestAcceptChooses(t *testing.T) {
	shared := []string{scanned()[0].Findings[0].Fingerprint}
	for _, c := range []struct {
		request baseline.Request
		want    string
	}{
		{baseline.Request{}, "[a DC002][a CA001][my skills/b DC002]"},
		{baseline.Request{Skills: []string{"./a/"}}, "[a DC002][a CA001]"},
		{baseline.Request{Skills: []string{"my%20skills/b"}}, "[my skills/b DC002]"},
		{baseline.Request{Skills: []string{"my skills/b"}}, "[my skills/b DC002]"},
		{baseline.Request{Rules: []string{"rule-ca001"}}, "[a CA001]"},
		{baseline.Request{Fingerprints: shared}, "[a DC002][my skills/b DC002]"},
		{baseline.Request{Fingerprints: shared, Skills: []string{"a"}}, "[a DC002]"},
	} {
		var f baseline.File
		c.request.Reason = "fine"
		accept(t, &f, scanned(), c.request, now)
		if got, notices := accepted(t, &f, scanned(), now); got != c.want || notices != nil {
			t.Errorf("%+v accepts %s with the notices %v, want %s", c.request, got, notices, c.want)
		}
		if saved := string(f.Marshal()); strings.Contains(saved, "evidence") {
			t.Errorf("the file holds evidence: %s", saved)
		}
	}
}

func TestAcceptRefusesAndChangesNothing(t *testing.T) {
	for cause, request := range map[string]baseline.Request{
		"needs a reason":       {Reason: " "},
		"not a day":            {Reason: "r", Expires: "01/02/2028"},
		"in the past":          {Reason: "r", Expires: "2027-03-14"},
		"no skill was scanned": {Reason: "r", Skills: []string{"a", "c"}},
		"has the fingerprint":  {Reason: "r", Fingerprints: []string{scanned()[0].Findings[0].Fingerprint, "abc"}},
		"of the rule":          {Reason: "r", Rules: []string{"DC002", "PI001"}},
	} {
		var f baseline.File
		if _, err := f.Accept(scanned(), request, now); err == nil || !strings.Contains(err.Error(), cause) || len(f.Entries) > 0 {
			t.Errorf("got the error %v and %d entries, want %q and none", err, len(f.Entries), cause)
		}
	}
}

func TestExpiryAndRenewal(t *testing.T) {
	var f baseline.File
	accept(t, &f, scanned(), baseline.Request{Reason: "first", Rules: []string{"CA001"}, Expires: "2027-03-15"}, now)
	if got, _ := accepted(t, &f, scanned(), now.In(time.FixedZone("east", 9*3600))); got != "[a CA001]" {
		t.Errorf("on its last day it accepts %s", got)
	}
	later := now.Add(time.Hour)
	got, notices := accepted(t, &f, scanned(), later)
	want := []report.Notice{{Warning: true, Text: "1 baseline entry has expired: CA001 in a on 2027-03-15. Fix the findings, or accept them again."}}
	if got != "" || !slices.Equal(notices, want) {
		t.Errorf("a day later it accepts %q with the notices %v", got, notices)
	}
	accept(t, &f, scanned(), baseline.Request{Reason: "second", Skills: []string{"a"}, Expires: "2028-01-01"}, later)
	accept(t, &f, scanned(), baseline.Request{Reason: "third"}, later)
	var terms []string
	for _, e := range f.Entries {
		terms = append(terms, e.Reason+" "+e.Expires)
	}
	if want := []string{"first 2028-01-01", "second 2028-01-01", "third "}; !slices.Equal(terms, want) {
		t.Errorf("the entries have %q, want %q", terms, want)
	}
}

func TestAnEntryCannotMisnameItsRule(t *testing.T) {
	f := baseline.File{Entries: []baseline.Entry{{Skill: "a", Rule: "LK012", Fingerprint: scanned()[0].Findings[0].Fingerprint, Reason: "only a link"}}}
	if got, _ := accepted(t, &f, scanned(), now); got != "" {
		t.Errorf("it accepts %s", got)
	}
}

func TestDeadEntries(t *testing.T) {
	var f baseline.File
	accept(t, &f, scanned(), baseline.Request{Reason: "r"}, now)
	partial := []report.Skill{reporttest.Skill("a", finding("CA001", "evidence two"))}
	gone := func(skill string) bool { return skill != "a" }
	_, notices := accepted(t, &f, partial, now)
	if want := []report.Notice{
		{Text: "1 baseline entry matches no finding: DC002 in a. Run `skillscan baseline` to prune."},
		{Text: "1 baseline entry matches no skill: DC002 in my skills/b. Run `skillscan baseline` to prune."},
	}; !slices.Equal(append(notices, f.Orphans(partial, gone)...), want) {
		t.Errorf("got the notices %v and %v", notices, f.Orphans(partial, gone))
	}
	if removed := f.Prune(partial, nil); len(removed) != 1 || removed[0].Skill != "a" || removed[0].Rule != "DC002" {
		t.Errorf("a partial scan pruned %v", removed)
	}
	if f.Prune(partial, gone); len(f.Entries) != 1 || f.Entries[0].Rule != "CA001" {
		t.Errorf("pruning left %v", f.Entries)
	}
}

func TestFindingsThatAPlainScanLacks(t *testing.T) {
	plain := []report.Skill{reporttest.Skill("a")}
	semantic, vulnerable := finding("SEM003", ""), finding("OSV001", "")
	semantic.Fingerprint = plain[0].Rejection().Fingerprint
	var f baseline.File
	if accept(t, &f, plain, baseline.Request{Reason: "r"}, now); len(f.Entries) > 0 {
		t.Errorf("accepting everything wrote %v", f.Entries)
	}
	accept(t, &f, plain, baseline.Request{Reason: "r", Fingerprints: []string{semantic.Fingerprint}}, now)
	accept(t, &f, plain, baseline.Request{Reason: "r", Skills: []string{"a"}, Rules: []string{"OSV001"}, Fingerprints: []string{vulnerable.Fingerprint}}, now)
	f.Prune(plain, nil)
	if got, _ := accepted(t, &f, []report.Skill{reporttest.Skill("a", semantic, vulnerable)}, now); got != "[a SEM003][a OSV001]" {
		t.Errorf("it accepts %s", got)
	}
	plain[0].Identity.Digest = "sha256:edited"
	if removed := f.Prune(plain, nil); len(removed) != 1 || removed[0].Rule != "SEM001" {
		t.Errorf("after an edit it pruned %v", removed)
	}
}

func TestVersion1OpensWholeHoweverItIsSaved(t *testing.T) {
	frozen, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	want := []baseline.Entry{
		{Skill: ".", Rule: "LK012", Fingerprint: "00112233445566778899aabbccddeeff", Reason: "Frozen: every release must read this file whole. Never edit it."},
		{Skill: "skills/deploy", Rule: "DC002", File: "scripts/set up.sh", Fingerprint: "5d41402abc4b2a76b9719d911017c592", Reason: `Our "own" installer`, Expires: "2027-06-30"},
	}
	for name, data := range reporttest.Resaved(strings.ReplaceAll(string(frozen), "\r", "")) {
		if f, err := baseline.Parse(name, data); err != nil || !slices.Equal(f.Entries, want) {
			t.Errorf("%s: got %v, %v", name, f, err)
		}
	}
}

func TestTheManualShowsWhatIsWritten(t *testing.T) {
	for _, example := range reporttest.Examples(t, "../docs/baseline.md", "json") {
		f, err := baseline.Parse("baseline.md", []byte(example))
		if err != nil {
			t.Fatal(err)
		}
		// As after a merge that kept both sides.
		f.Entries = append(f.Entries, f.Entries...)
		f.Entries[0].Expires = ""
		slices.Reverse(f.Entries)
		if got := string(f.Marshal()); got != example {
			t.Errorf("the example is written as\n%s", got)
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	const entry = `{"skill":"a","rule":"R","fingerprint":"00112233445566778899aabbccddeeff","reason":"r"}`
	second := func(text string) string { return "{\"version\": 1, \"accepted\": [\n" + entry + ",\n" + text + "\n]}" }
	edited := func(old, edit string) string { return second(strings.Replace(entry, old, edit, 1)) }
	for text, want := range map[string]string{
		" \n":                                   "b.json:1: the file is empty",
		"[]":                                    "b.json:1: a baseline is a JSON object",
		`{"accepted": []}`:                      `b.json:1: "version" is missing`,
		`{"version": "1"}`:                      `b.json:1: "version" must be the number 1`,
		"{\"other\": 0,\n\"version\": 2}":       "b.json:2: version 2 needs a newer skillscan",
		"{\"version\": 1,\n\"entries\": []}":    `b.json:2: unknown field "entries"`,
		"{\"version\": 1,\n\"accepted\": {}}":   `b.json:2: "accepted" must be a list`,
		"{\"version\": 1}\n{}":                  "b.json:2: not valid JSON",
		"{\"version\": 1, \"accepted\": [\n{\"": "b.json:2: not valid JSON: unexpected end",
		second(""):                              "b.json:4: not valid JSON",
		second("<<<<<<< HEAD"):                  "b.json:3: a merge conflict",
		second("7"):                             "b.json:3: an entry must be an object",
		edited(`"r"`, `1`):                      `b.json:3: "reason" must be a string`,
		edited(`"r"`, `""`):                     `b.json:3: the entry has no "reason"`,
		edited(`"a"`, `null`):                   `b.json:3: the entry has no "skill"`,
		edited(`0011`, ``):                      "b.json:3: the fingerprint",
		edited(`}`, `,"expiry":"2020-01-01"}`):  `b.json:3: unknown field "expiry"`,
		edited(`}`, `,"expires":"2027-02-30"}`): "b.json:3: the expiry",
	} {
		if _, err := baseline.Parse("b.json", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngot the error %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"version":1,"accepted":[{"skill":"a","rule":"R","fingerprint":"00112233445566778899aabbccddeeff","reason":"##[r"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := baseline.Parse("fuzz", data); err == nil {
			if again, err := baseline.Parse("again", file.Marshal()); err != nil || !slices.Equal(again.Entries, file.Entries) {
				t.Fatalf("%v was read back as %v: %v", file, again, err)
			}
		}
	})
}

func BenchmarkParseAndApply50000(b *testing.B) {
	skills := make([]report.Skill, 50_000)
	for i := range skills {
		skills[i] = reporttest.Skill(fmt.Sprintf("skills/group-%d/skill-%d", i%100, i), finding("DC002", fmt.Sprint(i)))
	}
	var f baseline.File
	if _, err := f.Accept(skills, baseline.Request{Reason: "Reviewed at adoption"}, now); err != nil {
		b.Fatal(err)
	}
	data := f.Marshal()
	for b.Loop() {
		parsed, err := baseline.Parse("large", data)
		if err != nil {
			b.Fatal(err)
		}
		parsed.Apply(skills, now)
	}
}
