// Package model asks a language model one question and returns a validated,
// typed answer. It speaks Anthropic's protocol and OpenAI's, and offers the
// model no tools. A key goes to its own provider's endpoint and nowhere else.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/scan/report"
)

// MaxOutputTokens limits the size of a reply, the model's thinking included.
const MaxOutputTokens = 16_000

// Model is one model at one endpoint. It is safe for concurrent use.
type Model struct {
	// Name reads "provider/model".
	Name string

	provider provider
	id, key  string
	// workspace is sent to Anthropic, which needs it if the key belongs to no workspace.
	workspace string
	// queue is set if the server handles one request at a time. All of its models share it.
	queue  *semaphore.Weighted
	base   *url.URL
	client *http.Client
	send   func(*Model, context.Context, Prompt, *schema) (string, report.Usage, error)
	// schemaless is set when we know that the server does not accept a JSON schema.
	schemaless atomic.Bool
}

// Prompt is one request to a model: our instructions, and then the untrusted text to review.
type Prompt struct {
	System, User string
	// ID is the only value that the schema allows in a field tagged `enum:"$id"`.
	ID string
}

// Ask has the model fill in a Reply: a struct of strings, numbers, booleans,
// slices and structs, whose `about` and `enum` tags go into the schema. Every
// field is required. Its error is an *Error; the usage is valid even then.
func Ask[Reply any](ctx context.Context, m *Model, prompt Prompt) (Reply, report.Usage, error) {
	var reply Reply
	if m.queue != nil {
		// Wait here and not in the server's queue, where the request's time-out would be running.
		if err := m.queue.Acquire(ctx, 1); err != nil {
			return reply, report.Usage{}, m.failure(err)
		}
		defer m.queue.Release(1)
	}
	shape := schemaOf(reflect.TypeFor[Reply](), m.idForSchema(prompt.ID))
	text, usage, err := m.send(m, ctx, prompt, shape)
	usage = report.Usage{Requests: 1, InputTokens: max(usage.InputTokens, 0), OutputTokens: max(usage.OutputTokens, 0)}
	if err != nil {
		return reply, usage, m.failure(err)
	}
	data, err := shape.conform([]byte(m.withoutKey(text)), "the reply")
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if err != nil {
		return reply, usage, m.failure(fmt.Errorf("%w: %w", errMalformed, err))
	}
	return reply, usage, nil
}

// idForSchema keeps the id out of the schema if the server may drop the start of a long
// prompt. The model can then repeat the id only if the whole prompt reached it.
func (m *Model) idForSchema(id string) string {
	if m.provider.truncates {
		return ""
	}
	return id
}

func (m *Model) header() http.Header {
	header := http.Header{}
	if m.key != "" {
		header.Set("Authorization", "Bearer "+m.key)
	}
	return header
}
