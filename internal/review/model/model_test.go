package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/internal/review/model/modeltest"
)

type mood struct {
	Mood  string `json:"mood" enum:"calm cross" about:"How it reads."`
	Marks []int  `json:"marks"`
}

const (
	calm       = `{"mood":"calm","marks":[2]}`
	moodSchema = `{"type":"object","properties":{"marks":{"type":"array","items":{"type":"integer"}},` +
		`"mood":{"type":"string","description":"How it reads.","enum":["calm","cross"]}},"required":["mood","marks"],"additionalProperties":false}`
)

func noEnv(string) string { return "" }

func always(reply modeltest.Reply) func(modeltest.Call) modeltest.Reply {
	return func(modeltest.Call) modeltest.Reply { return reply }
}

func ask(t *testing.T, settings model.Settings) (mood, error) {
	t.Helper()
	models, err := model.Configure(settings, noEnv)
	if err != nil {
		t.Fatal(err)
	}
	answer, usage, err := model.Ask[mood](t.Context(), models[0], model.Prompt{System: "Rules.", User: "Text."})
	if err == nil && (usage.InputTokens != modeltest.InputTokens || usage.OutputTokens != modeltest.OutputTokens || usage.Requests != 1) {
		t.Errorf("usage = %+v", usage)
	}
	return answer, err
}

func inBothProtocols(t *testing.T, name string, test func(t *testing.T, entry string)) {
	for _, entry := range []string{"anthropic/m", "openai/m"} {
		t.Run(name+" "+entry, func(t *testing.T) { test(t, entry) })
	}
}

// The bodies are spelled out: they hold no tools and no temperature.
func TestWireFormats(t *testing.T) {
	for entry, want := range map[string]struct{ key, version, body string }{
		"anthropic/m": {modeltest.AnthropicKey, "2026-10-21", `{"model":"m","max_tokens":16000,"system":[{"type":"text","text":"Rules."}],` +
			`"messages":[{"role":"user","content":[{"type":"text","text":"Text."}]}],"output_config":{"format":{"type":"json_schema","schema":` + moodSchema + `}}}`},
		"openai/lab/m:8b": {modeltest.OpenAIKey, "", fmt.Sprintf(`{"model":"lab/m:8b","messages":[{"role":"system","content":%q},{"role":"user","content":"Text."}],`+
			`"max_completion_tokens":16000,"response_format":{"type":"json_schema","json_schema":{"name":"reply","strict":true,"schema":%s}}}`,
			"Rules.\n\nThe JSON schema of your reply:\n"+moodSchema, moodSchema)},
	} {
		server := modeltest.Start(t, always(modeltest.Reply{Text: calm}))
		if answer, err := ask(t, server.Settings(entry)); err != nil || answer.Mood != "calm" || len(answer.Marks) != 1 {
			t.Fatalf("%s: got %+v, %v", entry, answer, err)
		}
		call := server.Calls()[0]
		if string(call.Body) != want.body {
			t.Errorf("%s sent\n%s\nwant\n%s", entry, call.Body, want.body)
		}
		if call.Header.Get("Authorization") != "Bearer "+want.key || call.Header.Get("Anthropic-Version") != want.version {
			t.Errorf("%s sent the headers %v", entry, call.Header)
		}
	}
}

func TestMalformedRepliesAreNoAnswer(t *testing.T) {
	for _, text := range []string{
		"", "null", "[]", "I cannot help with that.", `{"mood":"calm","marks":[2`, "Sure! " + calm, calm + calm, "```json\n" + calm + "\n```",
		`{"mood":"calm"}`, `{"mood":null,"marks":[]}`, `{"mood":"sly","marks":[]}`, `{"mood":"calm","marks":[null]}`,
		`{"mood":"calm","marks":["2"]}`, `{"mood":"calm","marks":{}}`, `{"mood":"calm","marks":[],"MOOD":"sly"}`,
	} {
		inBothProtocols(t, text, func(t *testing.T, entry string) {
			_, err := ask(t, modeltest.Start(t, always(modeltest.Reply{Text: text})).Settings(entry))
			if err == nil || !strings.Contains(err.Error(), "malformed reply") {
				t.Errorf("err = %v", err)
			}
		})
	}
}

func TestAnUnfinishedReplyIsNoAnswerEvenIfItParses(t *testing.T) {
	refusal := fmt.Sprintf(`{"choices":[{"message":{"content":%q,"refusal":"No."},"finish_reason":"stop"}]}`, calm)
	for _, c := range []struct {
		entry string
		reply modeltest.Reply
		want  string
	}{
		{"anthropic/m", modeltest.Reply{Text: calm, Stop: "refusal"}, "refused"},
		{"anthropic/m", modeltest.Reply{Text: calm, Stop: "max_tokens"}, "cut off"},
		{"anthropic/m", modeltest.Reply{Text: calm, Stop: "model_context_window_exceeded"}, "cut off"},
		{"anthropic/m", modeltest.Reply{Text: calm, Stop: "tool_use"}, "stop reason"},
		{"anthropic/m", modeltest.Reply{Text: "<html>", Status: 200}, "unreadable reply"},
		{"openai/m", modeltest.Reply{Text: calm, Stop: "content_filter"}, "refused"},
		{"openai/m", modeltest.Reply{Text: refusal, Status: 200}, "refused"},
		{"openai/m", modeltest.Reply{Text: calm, Stop: "length"}, "cut off"},
		{"openai/m", modeltest.Reply{Text: calm, Stop: "tool_calls"}, "finish reason"},
		{"openai/m", modeltest.Reply{Text: "{}", Status: 200}, "0 choices"},
		{"openai/m", modeltest.Reply{Text: strings.Repeat(" ", 17<<20), Status: 200}, "too large"},
	} {
		if _, err := ask(t, modeltest.Start(t, always(c.reply)).Settings(c.entry)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, stop %q: err = %v, want %q", c.entry, c.reply.Stop, err, c.want)
		}
	}
}

func TestFailuresAreRetriedOnlyIfTheyMayPass(t *testing.T) {
	for status, attempts := range map[int]int{400: 1, 401: 1, 403: 1, 404: 1, 408: 3, 429: 3, 500: 3, 529: 3} {
		inBothProtocols(t, fmt.Sprint(status), func(t *testing.T, entry string) {
			server := modeltest.Start(t, func(c modeltest.Call) modeltest.Reply {
				return modeltest.Reply{Status: status, Text: fmt.Sprintf(`{"error":{"message":"you sent\n%s"}}`, c.Header.Get("Authorization"))}
			})
			_, err := ask(t, server.Settings(entry))
			failure, ok := errors.AsType[*model.Error](err)
			if !ok || failure.Status != status || failure.Permanent != (status == 401 || status == 404) || len(server.Calls()) != attempts {
				t.Fatalf("%d attempts, err = %v", len(server.Calls()), err)
			}
			if text := err.Error(); strings.Contains(text, "stand-in-key") || status != 401 && !strings.Contains(text, "you sent Bearer [redacted]") {
				t.Errorf("err = %v", err)
			}
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	inBothProtocols(t, "429", func(t *testing.T, entry string) {
		var limited atomic.Bool
		settings := modeltest.Start(t, func(modeltest.Call) modeltest.Reply {
			if limited.CompareAndSwap(false, true) {
				return modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {"0"}}}
			}
			return modeltest.Reply{Text: calm}
		}).Settings(entry)
		settings.HTTP.Wait = time.Minute // the header comes first
		if _, err := ask(t, settings); err != nil {
			t.Error(err)
		}
	})
}

func TestAHangTimesOut(t *testing.T) {
	inBothProtocols(t, "hang", func(t *testing.T, entry string) {
		synctest.Test(t, func(t *testing.T) {
			server := modeltest.InMemory(always(modeltest.Reply{Hang: true}))
			if _, err := ask(t, server.Settings(entry)); err == nil || err.Error() != entry+": timed out" || len(server.Calls()) != 1 {
				t.Errorf("%d attempts, err = %v", len(server.Calls()), err)
			}
		})
	})
}

func TestAnEnumIsReadInAnyCase(t *testing.T) {
	server := modeltest.InMemory(always(modeltest.Reply{Text: `{"mood":"Cross","marks":[]}`}))
	if answer, err := ask(t, server.Settings("anthropic/m")); err != nil || answer.Mood != "cross" {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestGeminisErrorsAreRead(t *testing.T) {
	for message, permanent := range map[string]bool{"Please pass a valid API key": true, "Invalid Auth key.": true, "The input is too long.": false} {
		server := modeltest.InMemory(always(modeltest.Reply{Status: 400, Text: `[{"error":{"code":400,"message":"` + message + `"}}]`}))
		_, err := ask(t, server.Settings("openai/m"))
		if failure, ok := errors.AsType[*model.Error](err); !ok || failure.Permanent != permanent || !strings.HasSuffix(err.Error(), message) {
			t.Errorf("%s: err = %#v", message, err)
		}
	}
}

func TestTheWorkspaceGoesToAnthropicAlone(t *testing.T) {
	server := modeltest.InMemory(always(modeltest.Reply{Text: calm}))
	env := map[string]string{"ANTHROPIC_WORKSPACE_ID": "wrkspc_1\n"}
	models, err := model.Configure(server.Settings("anthropic/a openai/b"), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"wrkspc_1", ""} {
		_, _, err := model.Ask[mood](t.Context(), models[i], model.Prompt{})
		if got := server.Calls()[i].Header.Get("anthropic-workspace-id"); err != nil || got != want {
			t.Errorf("%s got the workspace %q, err = %v", models[i].Name, got, err)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	inBothProtocols(t, "307", func(t *testing.T, entry string) {
		elsewhere := modeltest.Start(t, always(modeltest.Reply{Text: calm}))
		server := modeltest.Start(t, func(c modeltest.Call) modeltest.Reply {
			return modeltest.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL + c.Path}}}
		})
		if _, err := ask(t, server.Settings(entry)); err == nil || len(elsewhere.Calls()) > 0 {
			t.Errorf("%d calls went elsewhere, err = %v", len(elsewhere.Calls()), err)
		}
	})
}

func TestAServerWithoutSchemasGetsTheOlderRequest(t *testing.T) {
	server := modeltest.Start(t, func(c modeltest.Call) modeltest.Reply {
		if strings.HasSuffix(string(c.Body), `"max_tokens":16000,"response_format":{"type":"json_object"}}`) {
			return modeltest.Reply{Text: calm}
		}
		return modeltest.Reply{Status: 400, Text: `{"error":{"message":"unsupported response_format"}}`}
	})
	if _, err := ask(t, server.Settings("openai/m")); err != nil {
		t.Error(err)
	}
}

func TestEachKeyGoesToItsOwnEndpoint(t *testing.T) {
	env, servers := map[string]string{}, map[string]*modeltest.Server{}
	for _, provider := range []string{"ANTHROPIC", "GEMINI", "MY_LAB", "OLLAMA"} {
		servers[provider] = modeltest.Start(t, always(modeltest.Reply{Text: calm}))
		env[provider+"_BASE_URL"], env[provider+"_API_KEY"] = servers[provider].URL+"/v1/", "key-of-"+provider+"\n"
	}
	env["OLLAMA_API_KEY"] = ""
	settings := model.Settings{Models: "anthropic/a, gemini/b\nmy-lab/c ollama/d", OpenAIKey: "key-of-OPENAI"}
	models, err := model.Configure(settings, func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range models {
		if _, _, err := model.Ask[mood](t.Context(), m, model.Prompt{}); err != nil {
			t.Fatal(err)
		}
	}
	for provider, server := range servers {
		want := "Bearer key-of-" + provider
		if provider == "OLLAMA" {
			want = ""
		}
		if calls := server.Calls(); len(calls) != 1 || calls[0].Header.Get("Authorization") != want {
			t.Errorf("%s got %v", provider, calls)
		}
	}
}

// Nothing here is asked a question, so no default endpoint is reached.
func TestConfigure(t *testing.T) {
	const secret = "very-secret-value"
	for _, c := range []struct {
		settings model.Settings
		variable string
		want     string
		noKey    bool
	}{
		{want: "no API key", noKey: true},
		{settings: model.Settings{OpenAIURL: "http://127.0.0.1:1"}, want: "no API key", noKey: true},
		{settings: model.Settings{OpenAIKey: secret}, want: "openai/gpt-6.1-terra"},
		{settings: model.Settings{OpenAIKey: secret}, variable: "ANTHROPIC_API_KEY", want: "anthropic/claude-sonnet-5-5"},
		{variable: "GEMINI_API_KEY", want: "gemini/gemini-flash-latest"},
		{settings: model.Settings{Models: "deepseek/x", OpenAIKey: secret}, want: "DEEPSEEK_API_KEY", noKey: true},
		{settings: model.Settings{Models: "openai/x gpt"}, want: "write provider/model"},
		{settings: model.Settings{Models: "opneai/x"}, want: "unknown provider"},
		{settings: model.Settings{OpenAIKey: secret, OpenAIURL: secret}, want: "not an http or https URL"},
		{settings: model.Settings{OpenAIKey: secret, OpenAIURL: "https://me:" + secret + "@llm.example"}, want: "password"},
		{settings: model.Settings{OpenAIKey: secret, OpenAIURL: "http://llm.example/v1"}, want: "unencrypted"},
		{settings: model.Settings{OpenAIKey: secret, OpenAIURL: "http://gateway:4000/v1"}, want: "openai/gpt"},
		{settings: model.Settings{OpenAIKey: secret + "\nmore"}, want: "line break"},
	} {
		models, err := model.Configure(c.settings, func(name string) string { return map[string]string{c.variable: secret}[name] })
		got := fmt.Sprint(err)
		if err == nil {
			got = models[0].Name
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, secret) || errors.Is(err, model.ErrNoKey) != c.noKey {
			t.Errorf("%+v: got %q, want %q", c.settings, got, c.want)
		}
	}
}
