package secret

import (
	"strings"

	"github.com/org/skillscan-action/scan/internal/source"
)

// format is the shape that an issuer gives its credentials.
type format struct {
	kind, prefixes string
	// shortest and longest bound what follows the prefix; a zero longest is no bound.
	shortest, longest int
	// extra are the bytes allowed besides letters and digits.
	extra string
	// best is the likelihood of a random value. Some formats are often public, or short-lived.
	best Likelihood
}

var formats = [...]format{
	{"AWS access key", "AKIA|ASIA", 16, 16, "", Certain},
	{"Alibaba Cloud access key", "LTAI", 12, 20, "", Certain},
	{"Tencent Cloud secret ID", "AKID", 32, 32, "", Certain},
	{"GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", 30, 0, "", Certain},
	{"GitHub token", "github_pat_", 40, 0, "_", Certain},
	{"GitLab token", "glpat-|glrt-|gldt-|glptt-", 20, 0, "_-", Certain},
	{"Anthropic API key", "sk-ant-", 24, 0, "_-", Certain},
	{"OpenAI API key", "sk-proj-|sk-svcacct-|sk-admin-", 24, 0, "_-", Certain},
	{"OpenRouter API key", "sk-or-v1-", 32, 0, "", Certain},
	{"API key", "sk-", 32, 0, "", Certain},
	{"Google API key", "AIza", 35, 35, "_-", Certain},
	{"Google OAuth secret", "GOCSPX-", 24, 0, "_-", Certain},
	{"Google access token", "ya29.", 40, 0, "_-.", Certain},
	{"Slack token", "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxc-|xapp-", 20, 0, "-", Certain},
	{"Stripe key", "sk_live_|rk_live_", 20, 0, "", Certain},
	{"Stripe test key", "sk_test_|rk_test_", 20, 0, "", Possible},
	{"webhook secret", "whsec_", 24, 0, "+/=", Probable},
	{"npm token", "npm_", 36, 36, "", Certain},
	{"PyPI token", "pypi-AgE", 50, 0, "_-", Certain},
	{"Docker token", "dckr_pat_", 24, 0, "_-", Certain},
	{"Hugging Face token", "hf_", 34, 40, "", Certain},
	{"Groq API key", "gsk_", 48, 0, "", Certain},
	{"xAI API key", "xai-", 60, 0, "", Certain},
	{"NVIDIA API key", "nvapi-", 60, 0, "_-", Certain},
	{"Perplexity API key", "pplx-", 40, 0, "", Certain},
	{"SendGrid API key", "SG.", 66, 66, "_-.", Certain},
	{"Shopify token", "shpat_|shpss_|shpca_", 32, 0, "", Certain},
	{"DigitalOcean token", "dop_v1_|doo_v1_", 64, 0, "", Certain},
	{"Databricks token", "dapi", 32, 32, "", Certain},
	{"Linear API key", "lin_api_", 40, 0, "", Certain},
	{"Notion token", "ntn_", 40, 0, "", Certain},
	{"Atlassian token", "ATATT3", 100, 0, "_-=", Certain},
	{"Supabase key", "sbp_|sb_secret_", 30, 0, "_-", Certain},
	{"Vault token", "hvs.", 24, 0, "_-", Certain},
	{"Tailscale key", "tskey-", 30, 0, "-", Certain},
	{"age secret key", "AGE-SECRET-KEY-1", 58, 58, "", Certain},
	{"JSON web token", "eyJhbGci|eyJ0eXAi|eyJraWQi", 40, 0, "_-.", Possible},
}

func (m *format) read(f *finder, prefix source.Span) {
	if !startsWord(f.text, prefix.Start) || !strings.Contains(m.prefixes, prefix.In(f.text)) {
		return
	}
	body := f.run(afterJoin(f.text, prefix.End), func(b byte) bool { return isAlphanumeric(b) || strings.IndexByte(m.extra, b) >= 0 })
	value := strings.TrimRight(body.In(f.text), ".")
	at := source.Span{Start: prefix.Start, End: body.Start + len(value)}
	if len(value) < m.shortest || m.longest > 0 && len(value) > m.longest || namesHost(f.text, at) {
		return
	}
	likelihood := Possible
	if isRandom(value) && !insideBase64(f.text, at) {
		likelihood = m.best
	}
	if body.Start > prefix.End {
		at.Start, likelihood = body.Start, Possible
	}
	f.add(at, m.kind, likelihood)
}

// afterJoin skips the " + " in a token that is split in two, as in "ghp_" + "…".
func afterJoin(text string, at int) int {
	for _, join := range [...]string{`" + "`, `"+"`, `' + '`, `'+'`} {
		if strings.HasPrefix(text[at:], join) {
			return at + len(join)
		}
	}
	return at
}

// telegramToken reads a bot's number, a colon and its key.
func (f *finder) telegramToken(clue source.Span) {
	const digits, keyLength = 8, 35
	if clue.Start < digits || strings.Trim(f.text[clue.Start-digits:clue.Start], "0123456789") != "" {
		return
	}
	if at := f.run(clue.Start+1, isWordByte); at.End-at.Start == keyLength && isRandom(at.In(f.text)) {
		f.add(at, "Telegram bot token", Certain)
	}
}

// startsWord also accepts a word after an escape such as \n or %20.
func startsWord(text string, at int) bool {
	return at == 0 || !isAlphanumeric(text[at-1]) || at >= 2 && text[at-2] == '\\' || at >= 3 && text[at-3] == '%'
}

// insideBase64 spots a prefix that turned up by chance in encoded data.
func insideBase64(text string, at source.Span) bool {
	return at.Start > 0 && at.End < len(text) && isBase64(text[at.Start-1]) && text[at.Start-1] != '=' && (text[at.End] == '+' || text[at.End] == '/')
}

// privateKey reads the body after a PEM header. It takes only lines of base64,
// so that a false header cannot hide other text.
func (f *finder) privateKey(header source.Span) {
	const shortestLine, shortestBody, longestPreamble = 32, 60, 160
	if !strings.Contains(f.text[max(header.Start-len("BEGIN ENCRYPTED "), 0):header.Start], "BEGIN") {
		return
	}
	line := f.keyLine(header.End)
	for line.End-line.Start < shortestLine || !changesClassOften(line.In(f.text)) {
		if line.End >= min(header.End+longestPreamble, len(f.text)) || strings.HasPrefix(f.text[line.End:], "-----") {
			return
		}
		line = f.keyLine(max(line.End, line.Start+1))
	}
	body := line
	for line.End-line.Start >= shortestLine {
		line = f.keyLine(line.End)
		rest := f.text[f.keyLine(line.End).Start:]
		if line.End-line.Start >= shortestLine || line.End > line.Start && (strings.HasPrefix(rest, "-----") || strings.HasPrefix(rest, "=")) {
			body.End = line.End
		}
	}
	likelihood := Certain
	if body.End-body.Start < shortestBody || strings.HasPrefix(f.text[line.End:], "...") {
		likelihood = Possible
	}
	f.add(body, "private key", likelihood)
}

// keyLine returns the base64 after whatever breaks a line in a file, a string or a comment.
func (f *finder) keyLine(at int) source.Span {
	for at < len(f.text) && strings.IndexByte(" \t\n\\\"',#>*", f.text[at]) >= 0 {
		rest := f.text[at:]
		if at++; strings.HasPrefix(rest, `\n`) || strings.HasPrefix(rest, `\r`) || strings.HasPrefix(rest, " + ") || strings.HasPrefix(rest, " +\n") {
			at++
		}
	}
	return stretch(f.text, at, isBase64)
}
