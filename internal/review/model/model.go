// Package model asks a language model one question and returns a validated,
// typed answer. It speaks Anthropic's protocol and OpenAI's, and offers the
// model no tools. A key goes to its own provider's endpoint and nowhere else.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan/report"
)

// MaxOutputTokens bounds a reply, the model's thinking included.
const MaxOutputTokens = 16_000

// Model is one model at one endpoint. It is safe for concurrent use.
type Model struct {
	// Name reads "provider/model".
	Name string

	id, key string
	base    *url.URL
	client  *http.Client
	send    func(*Model, context.Context, Prompt, *schema) (string, report.Usage, error)
	// schemaless is set once the server is known not to take a JSON schema.
	schemaless atomic.Bool
	truncates  bool
}

// Prompt is a question: our instructions, then the material.
type Prompt struct {
	System, User string
	// ID is the one value that the schema allows a field tagged `enum:"$id"`.
	ID string
}

// Replies that are never an answer.
var (
	errRefusal   = errors.New("the model refused to answer")
	errCutOff    = errors.New("the reply was cut off")
	errMalformed = errors.New("malformed reply")
)

// Error is a failure to get an answer, with the key taken out of its text.
type Error struct {
	// Status is the HTTP status that the provider turned the request down with, or 0.
	Status int
	text   string
}

func (e *Error) Error() string { return e.text }

// Lasting reports whether any other request would fail in the same way: the
// key is wrong, the credit is spent, or there is no such model.
func (e *Error) Lasting() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusPaymentRequired || e.Status == http.StatusNotFound
}

// Ask has the model fill in a Reply: a struct of strings, numbers, booleans,
// slices and structs, whose `about` and `enum` tags go into the schema. Every
// field is required. Its error is an *Error; the usage counts either way.
func Ask[Reply any](ctx context.Context, m *Model, prompt Prompt) (Reply, report.Usage, error) {
	var reply Reply
	shape := schemaOf(reflect.TypeFor[Reply](), m.pinned(prompt.ID))
	text, usage, err := m.send(m, ctx, prompt, shape)
	usage = report.Usage{Requests: 1, InputTokens: max(usage.InputTokens, 0), OutputTokens: max(usage.OutputTokens, 0)}
	if err != nil {
		return reply, usage, m.failure(err)
	}
	data := []byte(m.withoutKey(text))
	if err := cmp.Or(shape.check(data, "the reply"), json.Unmarshal(data, &reply)); err != nil {
		return reply, usage, m.failure(fmt.Errorf("%w: %w", errMalformed, err))
	}
	return reply, usage, nil
}

// pinned withholds the id from the schema of a server that may drop the start of
// a long prompt, where only the model's repeating it shows that all arrived.
func (m *Model) pinned(id string) string {
	if m.truncates {
		return ""
	}
	return id
}

func (m *Model) failure(err error) *Error {
	failure, text := &Error{}, err.Error()
	var status *web.StatusError
	if errors.As(err, &status) {
		failure.Status = status.Code
		text += explain(status)
	}
	// Clip last, or half a key could remain.
	failure.text = fmt.Sprintf("%s: %.300s", m.Name, strings.Join(strings.Fields(m.withoutKey(text)), " "))
	return failure
}

func explain(status *web.StatusError) string {
	if status.Code == http.StatusUnauthorized {
		return ": check the API key" // providers quote parts of the key here
	}
	var body struct{ Error struct{ Message string } }
	if json.Unmarshal(status.Body, &body) != nil || body.Error.Message == "" {
		return ""
	}
	return ": " + body.Error.Message
}

func (m *Model) withoutKey(text string) string {
	const shortestKey = 8 // anything shorter is a placeholder, and occurs by chance
	if len(m.key) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, m.key, "[redacted]")
}

func (m *Model) header() http.Header {
	header := http.Header{}
	if m.key != "" {
		header.Set("Authorization", "Bearer "+m.key)
	}
	return header
}
