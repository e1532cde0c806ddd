package osv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

// records are the advisories that have any details.
var records = map[string]string{
	"GHSA-hijack": `{"database_specific": {"cwe_ids": ["CWE-506"]}, "affected": [{"package": {"ecosystem": "npm", "name": "agent"},
		"ranges": [{"type": "SEMVER", "events": [{"introduced": "0.7.29"}, {"fixed": "0.7.30"}]}]}]}`,
	"MAL-one": `{"affected": [{"package": {"ecosystem": "npm", "name": "tint"}, "versions": ["5.6.1"]},
		{"package": {"ecosystem": "npm", "name": "other"}, "ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}]}]}]}`,
	"MAL-all":     `{"affected": [{"package": {"ecosystem": "PyPI", "name": "re-quests"}, "ranges": [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}]}]}]}`,
	"GHSA-broken": `<html>`,
}

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/querybatch", handler)
	mux.HandleFunc("GET /v1/vulns/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, cmp.Or(records[r.PathValue("id")], "{}"))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	client := New(func(string) string { return server.URL + "/" })
	if !strings.HasPrefix(client.url, server.URL) {
		t.Fatalf("the client would ask %s", client.url)
	}
	client.http = web.NewClient(web.Options{Wait: time.Millisecond})
	return client
}

// database serves advisories one to a page, and records the size of each batch.
func database(t *testing.T, advisories map[string][]string, batches *[]int) *Client {
	return clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Queries []struct {
				Package   struct{ Ecosystem, Name string }
				Version   string
				PageToken string `json:"page_token"`
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		*batches = append(*batches, len(request.Queries))
		var results []string
		for _, q := range request.Queries {
			page, _ := strconv.Atoi(q.PageToken)
			switch ids := advisories[q.Package.Ecosystem+" "+q.Package.Name+" "+q.Version][page:]; len(ids) {
			case 0:
				results = append(results, `{}`)
			case 1:
				results = append(results, fmt.Sprintf(`{"vulns":[{"id":%q}]}`, ids[0]))
			default:
				results = append(results, fmt.Sprintf(`{"vulns":[{"id":%q}],"next_page_token":"%d"}`, ids[0], page+1))
			}
		}
		fmt.Fprintf(w, `{"results":[%s]}`, strings.Join(results, ","))
	})
}

func installing(packages ...string) []report.Skill {
	skill := report.Skill{Capabilities: []report.Capability{{Kind: report.Tool, Value: "npm:not-a-package"}}}
	for _, value := range packages {
		skill.Capabilities = append(skill.Capabilities, report.Capability{Kind: report.Package, Value: value, File: "setup.sh", Line: 3})
	}
	skill.Assess()
	return []report.Skill{skill}
}

func TestCheck(t *testing.T) {
	advisories := map[string][]string{
		"PyPI yamlish 1.0":          {"GHSA-3", "GHSA-1", "GHSA-2"},
		"PyPI yamlish ":             {"GHSA-1"},
		"npm @acme/pad 2.0.1":       {"MAL-1"},
		"npm @acme/pad ":            {"MAL-1"},
		"npm not-a-package ":        {"MAL-2"},
		"Homebrew formula 1.0":      {"MAL-3"},
		"npm agent 0.7.29":          {"GHSA-hijack"},
		"npm agent ":                {"GHSA-1", "GHSA-hijack"},
		"npm tint ":                 {"MAL-one"},
		"PyPI Re_Quests ":           {"MAL-all"},
		"Go example.com/tool 1.2.0": {"GO-1"},
		"Go example.com/tool ":      {"MAL-4"},
	}
	for value, want := range map[string]string{
		"PyPI:yamlish@1.0":                 "pass OSV001 MEDIUM PyPI:yamlish@1.0 has known vulnerabilities: GHSA-1, GHSA-2, GHSA-3",
		"PyPI:yamlish@2.0":                 "pass",
		"PyPI:yamlish":                     "pass",
		"npm:@acme/pad@2.0.1":              "fail OSV002 CRITICAL npm:@acme/pad@2.0.1 is reported as malware: MAL-1",
		"npm:@acme/pad":                    "warn OSV002 HIGH npm:@acme/pad is reported as malware: MAL-1",
		"npm:@acme/pad@latest":             "warn OSV002 HIGH npm:@acme/pad@latest is reported as malware: MAL-1",
		"npm:@acme/pad@2":                  "warn OSV002 HIGH npm:@acme/pad@2 is reported as malware: MAL-1",
		"Homebrew:formula@1.0":             "pass",
		"npm:agent@0.7.29":                 "fail OSV002 CRITICAL npm:agent@0.7.29 is reported as malware: GHSA-hijack",
		"npm:agent":                        "pass",
		"npm:agent@<0.7.30":                "warn OSV002 HIGH npm:agent@<0.7.30 is reported as malware: GHSA-hijack",
		"npm:tint@^4.1.2":                  "pass",
		"npm:tint@^5.6.0":                  "warn OSV002 HIGH npm:tint@^5.6.0 is reported as malware: MAL-one",
		"PyPI:Re_Quests":                   "fail OSV002 CRITICAL PyPI:Re_Quests is reported as malware: MAL-all",
		"Go:example.com/tool/cmd/x@v1.2.0": "pass OSV001 MEDIUM Go:example.com/tool/cmd/x@v1.2.0 has known vulnerabilities: GO-1",
		"Go:example.com/tool/v2/cmd/x":     "pass",
	} {
		skills := installing(value)
		notices := database(t, advisories, new([]int)).Check(t.Context(), skills)
		got := string(skills[0].Gate)
		for _, f := range skills[0].Findings {
			got += fmt.Sprintf(" %s %s %s", f.ID, f.Severity, f.Message)
		}
		if got != want || notices != nil {
			t.Errorf("%s: got %q and %v, want %q", value, got, notices, want)
		}
	}
}

func TestEachPackageIsAskedAboutOnce(t *testing.T) {
	var packages []string
	for n := range 1200 {
		packages = append(packages, fmt.Sprintf("npm:p%d@1.0.0", n))
	}
	var batches []int
	client := database(t, map[string][]string{"npm p1100 1.0.0": {"GHSA-1", "GHSA-2"}}, &batches)
	for range 2 {
		skills := append(installing(packages...), installing(packages...)...)
		if client.Check(t.Context(), skills); len(skills[0].Findings) != 1 || len(skills[1].Findings) != 1 {
			t.Errorf("findings = %v and %v", skills[0].Findings, skills[1].Findings)
		}
	}
	if !slices.Equal(batches, []int{1000, 200, 1}) {
		t.Errorf("batches = %v", batches)
	}
}

func TestANewAdvisoryIsANewFinding(t *testing.T) {
	fingerprint := func(ids ...string) string {
		skills := installing("npm:pad@1.0.0")
		database(t, map[string][]string{"npm pad 1.0.0": ids}, new([]int)).Check(t.Context(), skills)
		return skills[0].Findings[0].Fingerprint
	}
	if both := fingerprint("A", "B"); both != fingerprint("B", "A") || both == fingerprint("A") {
		t.Error("the fingerprint does not follow the set of advisories")
	}
}

func TestAFailedLookUpIsReported(t *testing.T) {
	for body, want := range map[string]string{
		``:                                      "HTTP 503",
		`<html>`:                                "unreadable reply",
		`{"results":[]}`:                        "0 results came back for 1 queries",
		`{"results":[{"next_page_token":"x"}]}`: "more than 20 pages",
	} {
		notices := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			if body == "" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, body)
		}).Check(t.Context(), installing("npm:pad@1.0.0"))
		if len(notices) != 1 || !notices[0].Warning || !strings.Contains(notices[0].Text, want) || !strings.Contains(notices[0].Text, "1 of 1 packages") {
			t.Errorf("%q: notices = %v", body, notices)
		}
	}
}

func TestAnUnreadAdvisoryIsReported(t *testing.T) {
	skills := installing("npm:pad@1.0.0")
	notices := database(t, map[string][]string{"npm pad 1.0.0": {"GHSA-broken"}}, new([]int)).Check(t.Context(), skills)
	if len(notices) != 1 || !notices[0].Warning || !strings.Contains(notices[0].Text, "GHSA-broken") || len(skills[0].Findings) != 1 {
		t.Errorf("notices = %v, findings = %v", notices, skills[0].Findings)
	}
}

func TestRanges(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "latest": true, "*": true, "5": true, "5.x": true, "5.5.x": false, "^5.0.1": true, "^4.1.2": false, "^0.5": false,
		"~5.6.0": true, "~5.5.9": false, "^4 || ^5": true, "4 - 5.6": true, "4 - 5.6.0": false, ">= 5, < 5.6.1": false, ">5.6.1": false,
		">=5.6.1": true, "~=5.2": true, "~=5.2.0": false, "==5.*": true, "==4.*": false, "!=4": true,
	} {
		if got := slices.ContainsFunc(parseRange(text), func(i interval) bool { return i.holds(version{5, 6, 1}) }); got != want {
			t.Errorf("%q allows 5.6.1: %t", text, got)
		}
	}
}

func TestARangeInAManifestIsRead(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"package.json", `{"dependencies": {"tint": "^4.1.2"}}`, "^4.1.2"},
		{"package.json", `{"dependencies": {"tint": "4.x || >=6"}}`, "4.x || >=6"},
		{"package.json", `{"dependencies": {"tint": "^4"}, "devDependencies": {"tint": "latest"}}`, "^4 || *"},
		{"requirements.txt", "py3tint[cli] >=2, <3 ; python_version > '3.8' # colours\n", ">=2, <3"},
	} {
		root, err := scan.Memory(map[string][]byte{"SKILL.md": []byte("Tidy the notes.\n"), c.file: []byte(c.text)})
		if err != nil {
			t.Fatal(err)
		}
		skills, err := scan.Root(t.Context(), root, scan.Options{})
		if err != nil || len(skills[0].Capabilities) != 1 || rangeOf(skills[0].Capabilities[0]) != c.want {
			t.Errorf("%s: got %+v, %v", c.text, skills[0].Capabilities, err)
		}
	}
}
