package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan/report"
)

type chatRequest struct {
	Model               string     `json:"model"`
	Messages            []chatTurn `json:"messages"`
	MaxCompletionTokens int        `json:"max_completion_tokens,omitempty"`
	MaxTokens           int        `json:"max_tokens,omitempty"`
	ResponseFormat      chatFormat `json:"response_format"`
}

type chatTurn struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
}

type chatFormat struct {
	Type   string      `json:"type"`
	Schema *chatSchema `json:"json_schema,omitempty"`
}

type chatSchema struct {
	Name   string  `json:"name"`
	Strict bool    `json:"strict"`
	Schema *schema `json:"schema"`
}

type chatReply struct {
	Choices []struct {
		Message      chatTurn `json:"message"`
		FinishReason string   `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
		Total  int `json:"total_tokens"`
	} `json:"usage"`
}

// chat sends a request in OpenAI's Chat Completions protocol.
func (m *Model) chat(ctx context.Context, prompt Prompt, shape *schema) (string, report.Usage, error) {
	schemaless := m.schemaless.Load()
	reply, err := m.postChat(ctx, prompt, shape, schemaless)
	if !schemaless && wantsOlderRequest(err) {
		m.schemaless.Store(true)
		reply, err = m.postChat(ctx, prompt, shape, true)
	}
	if err != nil {
		return "", report.Usage{}, err
	}
	// Some servers count the model's thinking only in the total.
	usage := report.Usage{InputTokens: reply.Usage.Input, OutputTokens: max(reply.Usage.Output, reply.Usage.Total-reply.Usage.Input)}
	if len(reply.Choices) != 1 {
		return "", usage, fmt.Errorf("%w: %d choices", errMalformed, len(reply.Choices))
	}
	switch choice := reply.Choices[0]; {
	case strings.HasPrefix(choice.FinishReason, "content_filter"):
		return "", usage, refusal(choice.FinishReason)
	case choice.Message.Refusal != "":
		return "", usage, refusal("")
	case choice.FinishReason == "length":
		return "", usage, errCutOff
	case choice.FinishReason != "stop":
		return "", usage, fmt.Errorf("%w: finish reason %q", errMalformed, choice.FinishReason)
	default:
		return choice.Message.Content, usage, nil
	}
}

// postChat also puts the schema in the prompt, because some servers accept a schema and then ignore it.
func (m *Model) postChat(ctx context.Context, prompt Prompt, shape *schema, schemaless bool) (reply chatReply, err error) {
	described, err := json.Marshal(shape)
	if err != nil {
		return reply, err
	}
	request := chatRequest{Model: m.id, Messages: []chatTurn{
		{Role: "system", Content: fmt.Sprintf("%s\n\nThe JSON schema of your reply:\n%s", prompt.System, described)},
		{Role: "user", Content: prompt.User},
	}}
	request.ResponseFormat = chatFormat{"json_schema", &chatSchema{"reply", true, shape}}
	if schemaless {
		request.ResponseFormat = chatFormat{Type: "json_object"}
	}
	if schemaless || m.provider.onlyMaxTokens {
		request.MaxTokens = MaxOutputTokens
	} else {
		request.MaxCompletionTokens = MaxOutputTokens
	}
	err = web.PostJSON(ctx, m.client, m.base.JoinPath("chat/completions").String(), m.header(), request, &reply)
	return reply, err
}

// wantsOlderRequest reports whether a compatible server rejected a field that it does not support.
func wantsOlderRequest(err error) bool {
	var status *web.StatusError
	if !errors.As(err, &status) || status.Code != http.StatusBadRequest && status.Code != http.StatusUnprocessableEntity {
		return false
	}
	return slices.ContainsFunc([]string{"response_format", "json_schema", "max_completion_tokens"}, func(field string) bool {
		return bytes.Contains(status.Body, []byte(field))
	})
}
