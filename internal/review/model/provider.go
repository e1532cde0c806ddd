package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/semaphore"

	"github.com/org/skillscan-action/internal/system/web"
)

// Settings choose the models. If a key or URL is empty, it comes from the provider's
// environment variables, such as ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL.
type Settings struct {
	// Models are "provider/model" entries, separated by commas or white space.
	// Without any, the default model of the first provider that has a key is used.
	Models                     string
	AnthropicKey, AnthropicURL string
	OpenAIKey, OpenAIURL       string
	// AnthropicWorkspace is a workspace id. The default is ANTHROPIC_WORKSPACE_ID.
	AnthropicWorkspace string
	// HTTP has a time-out of two minutes a request unless one is set.
	HTTP web.Options
}

// ErrNoKey says that the settings are valid, but a key is missing.
var ErrNoKey = errors.New("no API key")

// provider is a service that serves models. One that is not listed speaks the
// OpenAI protocol at the URL in its own variable.
type provider struct {
	name, url, defaultModel string
	keyless                 bool
	// schemaless servers take "json_object" but not "json_schema".
	schemaless bool
	// truncates says that the server silently shortens a prompt to fit.
	truncates bool
	// serial servers handle one request at a time.
	serial bool
	// onlyMaxTokens says that the server reads max_tokens and ignores max_completion_tokens.
	onlyMaxTokens bool
}

func providers() []provider {
	return []provider{
		{name: "anthropic", url: "https://api.anthropic.com", defaultModel: "claude-sonnet-5-5"},
		{name: "openai", url: "https://api.openai.com/v1", defaultModel: "gpt-6.1-terra"},
		{name: "gemini", url: "https://generativelanguage.googleapis.com/v1beta/openai", defaultModel: "gemini-flash-latest"},
		{name: "deepseek", url: "https://api.deepseek.com", defaultModel: "deepseek-flash", schemaless: true},
		{name: "openrouter", url: "https://openrouter.ai/api/v1", defaultModel: "openrouter/auto"},
		{name: "ollama", url: "http://localhost:11434/v1", keyless: true, truncates: true, serial: true, onlyMaxTokens: true},
	}
}

func (p provider) variable(suffix string) string {
	return strings.ToUpper(strings.ReplaceAll(p.name, "-", "_")) + suffix
}

// access returns a provider's key and URL. It never falls back to those of another provider.
func (s Settings) access(p provider, getenv func(string) string) (key, address string) {
	switch p.name {
	case "anthropic":
		key, address = s.AnthropicKey, s.AnthropicURL
	case "openai":
		key, address = s.OpenAIKey, s.OpenAIURL
	}
	trim := strings.TrimSpace
	return cmp.Or(trim(key), trim(getenv(p.variable("_API_KEY")))),
		cmp.Or(trim(address), trim(getenv(p.variable("_BASE_URL"))), p.url)
}

// Configure returns the models that the settings name. It sends nothing.
func Configure(s Settings, getenv func(string) string) ([]*Model, error) {
	entries := strings.FieldsFunc(s.Models, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(entries) == 0 {
		entry, err := s.defaultEntry(getenv)
		if err != nil {
			return nil, err
		}
		entries = []string{entry}
	}
	s.HTTP.Timeout = cmp.Or(s.HTTP.Timeout, 2*time.Minute)
	var models []*Model
	var missingKey error
	queue := semaphore.NewWeighted(1)
	for _, entry := range entries {
		m, err := s.model(entry, getenv)
		switch {
		case errors.Is(err, ErrNoKey):
			missingKey = cmp.Or(missingKey, err) // keep going: a mistake in a later entry is the more useful error
		case err != nil:
			return nil, err
		case m.provider.serial:
			m.queue = queue
		}
		models = append(models, m)
	}
	if missingKey != nil {
		return nil, missingKey
	}
	return models, nil
}

func (s Settings) defaultEntry(getenv func(string) string) (string, error) {
	for _, p := range providers() {
		if key, _ := s.access(p, getenv); key != "" && p.defaultModel != "" {
			return p.name + "/" + p.defaultModel, nil
		}
	}
	return "", fmt.Errorf("%w for a model provider is set, such as ANTHROPIC_API_KEY or OPENAI_API_KEY", ErrNoKey)
}

func (s Settings) model(entry string, getenv func(string) string) (*Model, error) {
	name, id, _ := strings.Cut(entry, "/")
	name = strings.ToLower(name)
	if name == "" || id == "" {
		return nil, fmt.Errorf("model %q: write provider/model, such as anthropic/claude-sonnet-5-5", entry)
	}
	p, known := provider{name: name}, providers()
	if i := slices.IndexFunc(known, func(p provider) bool { return p.name == name }); i >= 0 {
		p = known[i]
	}
	key, address := s.access(p, getenv)
	if address == "" {
		return nil, fmt.Errorf("model %q: unknown provider: use anthropic, openai, gemini, deepseek, openrouter or ollama, or set %s", entry, p.variable("_BASE_URL"))
	}
	base, err := parseBase(address)
	if err != nil {
		return nil, fmt.Errorf("the base URL of %s %w", name, err)
	}
	if key == "" && !p.keyless {
		return nil, fmt.Errorf("%w for %s is set (%s)", ErrNoKey, entry, p.variable("_API_KEY"))
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, fmt.Errorf("the API key of %s holds a space, a line break or a character that is not ASCII", name)
	}
	m := &Model{Name: name + "/" + id, id: id, key: key, base: base, client: web.NewClient(s.HTTP), send: (*Model).chat, provider: p}
	if name == "anthropic" {
		m.send = (*Model).message
		m.workspace = strings.TrimSpace(cmp.Or(s.AnthropicWorkspace, getenv("ANTHROPIC_WORKSPACE_ID")))
	}
	m.schemaless.Store(p.schemaless)
	return m, nil
}

// parseBase leaves the address out of its errors, in case a key was put there.
func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(address)
	switch {
	case err != nil, base.Hostname() == "", base.Scheme != "https" && base.Scheme != "http":
		return nil, errors.New("is not an http or https URL")
	case base.User != nil:
		return nil, errors.New("holds a user name or password; give the key on its own")
	case base.Scheme == "http" && !isPrivateHost(base.Hostname()):
		return nil, errors.New("would send the key and the files over the internet unencrypted; use https")
	}
	return base, nil
}

// isPrivateHost reports whether a host is this machine or on a private network.
func isPrivateHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{".localhost", ".local", ".internal", ".lan", ".svc"}, strings.ToLower(host[dot:]))
}
