// Package modeltest is a fake model provider for tests: a loopback server that implements
// Anthropic's and OpenAI's protocols, and returns the replies that the test chooses.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/skillscan-action/internal/review/model"
	"github.com/org/skillscan-action/internal/system/web"
)

// The keys in a server's Settings, and the usage that every reply claims.
const (
	AnthropicKey = "stand-in-key-one"
	OpenAIKey    = "stand-in-key-two"
	InputTokens  = 900
	OutputTokens = 100
)

// Call is a request, whichever protocol it came in.
type Call struct {
	Path, Model, System, User string
	Header                    http.Header
	Body                      []byte
}

// Reply is what to answer with.
type Reply struct {
	Text string
	// Stop is the stop or finish reason, if it is not the usual one.
	Stop string
	// Status, if set, sends Text as the whole body.
	Status int
	Header http.Header
	// Hang waits until the client gives up.
	Hang bool
}

// Server records the calls that it gets.
type Server struct {
	URL    string
	answer func(Call) Reply
	// transport is nil if the server listens on a socket.
	transport http.RoundTripper
	mu        sync.Mutex
	calls     []Call
}

// Start serves on a loopback port until the test ends. Calls to answer may be concurrent.
func Start(t testing.TB, answer func(Call) Reply) *Server {
	s := &Server{answer: answer}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// InMemory returns a server that opens no socket, so that a test can use the
// fake clock of testing/synctest. Only clients made from its Settings reach it.
func InMemory(answer func(Call) Reply) *Server {
	s := &Server{URL: "https://models.invalid", answer: answer}
	s.transport = s
	return s
}

// RoundTrip answers a request in memory.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	defer r.Body.Close()
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call, err := readCall(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.calls = append(s.calls, call)
	s.mu.Unlock()
	if reply := s.answer(call); reply.Hang {
		<-r.Context().Done()
	} else {
		reply.write(w, call)
	}
}

// Calls returns the calls so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Settings point the providers anthropic and openai at the server.
func (s *Server) Settings(models string) model.Settings {
	return model.Settings{
		Models: models, AnthropicKey: AnthropicKey, AnthropicURL: s.URL, OpenAIKey: OpenAIKey, OpenAIURL: s.URL + "/v1",
		HTTP: web.Options{Wait: time.Millisecond, Transport: s.transport},
	}
}

func readCall(r *http.Request) (Call, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Call{}, err
	}
	call := Call{Path: r.URL.Path, Header: r.Header, Body: body}
	switch call.Path {
	case "/v1/messages":
		var request struct {
			Model    string
			System   [1]struct{ Text string }
			Messages [1]struct{ Content [1]struct{ Text string } }
		}
		err = json.Unmarshal(body, &request)
		call.Model, call.System, call.User = request.Model, request.System[0].Text, request.Messages[0].Content[0].Text
	case "/v1/chat/completions":
		var request struct {
			Model    string
			Messages [2]struct{ Content string }
		}
		err = json.Unmarshal(body, &request)
		call.Model, call.System, call.User = request.Model, request.Messages[0].Content, request.Messages[1].Content
	default:
		err = fmt.Errorf("no such endpoint: %s", call.Path)
	}
	return call, err
}

func (r Reply) write(w http.ResponseWriter, call Call) {
	for name := range r.Header {
		w.Header().Set(name, r.Header.Get(name))
	}
	switch {
	case r.Status != 0:
		w.WriteHeader(r.Status)
		fmt.Fprint(w, r.Text)
	case strings.HasSuffix(call.Path, "/messages"):
		fmt.Fprintf(w, `{"type":"message","role":"assistant","content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":%s}],
			"stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}}`, encode(r.Text), cmp.Or(r.Stop, "end_turn"), InputTokens, OutputTokens)
	default:
		fmt.Fprintf(w, `{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":%s,"refusal":null},
			"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, encode(r.Text), cmp.Or(r.Stop, "stop"), InputTokens, OutputTokens)
	}
}

func encode[T any](value T) string {
	data, _ := json.Marshal(value) // only strings and lists of plain structs come here
	return string(data)
}
