package model

import (
	"context"
	"fmt"
	"strings"

	"github.com/org/skillscan-action/internal/system/web"
	"github.com/org/skillscan-action/scan/report"
)

// anthropicVersion is what anthropic-sdk-go v2.19 sends, with the key as a bearer token.
const anthropicVersion = "2026-10-21"

type messageRequest struct {
	Model        string      `json:"model"`
	MaxTokens    int         `json:"max_tokens"`
	System       []textBlock `json:"system"`
	Messages     []blockTurn `json:"messages"`
	OutputConfig struct {
		Format struct {
			Type   string  `json:"type"`
			Schema *schema `json:"schema"`
		} `json:"format"`
	} `json:"output_config"`
}

type blockTurn struct {
	Role    string      `json:"role"`
	Content []textBlock `json:"content"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type messageReply struct {
	Content     []textBlock `json:"content"`
	StopReason  string      `json:"stop_reason"`
	StopDetails struct {
		Category string `json:"category"`
	} `json:"stop_details"`
	Usage struct {
		Input        int `json:"input_tokens"`
		CacheWritten int `json:"cache_creation_input_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		Output       int `json:"output_tokens"`
	} `json:"usage"`
}

// message sends a request in Anthropic's Messages protocol.
func (m *Model) message(ctx context.Context, prompt Prompt, shape *schema) (string, report.Usage, error) {
	request := messageRequest{
		Model: m.id, MaxTokens: MaxOutputTokens,
		System:   []textBlock{{"text", prompt.System}},
		Messages: []blockTurn{{"user", []textBlock{{"text", prompt.User}}}},
	}
	request.OutputConfig.Format.Type, request.OutputConfig.Format.Schema = "json_schema", shape
	header := m.header()
	header.Set("Anthropic-Version", anthropicVersion)
	header.Set("X-Api-Key", m.key) // older SDKs send the key here, and some gateways read nothing else
	if m.workspace != "" {
		header.Set("Anthropic-Workspace-Id", m.workspace)
	}
	endpoint := "v1/messages"
	if strings.HasSuffix(strings.TrimRight(m.base.Path, "/"), "/v1") {
		endpoint = "messages"
	}

	var reply messageReply
	if err := web.PostJSON(ctx, m.client, m.base.JoinPath(endpoint).String(), header, request, &reply); err != nil {
		return "", report.Usage{}, err
	}
	usage := report.Usage{InputTokens: reply.Usage.Input + reply.Usage.CacheWritten + reply.Usage.CacheRead, OutputTokens: reply.Usage.Output}
	switch reply.StopReason {
	case "end_turn":
	case "refusal":
		return "", usage, refusal(reply.StopDetails.Category)
	case "max_tokens", "model_context_window_exceeded":
		return "", usage, errCutOff
	default:
		return "", usage, fmt.Errorf("%w: stop reason %q", errMalformed, reply.StopReason)
	}
	var text strings.Builder
	for _, block := range reply.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	return text.String(), usage, nil
}
